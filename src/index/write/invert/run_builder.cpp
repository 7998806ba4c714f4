#include "index/write/invert/run_builder.h"

#include <algorithm>

#include "analysis/keys/hash_keys.h"
#include "analysis/similarity/marks.h"
#include "base/serial.h"
#include "index/read/journal_record.h"
#include "model/document.h"
#include "model/schema.h"

namespace windrow::index {

RunBuilder::RunBuilder(std::string index, std::string name, const Schema& schema)
    : schema_(schema), rows_(std::move(index), std::move(name), schema) {}

void RunBuilder::add(const Row& row) {
    const auto number = static_cast<uint32_t>(rows());
    const analysis::PartSize size = inverter_.add(row.document, number, sorter_);
    facts_.read(row);
    for (const std::string_view term : facts_.terms()) sorter_.add(term, {number});
    addresses_.for_each(row.document, [&](PaddedView key, uint64_t line, std::string_view payload) {
        if (analysis::space_of(key) == analysis::Space::address)
            return sorter_.add_rare(key, {number, line, payload});
        sorter_.add(key, {number, line, payload});
    });
    add_lookups(row, number, size);
    const analysis::CullMarks marks = analysis::mark_row(row, schema_);
    for (const std::string& key : marks.keys) sorter_.add(key, {number});
    if (!row.is_text_chunk) add_hash_keys(row.item, marks.likeness.fingerprint.content, number);
    rows_.add(row, size.words, marks.likeness, facts_.values());
}

void RunBuilder::add_hash_keys(const Item& item, const Hash<16>& fingerprint, uint32_t number) {
    const auto add_key = [&](const std::string& key) { sorter_.add_rare(key_.assign(key), {number}); };
    // A whole id starts with two random bytes, which would make 65,536 buckets of rare keys.
    const std::string id_key = analysis::id_key(schema_, item.id.bytes());
    schema_.is_compact() ? add_key(id_key) : sorter_.add(id_key, {number});
    if (fingerprint) add_key(analysis::copy_key(fingerprint));
    analysis::for_each_digest_key(schema_, item.digests, fingerprint, add_key);
}

void RunBuilder::add_lookups(const Row& row, uint32_t number, const analysis::PartSize& size) {
    const Item& item = row.item;
    const uint64_t part = DocumentReader(row.document).header().part;
    if (row.is_text_chunk || part > 0) {
        sorter_.add(analysis::make_key(analysis::Space::parts, item.id.bytes()), {number, part, pack(size)});
    }
    if (row.is_text_chunk) return;
    if (item.parent)
        sorter_.add(analysis::make_key(analysis::Space::parent, item.parent.bytes()), {number, item.locator});
    if (item.family != item.id)
        sorter_.add(analysis::make_key(analysis::Space::family, item.family.bytes()), {number});
}

void RunBuilder::add(const std::string& source, const JournalEntry& entry) {
    if (std::ranges::find(readers_, entry.readers) == readers_.end()) readers_.emplace_back(entry.readers);
    const uint64_t first_row = rows() - entry.rows;
    sorter_.add(analysis::make_key(analysis::Space::source, source),
                {static_cast<uint32_t>(first_row), 0, encode_journal_entry(entry)});
}

RunSummary RunBuilder::commit(const std::string& scratch, bool is_full) && {
    inverter_ = Inverter(schema_);
    const RunRecord record = rows_.finish();
    const std::string path = join_path(scratch, record.name) += run_suffix;
    const SortedStream stream = std::move(sorter_).sort();
    write_run(path, record, readers_, stream, is_full);
    return {path, record, stream.sparse_index.size};
}

}  // namespace windrow::index
