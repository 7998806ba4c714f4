#include "pipeline/mining/import_phase.h"

#include <map>
#include <set>

#include "pipeline/config/column_import.h"
#include "pipeline/mining/column_job.h"
#include "search/columns/columns.h"

namespace windrow::pipeline {

namespace {

/// Adds a row for each item that has values from an earlier import and is not in this one.
void keep_earlier_values(const index::Index& index, ImportedColumns& table) {
    const std::set<RowRef> listed(table.items.begin(), table.items.end());
    std::map<RowRef, size_t> added;
    for (size_t field = 0; field < table.fields.size(); ++field) {
        const ColumnField* earlier = index.schema().find_column(table.fields[field].name);
        if (earlier == nullptr || !earlier->maker.empty()) continue;
        for (const search::Hit& hit : search::items_with_values(index, earlier->name)) {
            if (listed.contains(hit.item)) continue;
            const auto [row, is_new] = added.try_emplace(hit.item, table.items.size());
            if (is_new) {
                table.items.push_back(hit.item);
                for (std::vector<std::string>& cells : table.cells) cells.emplace_back();
            }
            table.cells[field][row->second] = search::values_of(index, *earlier, hit.item).at(0).text;
            if (earlier->type != "number") table.fields[field].type = earlier->type;
        }
    }
}

}  // namespace

void ImportPhase::run(const Rank& rank, PhaseResults& results) {
    const index::Index index(rank.request.index, results.manifest);
    ImportedColumns table;
    if (rank.cluster.is_first()) table = read_imported_columns(index, rank.request.imported_table);
    results.summary.annotated = table.items.size();
    keep_earlier_values(index, table);
    std::vector<index::SideColumnRecord> columns;
    for (const JobField& field : rank.cluster.broadcast(table.fields))
        columns.push_back(column_for({field.name, field.type}));

    ColumnSorter sorter(rank, index, std::move(columns));
    for (size_t row = 0; row < table.items.size(); ++row) {
        for (size_t field = 0; field < table.fields.size(); ++field) {
            if (const std::string& cell = table.cells[field][row]; !cell.empty())
                sorter.add(field, table.items[row], {{cell}});
        }
    }
    sorter.finish(true);
}

}  // namespace windrow::pipeline
