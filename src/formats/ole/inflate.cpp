#include "formats/ole/inflate.h"

#include <zlib.h>

#include <array>
#include <memory>

#include "formats/ole/binary.h"
#include "model/status.h"

namespace windrow::formats::ole {

Deflated Deflated::after_size(std::string_view record) {
    return {from(record, 4), at<uint32_t>(record, 0)};
}

void Deflated::read(const Storage::Take& take) const {
    z_stream stream{};
    if (inflateInit2(&stream, framing == Framing::zlib ? MAX_WBITS : -MAX_WBITS) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, size_t{32} << 10> piece;
    int result = Z_OK;
    while (result == Z_OK) {
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        result = inflate(&stream, Z_NO_FLUSH);
        take({piece.data(), piece.size() - stream.avail_out});
    }
    if (result != Z_STREAM_END && (result != Z_BUF_ERROR || stream.total_out < size))
        throw Trouble(Status::corrupt, "its compressed bytes are damaged or cut short");
}

void Deflated::read_into(std::string& all) const {
    read([&](std::string_view piece) {
        if (all.size() >= largest_in_memory) throw Trouble(Status::limit, "it unpacks to over 1 GiB");
        all += piece;
    });
}

}  // namespace windrow::formats::ole
