#include "extract/charset/charset.h"

#include <simdjson.h>
#include <uchardet.h>

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "extract/charset/converter.h"
#include "extract/charset/wide_text.h"

namespace windrow::extract {
namespace {

using namespace std::string_view_literals;

constexpr size_t npos = std::string_view::npos;
constexpr size_t block_size = size_t{64} << 10;
constexpr size_t sample_size = 4096;
constexpr size_t head_size = 1024;
constexpr std::string_view default_charset = "windows-1252";

bool has_shift_escape(std::string_view bytes) {
    return bytes.find("\x1B$") != npos;
}

struct Census {
    size_t multibyte = 0;
    size_t stray = 0;
};

Census take_census(std::string_view bytes) {
    Census census;
    for (size_t at = 0; at < bytes.size();) {
        if (at + 8 <= bytes.size() && (load<uint64_t>(&bytes[at]) & 0x8080808080808080) == 0) {
            at += 8;
        } else if (is_ascii(bytes[at])) {
            ++at;
        } else {
            ++(next_character(bytes, at) < 0 ? census.stray : census.multibyte);
        }
    }
    return census;
}

/// Adds the stretches around non-ASCII bytes, as only they tell charsets apart.
void extend_sample(std::string& sample, std::string_view bytes) {
    constexpr size_t context = 48;
    while (sample.size() < sample_size) {
        const size_t first = std::find_if_not(bytes.begin(), bytes.end(), is_ascii) - bytes.begin();
        if (first == bytes.size()) return;
        size_t end = first;
        for (size_t last = first; end < bytes.size() && end - last < context && end - first < sample_size;
             ++end) {
            if (!is_ascii(bytes[end])) last = end;
        }
        const size_t begin = first - std::min(first, context);
        sample += bytes.substr(begin, end - begin);
        bytes.remove_prefix(end);
    }
}

/// Where to end a full block so that no character of any ASCII-based charset is cut, if that can be.
size_t block_end(std::string_view block) {
    const size_t half = block.size() / 2;
    if (const size_t line = block.substr(half).rfind('\n'); line != npos) {
        const size_t end = half + line + 1;
        // It may be half of a line feed in UTF-16.
        return end < block.size() && block[end] == '\0' ? end + 1 : end;
    }
    for (size_t end = block.size(); end > half; --end) {
        if (static_cast<unsigned char>(block[end - 1]) < '0') return end;
    }
    return character_start(block, block.size() - 1);
}

}  // namespace

bool is_utf8(std::string_view bytes) {
    return simdjson::validate_utf8(bytes.data(), bytes.size());
}

std::string_view non_ascii_charset(std::string_view head, std::string_view declared_charset) {
    head = head.substr(0, head_size);
    if (head.starts_with(utf8_mark)) return {};
    if (head.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
    if (head.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
    if (head.starts_with("\xFF\xFE")) return "UTF-16LE";
    if (head.starts_with("\xFE\xFF")) return "UTF-16BE";
    if (head.find('\0') != npos) {
        if (reads_as_wide(head, 4, false)) return "UTF-32LE";
        if (reads_as_wide(head, 4, true)) return "UTF-32BE";
        if (reads_as_wide(head, 2, false)) return "UTF-16LE";
        if (reads_as_wide(head, 2, true)) return "UTF-16BE";
    }
    if (find_charset(declared_charset).family != CharsetFamily::wide) return {};
    // Labels outlive conversion to UTF-8.
    const bool mislabelled = head.find_first_of(" \n") != npos &&
                             is_utf8(head.substr(0, character_start(head, head.size() - 1))) &&
                             std::ranges::none_of(head, is_control_byte);
    return mislabelled ? std::string_view() : declared_charset;
}

std::string guess_charset(std::string_view sample) {
    thread_local const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(),
                                                                                uchardet_delete);
    uchardet_reset(detector.get());
    uchardet_handle_data(detector.get(), sample.data(), std::min(sample.size(), 2 * sample_size));
    uchardet_data_end(detector.get());
    const std::string_view guess = uchardet_get_charset(detector.get());
    // uchardet 0.0.8 takes short German text for this Nordic DOS code page, which is far rarer.
    if (guess == "IBM865") return std::string(default_charset);
    const CharsetFamily family = find_charset(guess).family;
    return std::string(family == CharsetFamily::legacy || family == CharsetFamily::shifted ? guess
                                                                                           : default_charset);
}

bool needs_no_decoding(std::string_view bytes, std::string_view declared_charset) {
    return is_utf8(bytes) && !bytes.starts_with(utf8_mark) && !has_shift_escape(bytes) &&
           find_charset(declared_charset).family != CharsetFamily::shifted &&
           non_ascii_charset(bytes, declared_charset).empty() && !holds_utf16(bytes);
}

std::string to_utf8(std::string_view bytes, std::string_view declared_charset) {
    if (needs_no_decoding(bytes, declared_charset)) return std::string(bytes);
    std::string text;
    Decoder decoder(declared_charset, [&](std::string_view utf8) { text += utf8; });
    decoder.feed(bytes);
    decoder.finish();
    return text;
}

std::string from_code_page(std::string_view bytes, unsigned code_page) {
    for (const char* prefix : {"windows-", "cp"}) {
        const Charset charset = find_charset(prefix + std::to_string(code_page));
        if (charset.family == CharsetFamily::unknown) continue;
        if (charset.family == CharsetFamily::legacy && is_all_ascii(bytes)) return std::string(bytes);
        std::string text;
        CharsetConverter(charset.name).append(bytes, true, text);
        return text;
    }
    return to_utf8(bytes);
}

Decoder::Decoder(std::string_view declared_charset, Output output)
    : declared_(declared_charset), output_(std::move(output)) {}

Decoder::~Decoder() = default;

void Decoder::feed(std::string_view bytes) {
    while (pending_.size() + bytes.size() >= block_size) {
        const size_t held = pending_.size();
        if (held > 0) pending_ += bytes.substr(0, block_size - held);
        const std::string_view block = held > 0 ? pending_ : bytes.substr(0, block_size);
        const size_t end = decode(block, false);
        pending_.resize(held);
        pending_.erase(0, end);
        bytes.remove_prefix(end - std::min(end, held));
    }
    pending_ += bytes;
}

void Decoder::finish() {
    decode(pending_, true);
    pending_.clear();
}

size_t Decoder::decode(std::string_view block, bool last) {
    size_t done = std::exchange(started_, true) ? 0 : start(block);
    do {
        decoded_.clear();
        done += wide_ ? decode_wide(block.substr(done), last) : decode_to_wide(block.substr(done), last);
        if (!decoded_.empty()) output_(decoded_);
    } while (done < (last ? block.size() : block.size() / 2));
    return done;
}

size_t Decoder::start(std::string_view block) {
    if (const std::string_view wide = non_ascii_charset(block, declared_); !wide.empty()) {
        begin_wide(wide);
        for (const std::string_view mark : {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv, "\xFF\xFE"sv, "\xFE\xFF"sv}) {
            if (block.starts_with(mark)) return mark.size();
        }
    } else if (block.starts_with(utf8_mark)) {
        declared_.clear();
        return utf8_mark.size();
    } else if (const Charset charset = find_charset(declared_); charset.family == CharsetFamily::shifted) {
        shifted_ = std::make_unique<CharsetConverter>(charset.name);
    }
    return 0;
}

void Decoder::begin_wide(std::string_view charset) {
    wide_ = std::make_unique<CharsetConverter>(find_charset(charset).name);
    if (find_charset(declared_).family != CharsetFamily::wide && charset.starts_with("UTF-16"))
        utf16_ = charset;
}

size_t Decoder::decode_wide(std::string_view block, bool last) {
    const Utf16Part part =
        utf16_.empty() ? Utf16Part{block.size()} : measure_utf16(block, utf16_ == "UTF-16BE", last);
    wide_->append(block.substr(0, part.size), last || part.is_ended, decoded_);
    if (!part.is_ended) return part.size;
    wide_.reset();
    return part.size + (block.substr(part.size).starts_with(utf8_mark) ? utf8_mark.size() : 0);
}

size_t Decoder::decode_to_wide(std::string_view block, bool last) {
    const size_t end = last ? block.size() : block_end(block);
    const size_t zero = block.find('\0');
    if (zero == npos) return decode_narrow(block.substr(0, end), last), end;

    // After a narrow part, UTF-16 goes on at its first zero, unless a mark comes before.
    const bool resumes = !utf16_.empty() && zero < end;
    const size_t mark = find_utf16_mark(resumes ? block.substr(0, zero + 4) : block);
    const size_t narrow =
        std::min({mark, end, !resumes ? npos : zero - (zero > 0 && utf16_ == "UTF-16LE" ? 1 : 0)});
    decode_narrow(with_utf16_stretches_decoded(block.substr(0, narrow)), last || narrow < end);
    if (narrow == end) return end;
    begin_wide(narrow != mark ? utf16_ : block[mark] == '\xFF' ? "UTF-16LE" : "UTF-16BE");
    return narrow == mark ? mark + 2 : narrow;
}

void Decoder::decode_narrow(std::string_view block, bool last) {
    if (is_shifted(block)) {
        shifted_->append(block, last, decoded_);
    } else if (is_utf8(block)) {
        if (!block.empty()) output_(block);
    } else if (const Census census = take_census(block); census.multibyte >= census.stray) {
        mend_utf8(block);
    } else {
        convert_lines(block, last);
    }
}

bool Decoder::is_shifted(std::string_view block) {
    if (shifted_) return is_all_ascii(block) || (has_shift_escape(block) && !is_utf8(block));
    if (!has_shift_escape(block) || !is_all_ascii(block)) return false;
    const Charset guess = find_charset(guess_charset(block.substr(block.find("\x1B$"))));
    if (guess.family == CharsetFamily::shifted) shifted_ = std::make_unique<CharsetConverter>(guess.name);
    return shifted_ != nullptr;
}

CharsetConverter& Decoder::legacy_converter(std::string_view block) {
    if (legacy_ && (sample_.empty() || sample_.size() >= sample_size)) return *legacy_;
    Charset charset = find_charset(declared_);
    if (charset.family != CharsetFamily::legacy) {
        extend_sample(sample_, block);
        charset = find_charset(guess_charset(sample_));
    }
    legacy_ = std::make_unique<CharsetConverter>(charset.name);
    return *legacy_;
}

/// Strays among UTF-8 are too few to guess from, and nearly always come from Western text pasted in.
void Decoder::mend_utf8(std::string_view block) {
    const Charset declared = find_charset(declared_);
    CharsetConverter strays(declared.family == CharsetFamily::legacy ? declared.name : default_charset);
    // A short text in a declared multibyte charset can be half UTF-8 by chance.
    if (!strays.is_single_byte() && take_census(block).multibyte < 8) return convert_lines(block, true);
    size_t copied = 0;
    for (size_t at = 0; at < block.size();) {
        const size_t begin = at;
        if (next_character(block, at) >= 0) continue;
        decoded_ += block.substr(copied, begin - copied);
        strays.append(block.substr(begin, at - begin), true, decoded_);
        copied = at;
    }
    decoded_ += block.substr(copied);
}

/// Logs and dumps mix charsets by the line, so a line that can hardly be UTF-8 by chance stays as it is.
void Decoder::convert_lines(std::string_view block, bool last) {
    CharsetConverter& converter = legacy_converter(block);
    const size_t convincing = converter.is_single_byte() ? 1 : 8;
    size_t converted = 0;
    for (size_t at = 0; at < block.size();) {
        const std::string_view line = block.substr(at, std::min(block.find('\n', at), block.size()) + 1 - at);
        if (is_utf8(line) && take_census(line).multibyte >= convincing) {
            converter.append(block.substr(converted, at - converted), true, decoded_);
            decoded_ += line;
            converted = at + line.size();
        }
        at += line.size();
    }
    converter.append(block.substr(converted), last, decoded_);
}

}  // namespace windrow::extract
