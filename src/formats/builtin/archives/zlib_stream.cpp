#include "formats/builtin/archives/zlib_stream.h"

#include "formats/builtin/archives/archive_reader.h"

namespace windrow::formats {

ZlibStream::ZlibStream(const Content& content) : content_(content), output_(Content::chunk_size, '\0') {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
}

std::string_view ZlibStream::read() {
    while (result_ == Z_OK) {
        if (stream_.avail_in == 0) {
            const std::string_view bytes = content_.read(position(), Content::chunk_size, input_);
            stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
            stream_.avail_in = static_cast<uInt>(bytes.size());
        }
        stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
        stream_.avail_out = static_cast<uInt>(output_.size());
        result_ = inflate(&stream_, Z_NO_FLUSH);
        if (stream_.avail_out < output_.size()) return {output_.data(), output_.size() - stream_.avail_out};
    }
    if (result_ == Z_STREAM_END) return {};
    if (result_ == Z_BUF_ERROR) throw Trouble(Status::partial, "it is cut short");
    throw Trouble(Status::corrupt, "its data is damaged");
}

bool starts_as_zlib(std::string_view sample) {
    constexpr size_t long_enough = 512;
    if (sample.empty() || (sample[0] & 0x8F) != Z_DEFLATED) return false;
    const Content content(sample);
    ZlibStream stream(content);
    const Outcome outcome = drain([&] { return stream.read(); });
    return outcome.ok() || (outcome.status == Status::partial && sample.size() >= long_enough);
}

}  // namespace windrow::formats
