#include "index/format/record_file.h"

#include "base/checksum.h"
#include "index/format2/records.h"

namespace windrow::index {

std::string_view without_checksum(std::string_view bytes) {
    const std::string_view content = bytes.substr(0, bytes.size() - sizeof(uint64_t));
    if (bytes.size() <= sizeof(uint64_t) || !bytes.ends_with(bytes_of(hash64(content))))
        throw DamageError("stored data is damaged: a checksum does not match");
    return content;
}

std::string frame_record(FileKind kind, std::string_view record) {
    std::string bytes = pack(current_version(kind));
    bytes += record;
    bytes += bytes_of(hash64(bytes));
    return bytes;
}

std::string unframe_record(FileKind kind, std::string_view bytes, const std::string& path) {
    if (std::optional<std::string> record = format2::convert_record_file(kind, bytes))
        return std::move(*record);
    ByteReader in(without_checksum(bytes));
    check_version(kind, in.varint(), path);
    return std::string(in.rest());
}

}  // namespace windrow::index
