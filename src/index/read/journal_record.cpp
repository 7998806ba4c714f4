#include "index/read/journal_record.h"

#include "base/checksum.h"
#include "base/record.h"
#include "index/format2/journal.h"

namespace windrow::index {
namespace {

/// An entry of format 2 starts with the number of its job, which is never 0. The entry itself must say which
/// kind it is, because a later merge may put entries of both kinds into one segment.
constexpr char record_mark = 0;

struct StoredLevel : ItemProgress {
    void tagged_fields(auto&& field) {
        field(1, children);
        field(2, parts);
        field(3, hashing);
        field(4, restart.offset);
        field(5, restart.part);
        field(6, restart.first_line);
    }
};

struct StoredEntry : JournalEntry {
    std::vector<StoredLevel> levels = {};
    uint32_t readers_hash = 0;

    void tagged_fields(auto&& field) {
        field(1, version.generation);
        field(2, version.signature.size);
        field(3, version.signature.modified);
        field(4, version.signature.changed);
        field(5, version.signature.file_type);
        field(6, version.custodian);
        field(7, version.slice_size);
        field(8, version.settings);
        field(9, version.passwords);
        field(10, version.keeps_ocr);
        field(11, version.has_thumbnails);
        field(12, version.timezone);
        field(14, unit);
        field(15, follows);
        field(16, rows);
        field(17, reached.serial);
        field(18, reached.work_items);
        field(19, levels);
        field(20, finished);
        field(21, spills);
        field(22, statuses);
        field(23, overlay);
        field(24, readers_hash);
        field(25, version.signature.times.modified);
        field(26, version.signature.times.created);
        field(27, version.signature.times.accessed);
        field(28, version.arrival);
        field(32, version.load_file);
        field(33, version.found_at);
        field(40, version.deleted.carve);
        field(41, version.deleted.slack);
        field(42, version.deleted.ssdeep);
    }
};

}  // namespace

uint32_t hash_readers(std::string_view readers) {
    return static_cast<uint32_t>(hash64(readers));
}

std::string encode_journal_entry(const JournalEntry& entry) {
    StoredEntry stored{entry, {}, hash_readers(entry.readers)};
    for (const ItemProgress& level : entry.reached.levels) stored.levels.push_back({level});
    return record_mark + encode_record(stored);
}

JournalEntry decode_journal_entry(std::string_view bytes, const Index& index) {
    if (!bytes.starts_with(record_mark)) return format2::decode_journal_entry(bytes);
    auto stored = decode_record<StoredEntry>(bytes.substr(1));
    stored.reached.levels.assign(stored.levels.begin(), stored.levels.end());
    stored.readers = index.readers_with_hash(stored.readers_hash);
    return static_cast<JournalEntry&&>(stored);
}

}  // namespace windrow::index
