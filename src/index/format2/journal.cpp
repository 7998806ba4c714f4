#include "index/format2/journal.h"

#include "base/serial.h"

namespace windrow::index::format2 {
namespace {

constexpr std::string_view readers_of_0_4 =
    "apple=1 archives=1 chm=1 containers=1 core=1 data=1 disks=1 heif=1 identify=1 images=1 mail=1 mime=1 "
    "ocr=1 "
    "ole=1 outlook=1 packages=1 password-filter=1 pdf=1 records=1 revenge=1 rtf=1 tables=1 text=1 "
    "thumbnails=1 "
    "types=c98c1807";

}  // namespace

// The members are named one by one, so that a change to today's structs cannot change what is read here.
JournalEntry decode_journal_entry(std::string_view bytes) {
    ByteReader in(bytes);
    const auto read = [&](auto&... members) { (unpack_from(in, members), ...); };
    JournalEntry entry{.readers = readers_of_0_4};
    SourceVersion& version = entry.version;
    FileSignature& signature = version.signature;
    read(version.generation, signature.size, signature.modified, signature.changed, signature.file_type);
    read(version.custodian, version.slice_size, version.settings, version.passwords, version.keeps_ocr,
         version.has_thumbnails, version.timezone);
    read(entry.unit, entry.follows, entry.rows, entry.reached.serial, entry.reached.work_items);
    for (uint64_t levels = in.varint(); levels > 0; --levels) {
        ItemProgress& level = entry.reached.levels.emplace_back();
        read(level.children, level.parts, level.hashing);
    }
    read(entry.finished, entry.spills, entry.statuses, entry.overlay);
    return entry;
}

}  // namespace windrow::index::format2
