#include "formats/tables/access_files.h"

#include <zlib.h>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/sdk/ole1_object.h"

namespace windrow::formats {

std::optional<AttachedFile> unwrap_ole_cell(std::string_view bytes) {
    if (!bytes.starts_with("\x15\x1C") || bytes.size() < 4) return std::nullopt;
    try {
        ByteReader in(bytes);
        in.take(load<uint16_t>(&bytes[2]));
        const Ole1Object object = unwrap_ole1_object(in.rest(), 0);
        return AttachedFile{object.name, object.link + std::string(object.bytes)};
    } catch (const DamageError&) {
        return std::nullopt;
    }
}

/// Whether it is compressed, its size, and then a header that starts with its own size, and the file.
std::optional<AttachedFile> unwrap_attachment_cell(std::string_view bytes) {
    constexpr size_t prefix_size = 8;
    constexpr uLongf largest_attachment = uLongf{257} << 20;  // Access allows 256 MB.
    constexpr uLongf best_ratio = 1032;
    if (bytes.size() < prefix_size || load<uint32_t>(bytes.data()) > 1) return std::nullopt;
    const std::string_view stored = bytes.substr(prefix_size);
    std::string data(stored);
    if (bytes[0] == 1) {
        uLongf size = load<uint32_t>(&bytes[4]);
        if (size > std::min(largest_attachment, best_ratio * stored.size())) return std::nullopt;
        data.resize(size);
        if (uncompress(reinterpret_cast<Bytef*>(data.data()), &size,
                       reinterpret_cast<const Bytef*>(stored.data()), stored.size()) != Z_OK)
            return std::nullopt;
        data.resize(size);
    }
    if (data.size() < 4 || load<uint32_t>(data.data()) > data.size()) return std::nullopt;
    return AttachedFile{{}, data.substr(load<uint32_t>(data.data()))};
}

}  // namespace windrow::formats
