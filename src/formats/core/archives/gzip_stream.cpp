#include "formats/core/archives/gzip_stream.h"

#include <new>

#include "identify/window.h"

namespace windrow {
namespace {

constexpr size_t buffer_size = size_t{64} << 10;
constexpr int gzip_wrapper = 16;

}  // namespace

GzipStream::GzipStream(const Content& content) : content_(content), output_(buffer_size, '\0') {
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
    header_.name = reinterpret_cast<Bytef*>(name_.data());
    header_.name_max = name_.size() - 1;
    inflateGetHeader(&stream_, &header_);
}

GzipStream::~GzipStream() {
    inflateEnd(&stream_);
}

std::string_view GzipStream::read() {
    stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
    stream_.avail_out = output_.size();
    while (stream_.avail_out > 0 && !ended_ && outcome_.ok()) {
        refill();
        const int result = inflate(&stream_, Z_NO_FLUSH);
        if (result == Z_STREAM_END) {
            find_next_member();
        } else if (result == Z_BUF_ERROR) {
            outcome_ = {Status::partial, "it is cut short"};
        } else if (result != Z_OK) {
            const bool failed_check =
                stream_.msg != nullptr && std::string_view(stream_.msg).ends_with("check");
            outcome_ = {Status::corrupt, failed_check ? "its checksum is wrong" : "its data is damaged"};
        }
    }
    const size_t size = output_.size() - stream_.avail_out;
    if (size == 0 && !outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
    return {output_.data(), size};
}

bool GzipStream::skip_to_next_member() {
    offset_ = member_offset_ = Window(content_).find({member_offset_ + 1, content_.size()}, "\x1F\x8B\x08");
    stream_.avail_in = 0;
    outcome_ = {};
    inflateReset(&stream_);
    ended_ = offset_ >= content_.size();
    return !ended_;
}

/// Whether there is input for zlib.
bool GzipStream::refill() {
    if (stream_.avail_in > 0) return true;
    const std::string_view bytes = content_.read(offset_, buffer_size, input_);
    offset_ += bytes.size();
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = bytes.size();
    return !bytes.empty();
}

void GzipStream::find_next_member() {
    // Tapes and block devices pad with zeros.
    for (; refill() && *stream_.next_in == 0; --stream_.avail_in) ++stream_.next_in;
    std::string buffer;
    const std::string_view magic = stream_.avail_in >= 2
                                       ? std::string_view(reinterpret_cast<const char*>(stream_.next_in), 2)
                                       : content_.read(offset_ - stream_.avail_in, 2, buffer);
    member_offset_ = offset_ - stream_.avail_in;
    ended_ = magic != "\x1F\x8B";
    has_trailing_bytes_ = ended_ && !magic.empty();
    inflateReset(&stream_);
}

}  // namespace windrow
