#include "formats/records/http.h"

#include <brotli/decode.h>
#include <zlib.h>

#include <charconv>
#include <memory>

#include "base/ascii.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t buffer_size = size_t{64} << 10;

Trouble cut_short() {
    return {Status::partial, "the reply is cut short"};
}

/// The bytes of a range, or of the chunks in it.
class Body {
  public:
    Body(extract::Window& window, Slice range, bool may_be_chunked) : window_(window), rest_(range) {
        is_chunked_ = may_be_chunked && take_chunk_size();
        if (!is_chunked_) left_ = rest_.end - rest_.begin;
    }

    std::string_view operator()() {
        if (left_ == 0 && is_chunked_ && !is_at_last_chunk_ && !take_chunk_size()) {
            if (rest_.begin == rest_.end) throw cut_short();
            is_chunked_ = false;
            left_ = rest_.end - rest_.begin;
        }
        if (left_ == 0) return {};
        const std::string_view bytes = window_.at_least(rest_, 1).substr(0, left_);
        if (bytes.empty()) throw cut_short();
        rest_.begin += bytes.size();
        left_ -= bytes.size();
        return bytes;
    }

  private:
    bool take_chunk_size() {
        constexpr size_t longest_line = 256;
        const std::string_view text = window_.first(rest_, longest_line);
        const size_t start = text.find_first_not_of("\r\n");
        const size_t end = text.find('\n', start);
        if (end == npos) return false;
        const std::string_view line = text.substr(start, end - start);
        const std::string_view size = trim(line.substr(0, line.find(';')));
        const auto [last, error] = std::from_chars(size.begin(), size.end(), left_, 16);
        if (error != std::errc() || last != size.end()) return false;
        rest_.begin += end + 1;
        is_at_last_chunk_ = left_ == 0;
        return true;
    }

    extract::Window& window_;
    Slice rest_;
    bool is_chunked_ = false;
    bool is_at_last_chunk_ = false;
    uint64_t left_ = 0;
};

class Unpacker {
  public:
    explicit Unpacker(const Body& body) : body_(body) {}
    Unpacker(const Unpacker&) = delete;
    Unpacker& operator=(const Unpacker&) = delete;
    virtual ~Unpacker() = default;

    std::string_view read() {
        while (state_ == State::going) {
            const size_t size = unpack(input_, output_);
            if (size > 0) return {output_.data(), size};
            if (state_ == State::going && input_.empty() && (input_ = body_()).empty()) throw cut_short();
        }
        if (state_ == State::failed) throw Trouble(Status::partial, "the reply's compressed data is damaged");
        return {};
    }

  protected:
    enum class State : uint8_t { going, ended, failed };

    /// Takes from `input`, and returns how much it wrote.
    virtual size_t unpack(std::string_view& input, std::span<char> output) = 0;

    State state_ = State::going;

  private:
    Body body_;
    std::string_view input_;
    std::string output_ = std::string(buffer_size, '\0');
};

class Inflater : public Unpacker {
  public:
    Inflater(const Body& body, int window_bits) : Unpacker(body) {
        if (inflateInit2(&stream_, window_bits) != Z_OK) throw std::bad_alloc();
    }
    ~Inflater() override { inflateEnd(&stream_); }

  private:
    size_t unpack(std::string_view& input, std::span<char> output) override {
        stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
        stream_.avail_in = input.size();
        stream_.next_out = reinterpret_cast<Bytef*>(output.data());
        stream_.avail_out = output.size();
        const int result = inflate(&stream_, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_BUF_ERROR)
            state_ = result == Z_STREAM_END ? State::ended : State::failed;
        input.remove_prefix(input.size() - stream_.avail_in);
        return output.size() - stream_.avail_out;
    }

    z_stream stream_{};
};

class BrotliUnpacker : public Unpacker {
  public:
    using Unpacker::Unpacker;

  private:
    size_t unpack(std::string_view& input, std::span<char> output) override {
        if (!decoder_) throw std::bad_alloc();
        const auto* in = reinterpret_cast<const uint8_t*>(input.data());
        size_t in_left = input.size();
        auto* out = reinterpret_cast<uint8_t*>(output.data());
        size_t out_left = output.size();
        const BrotliDecoderResult result =
            BrotliDecoderDecompressStream(decoder_.get(), &in_left, &in, &out_left, &out, nullptr);
        if (result == BROTLI_DECODER_RESULT_SUCCESS) state_ = State::ended;
        if (result == BROTLI_DECODER_RESULT_ERROR) state_ = State::failed;
        input.remove_prefix(input.size() - in_left);
        return output.size() - out_left;
    }

    std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> decoder_{
        BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance};
};

bool is_text(std::string_view bytes) {
    return std::ranges::none_of(bytes, [](char c) { return is_ascii(c) && c < ' ' && !is_space(c); }) &&
           extract::is_utf8(bytes.substr(0, character_start(bytes, bytes.size() - 1)));
}

/// Null if the coding is none that is known.
std::shared_ptr<Unpacker> make_unpacker(const Body& body, std::string_view coding, std::string_view start) {
    constexpr int gzip_or_zlib = MAX_WBITS + 32;
    if (coding == "br") return std::make_shared<BrotliUnpacker>(body);
    // Many servers leave out the zlib header that "deflate" should have.
    if (coding == "deflate" && (start[0] & 0x0F) != Z_DEFLATED)
        return std::make_shared<Inflater>(body, -MAX_WBITS);
    if (coding == "deflate" || (coding.ends_with("gzip") && start[0] == '\x1F'))
        return std::make_shared<Inflater>(body, gzip_or_zlib);
    return nullptr;
}

}  // namespace

HeaderBlock::HeaderBlock(std::string_view bytes) {
    bytes = bytes.substr(0, longest);
    for (size_t at = 0, end = 0; size_ == 0 && (end = bytes.find('\n', at)) != npos; at = end + 1) {
        const std::string_view line = bytes.substr(at, end - at);
        const size_t colon = line.find(':');
        if (at == 0) {
            first_line_ = trim(line);
        } else if (line.empty() || line == "\r") {
            size_ = end + 1;
        } else if (is_space(line[0]) && !headers_.empty()) {
            headers_.back().second.append(" ").append(trim(line));
        } else if (colon != npos) {
            headers_.emplace_back(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
        }
    }
}

std::vector<std::string_view> HeaderBlock::find_all(std::string_view name) const {
    std::vector<std::string_view> values;
    for (const auto& [each, value] : headers_) {
        if (equal_ignoring_case(each, name)) values.emplace_back(value);
    }
    return values;
}

std::string_view HeaderBlock::find(std::string_view name) const {
    const std::vector<std::string_view> values = find_all(name);
    return values.empty() ? std::string_view() : values.front();
}

ByteSource decoded_body(extract::Window& window, Slice body, const HeaderBlock& headers) {
    const Body plain(window, body, to_lower(headers.find("Transfer-Encoding")).ends_with("chunked"));
    const std::string coding = to_lower(headers.find("Content-Encoding"));
    const std::string start(Body(plain)().substr(0, 1));
    const std::shared_ptr<Unpacker> unpacker = start.empty() ? nullptr : make_unpacker(plain, coding, start);
    if (!unpacker) return plain;
    // Deflate and Brotli have no signature, but what they make is never text.
    if (!coding.ends_with("gzip") && is_text(window.first(body, 512))) return plain;
    return [unpacker] { return unpacker->read(); };
}

}  // namespace windrow::formats
