#include "index/write/invert/run_builder.h"

#include <fmt/core.h>

#include "analysis/keys/facts.h"
#include "analysis/similarity/marks.h"
#include "base/checksum.h"
#include "base/serial.h"
#include "base/utf8.h"
#include "index/read/journal_record.h"
#include "index/write/hdf5/column_file.h"
#include "model/document.h"
#include "model/schema.h"

namespace windrow::index {
namespace {

/// What stock Xapian tools show of a hit.
std::string document_data(const Item& item) {
    return fmt::format("id={}\nsource={}\npath={}", item.id.hex(), printable_line(item.source),
                       printable_line(item.path));
}

}  // namespace

RunBuilder::RunBuilder(std::string index, std::string name, const Schema& schema)
    : index_(std::move(index)),
      schema_(schema),
      record_{.name = std::move(name),
              .catalog{join_path(layout::catalog, record_.name + ".h5")},
              .text{join_path(layout::text, record_.name + ".zst")}},
      text_(join_path(index_, record_.text.path), schema) {}

void RunBuilder::add(const Row& row) {
    const auto number = static_cast<uint32_t>(record_.rows++);
    const analysis::PartSize size = inverter_.add(row.document, number, sorter_);
    record_.words += size.words;
    sorter_.add(analysis::make_key(analysis::Space::lengths), {number, size.words});
    sorter_.add(analysis::make_key(analysis::Space::document_data), {number, 0, document_data(row.item)});
    analysis::for_each_fact(row.document, schema_,
                            [&](std::string_view key, uint64_t weight, std::string_view payload) {
                                sorter_.add(key, {number, weight, payload});
                            });
    addresses_.for_each(row.document, [&](PaddedView key, uint64_t line, std::string_view payload) {
        if (analysis::space_of(key) == analysis::Space::address)
            return sorter_.add_rare(key, {number, line, payload});
        sorter_.add(key, {number, line, payload});
    });
    add_lookups(row, number, size);
    const analysis::CullMarks marks = analysis::mark_row(row, schema_);
    for (const std::string& key : marks.keys) sorter_.add(key, {number});
    if (schema_.text) {
        text_.append(row.document);
        catalog_.add(row, size.words, marks.likeness);
    } else {
        // Subjects and titles are text too.
        Item bare = row.item;
        bare.meta = "{}";
        catalog_.add({bare, row.is_text_chunk, {}}, size.words, marks.likeness);
    }
}

void RunBuilder::add_lookups(const Row& row, uint32_t number, const analysis::PartSize& size) {
    const Item& item = row.item;
    const uint64_t part = DocumentReader(row.document).header().part;
    if (row.is_text_chunk || part > 0) {
        sorter_.add(analysis::make_key(analysis::Space::parts, item.id.bytes()), {number, part, pack(size)});
    }
    if (row.is_text_chunk) return;
    sorter_.add(analysis::make_key(analysis::Space::id, item.id.bytes()), {number});
    if (item.parent)
        sorter_.add(analysis::make_key(analysis::Space::parent, item.parent.bytes()), {number, item.locator});
    if (item.family != item.id)
        sorter_.add(analysis::make_key(analysis::Space::family, item.family.bytes()), {number});
}

void RunBuilder::add(const std::string& source, const JournalEntry& entry) {
    const uint64_t first_row = record_.rows - entry.rows;
    sorter_.add(analysis::make_key(analysis::Space::source, source),
                {static_cast<uint32_t>(first_row), 0, encode_journal_entry(entry)});
}

RunSummary RunBuilder::commit(const std::string& scratch, bool is_full) && {
    inverter_ = Inverter(schema_);
    record_.text.checksum = text_.finish();
    record_.text.size = text_.file_size();
    sync_folder(join_path(index_, layout::text));

    const std::string catalog_path = join_path(index_, record_.catalog.path);
    write_column_file(catalog_path, catalog_.columns());
    const File catalog = File::open_to_read(catalog_path);
    record_.catalog.size = catalog.size();
    record_.catalog.checksum = checksum_file(catalog);
    sync_folder(join_path(index_, layout::catalog));

    const std::string path = join_path(scratch, record_.name) += run_suffix;
    const SortedStream stream = std::move(sorter_).sort();
    write_run(path, record_, stream, is_full);
    return {path, record_, stream.sparse_index.size};
}

}  // namespace windrow::index
