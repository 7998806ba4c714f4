#include <fmt/core.h>

#include <algorithm>

#include "analysis/keys/hash_keys.h"
#include "base/error.h"
#include "base/quantity.h"
#include "index/read/journal.h"
#include "index/verify/verify.h"
#include "model/schema.h"

namespace windrow::index {
namespace {

/// Returns the rows of the item and all below it.
uint64_t check_tree(const Index& index, RowRef row, uint64_t& items, const ReportProblem& report) {
    const Item item = index.item(row);
    const auto problem = [&](std::string_view what) {
        report(fmt::format("item {} ({}) {}", item.id.hex(), item.path, what));
    };
    ++items;
    const std::vector<RowRef> parts = index.rows_of(row);
    for (const RowRef part : parts) {
        if (index.is_text_chunk(part) != (part != row)) problem("has its parts out of order");
    }

    uint64_t rows = parts.size();
    const std::vector<RowRef> children = index.children(item);
    for (const RowRef child : children) rows += check_tree(index, child, items, report);
    const bool has_lost_slice =
        !children.empty() && (index.item(children.back()).locator & lost_slice_bit) != 0;
    const bool has_outdated_records = children.size() < item.children && !index.schema().records.key.empty();
    if (children.size() != item.children && !has_lost_slice && !has_outdated_records && item.outcome.ok()) {
        problem(fmt::format("has {} children in the index, not {}", children.size(), item.children));
    }
    return rows;
}

void check_ids(const Index& index, uint64_t items, const ReportProblem& report) {
    uint64_t listed = 0;
    index.for_each_entry(KeyRange::starting_with(analysis::id_key(index.schema())),
                         [&](const std::string& key, RowRef row, const Posting&) {
                             listed += key == analysis::id_key(index.schema(), index.id(row).bytes()) ? 1 : 0;
                         });
    if (listed != items)
        report(fmt::format("{} can be found by id, of {}", format_count(listed, "item"), items));
}

}  // namespace

void check_files(const Folder& index, const Manifest& manifest, size_t share, size_t shares,
                 const ReportProblem& report) {
    size_t number = 0;
    for (const StoredFile& file : manifest.files()) {
        try {
            if (number++ % shares == share) check_stored_file(index, file);
        } catch (const RequestError&) {
            throw;
        } catch (const Error& error) {
            report(error.what());
        }
    }
}

uint64_t check_items(const Index& index, const ReportProblem& report) {
    uint64_t items = 0;
    uint64_t accounted = 0;
    for_each_source(index, [&](const SourceHistory& history) {
        const VersionState* current = history.current();
        if (current == nullptr) return true;
        uint64_t listed = 0;
        // Recognised text and later versions of records replace some of a source's rows.
        for (const JournalRows& rows : current->rows) {
            for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row)
                listed += index.is_removed(at) ? 0 : 1;
        }
        const uint64_t reached = check_tree(index, current->item(), items, report);
        if (reached != listed)
            report(fmt::format("{} has {} in the index, not {}", history.source, format_count(reached, "row"),
                               listed));
        accounted += listed;
        return true;
    });
    if (accounted != index.live_rows()) {
        report(fmt::format("the sources account for {}, of {}", format_count(accounted, "row"),
                           index.live_rows()));
    }
    check_ids(index, items, report);
    return items;
}

}  // namespace windrow::index
