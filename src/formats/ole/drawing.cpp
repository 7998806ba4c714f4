#include "formats/ole/drawing.h"

#include <zlib.h>

#include <array>
#include <memory>

#include "formats/ole/binary.h"

namespace windrow::formats::ole {
namespace {

using namespace std::string_view_literals;

void read_shape_properties(std::string_view record, size_t count, Findings& findings) {
    constexpr size_t entry_size = 6;
    constexpr uint16_t has_data = 0x8000;
    constexpr uint16_t word_art = 0x00C0;
    constexpr uint16_t alt_text = 0x0381;
    uint64_t offset = count * entry_size;
    for (size_t number = 0; number < count && offset < record.size(); ++number) {
        const auto code = at<uint16_t>(record, number * entry_size);
        if ((code & has_data) == 0) continue;
        const unsigned id = code & 0x3FFFU;
        uint64_t size = at<uint32_t>(record, number * entry_size + 2);
        const std::string_view data = record.substr(offset);
        if (id == word_art || id == alt_text) {
            findings.line(before_zero(from_utf16(data.substr(0, size))));
        } else if (size > 0 && data.size() >= entry_size) {
            // Some writers leave an array's own header out of its size.
            const auto element_size = at<uint16_t>(data, 4);
            if (uint64_t{at<uint16_t>(data, 0)} * (element_size == 0xFFF0 ? 4 : element_size) == size)
                size += entry_size;
        }
        offset += size;
    }
}

struct Picture {
    RecordHeader header;
    std::string_view description;
    std::string_view bytes;
    bool is_cut_short;
};

bool is_bitmap(const Picture& picture) {
    const std::string_view bytes = picture.bytes;
    switch (picture.header.type) {
        case 0xF01D:
        case 0xF02A: return bytes.starts_with("\xFF\xD8\xFF");
        case 0xF01E: return bytes.starts_with("\x89PNG");
        case 0xF029: return bytes.starts_with("II*\0"sv) || bytes.starts_with("MM\0*"sv);
        default: return false;
    }
}

void give_stored(const Picture& picture, const Storage::Take& take) {
    take(picture.bytes);
    if (picture.is_cut_short) throw Trouble(Status::corrupt, "it is cut short");
}

/// How a metafile's description ends.
constexpr std::string_view deflated = "\0\xFE"sv;
constexpr std::string_view stored = "\xFE\xFE";

bool is_metafile(const Picture& picture) {
    const unsigned signature = picture.header.instance() & ~1U;
    return picture.header.is_metafile() && (signature == 0x3D4 || signature == 0x216) &&
           (picture.description.ends_with(deflated) || picture.description.ends_with(stored));
}

void give_metafile(const Picture& picture, const Storage::Take& take) {
    if (picture.description.ends_with(stored)) return give_stored(picture, take);
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(picture.bytes.data()));
    stream.avail_in = static_cast<uInt>(picture.bytes.size());
    std::array<char, size_t{32} << 10> piece;
    int result = Z_OK;
    while (result == Z_OK) {
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        result = inflate(&stream, Z_NO_FLUSH);
        take({piece.data(), piece.size() - stream.avail_out});
    }
    // Some writers leave the stream unfinished.
    const bool has_its_size =
        result == Z_BUF_ERROR && stream.total_out >= at<uint32_t>(picture.description, 0);
    if (result != Z_STREAM_END && !has_its_size)
        throw Trouble(Status::corrupt, "its compressed bytes are damaged or cut short");
}

}  // namespace

void read_shape_text(std::string_view records, Findings& findings) {
    constexpr uint16_t shape_properties = 0xF00B;
    for (ByteReader reader(records); reader.rest().size() >= sizeof(RecordHeader);) {
        const auto header = reader.fixed<RecordHeader>();
        if (header.is_container()) continue;
        if (header.size > reader.rest().size()) return;
        const std::string_view record = reader.take(header.size);
        if (header.type == shape_properties) read_shape_properties(record, header.instance(), findings);
    }
}

// A search needs none of each program's tables of pictures, and a header with the right magic behind it
// does not come about by chance.
void give_pictures(std::string_view bytes, Findings& findings) {
    constexpr size_t type_end = 3;
    for (size_t found = bytes.find('\xF0', type_end); found != std::string_view::npos;
         found = bytes.find('\xF0', found + 1)) {
        const std::string_view record = bytes.substr(found - type_end);
        if (record.size() < sizeof(RecordHeader)) return;
        const auto header = at<RecordHeader>(record, 0);
        const std::string_view data = record.substr(sizeof header, header.size);
        const size_t skipped = header.digests_size() + header.description_size();
        if (data.size() <= skipped) continue;
        const Picture picture{header, data.substr(header.digests_size(), header.description_size()),
                              data.substr(skipped), data.size() < header.size};
        if (!is_bitmap(picture) && !is_metafile(picture)) continue;
        const auto give = is_bitmap(picture) ? give_stored : give_metafile;
        findings.child({}, "picture", [&](const Storage::Take& take) { give(picture, take); });
        found += data.size();
    }
}

}  // namespace windrow::formats::ole
