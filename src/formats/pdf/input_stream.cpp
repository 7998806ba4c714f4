#include "formats/pdf/input_stream.h"

#include <algorithm>
#include <cstdio>
#include <string>

namespace windrow::formats {
namespace {

struct Source {
    const Content& content;
    Slice range;
    std::string_view ending;
    /// The bytes that were read last, and their offset in the stream.
    std::string_view held = {};
    uint64_t held_offset = 0;
    std::string buffer = {};

    uint64_t range_size() const { return range.end - range.begin; }

    std::string_view bytes_from(uint64_t offset) {
        // MuPDF seeks before each object, and most objects are small.
        constexpr uint64_t block_size = uint64_t{16} << 10;
        if (offset >= range_size()) return ending.substr(std::min(offset - range_size(), ending.size()));
        if (offset < held_offset || offset >= held_offset + held.size()) {
            held = {};
            held_offset = offset - offset % block_size;
            held = content.read(range.begin + held_offset, std::min(block_size, range_size() - held_offset),
                                buffer);
        }
        return held.substr(offset - held_offset);
    }
};

int next(fz_context* /*context*/, fz_stream* stream, size_t /*wanted*/) {
    std::string_view bytes;
    mupdf::call_back([&] { bytes = static_cast<Source*>(stream->state)->bytes_from(stream->pos); });
    if (bytes.empty()) return EOF;
    stream->rp = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    stream->wp = stream->rp + bytes.size();
    stream->pos += std::ssize(bytes);
    return *stream->rp++;
}

/// MuPDF has already turned SEEK_CUR into SEEK_SET.
void seek(fz_context* /*context*/, fz_stream* stream, int64_t offset, int whence) {
    const Source& source = *static_cast<Source*>(stream->state);
    const auto size = static_cast<int64_t>(source.range_size() + source.ending.size());
    stream->pos = std::clamp<int64_t>(whence == SEEK_END ? size + offset : offset, 0, size);
    stream->rp = stream->wp;
}

void drop(fz_context* /*context*/, void* source) {
    delete static_cast<Source*>(source);
}

}  // namespace

mupdf::Stream open_input_stream(const Content& content, Slice range, std::string_view ending) {
    // MuPDF drops the source even if it fails.
    mupdf::Stream stream(mupdf::call(fz_new_stream, new Source{content, range, ending}, next, drop));
    stream->seek = seek;
    return stream;
}

}  // namespace windrow::formats
