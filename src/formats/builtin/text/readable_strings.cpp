#include "formats/builtin/text/readable_strings.h"

#include <bitset>
#include <cmath>
#include <utility>

#include "base/ascii.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

constexpr size_t shortest_run = 5;
/// Random bytes hold a run of this length once in some hundred megabytes.
constexpr size_t shortest_run_in_noise = 20;

struct Run {
    std::string_view bytes;
    size_t characters = 0;
    /// Empty for UTF-8.
    std::string_view charset = {};
};

constexpr bool is_printable(int character) {
    return (character >= ' ' && character <= '~') || character == '\t' || character == '\n' ||
           character == '\r';
}

/// Nearly any two bytes are some Chinese character, so UTF-16 can be told only in the small alphabets.
constexpr bool is_alphabetic(int unit) {
    const auto within = [&](int first, int last) { return unit >= first && unit <= last; };
    return within(0xC0, 0xFE) || within(0x102, 0x17E) || within(0x386, 0x3CE) || within(0x401, 0x45F) ||
           within(0x5D0, 0x5EA) || within(0x621, 0x64A) || within(0x2013, 0x201E);
}

Run narrow_run(std::string_view bytes) {
    Run run;
    for (size_t at = 0; at < bytes.size(); ++run.characters) {
        const int character = next_character(bytes, at);
        if (!is_printable(character) && (character < 0xA0 || character > 0xD7A3)) break;
        run.bytes = bytes.substr(0, at);
    }
    return run;
}

Run wide_run(std::string_view bytes, bool is_big_endian) {
    const size_t high = is_big_endian ? 0 : 1;
    size_t at = 0;
    for (; at + 1 < bytes.size(); at += 2) {
        const int unit =
            static_cast<uint8_t>(bytes[at + high]) << 8 | static_cast<uint8_t>(bytes[at + 1 - high]);
        if (!is_printable(unit) && !is_alphabetic(unit)) break;
    }
    return {bytes.substr(0, at), at / 2, is_big_endian ? "UTF-16BE" : "UTF-16LE"};
}

Run run_at(std::string_view bytes) {
    if (const Run run = narrow_run(bytes); run.characters >= shortest_run) return run;
    if (const Run run = wide_run(bytes, false); run.characters >= shortest_run) return run;
    // Little-endian text after a zero looks big-endian too.
    const Run run = wide_run(bytes, true);
    if (run.characters < shortest_run) return {};
    const size_t rival = wide_run(bytes.substr(1), false).characters;
    return run.characters > rival || rival < shortest_run ? run : Run();
}

/// Machine code and tables of numbers are often printable, but seldom spell a word or a long number.
bool reads_as_text(std::string_view text) {
    constexpr std::string_view joiners = ".,:/@-_'\"=<>()";
    std::bitset<256> seen;
    size_t plain = 0;
    size_t small = 0;
    size_t capitals = 0;
    size_t digits = 0;
    bool has_word = false;
    for (const char c : text) {
        seen.set(static_cast<uint8_t>(c));
        small = (c >= 'a' && c <= 'z') || !is_ascii(c) ? small + 1 : 0;
        capitals = c >= 'A' && c <= 'Z' ? capitals + 1 : 0;
        digits = is_digit(c) ? digits + 1 : 0;
        has_word |= small >= 3 || capitals >= 4 || digits >= 4;
        if (is_alphanumeric(c) || !is_ascii(c) || is_space(c) || joiners.find(c) != std::string_view::npos)
            ++plain;
    }
    return has_word && seen.count() >= 4 && plain * 5 >= text.size() * 4;
}

/// Whether the bytes around `at` take about as many values as random ones, as when compressed or encrypted.
bool is_amid_noise(std::string_view bytes, size_t at) {
    constexpr size_t reach = 256;
    const std::string_view sample = bytes.substr(at - std::min(at, reach), 2 * reach);
    std::bitset<256> seen;
    for (const char byte : sample) seen.set(static_cast<uint8_t>(byte));
    const double expected = 256 * (1 - std::exp(-static_cast<double>(sample.size()) / 256));
    return sample.size() >= reach / 4 && static_cast<double>(seen.count()) > 0.75 * expected;
}

/// Quiet sound and smooth pictures are long printable runs, but each value is close to the one before.
bool is_smooth(std::string_view text) {
    constexpr size_t shortest = 12;
    size_t close = 0;
    for (size_t at = 1; at < text.size(); ++at) {
        if (!is_space(text[at]) && !is_digit(text[at]) && std::abs(text[at] - text[at - 1]) <= 3) ++close;
    }
    return text.size() >= shortest && close * 4 >= text.size() * 3;
}

class StringFinder {
  public:
    StringFinder(const Content& content, Sink& sink) : content_(content), sink_(sink) {}

    void search(uint64_t begin, uint64_t end) {
        std::string buffer;
        while (begin < end) {
            const std::string_view window =
                content_.read(begin, std::min<uint64_t>(end - begin, Content::chunk_size), buffer);
            begin += search_window(window, begin + window.size() == end);
        }
    }

  private:
    /// Returns how many bytes it has dealt with.
    size_t search_window(std::string_view window, bool is_last) {
        const size_t safe_end = window.size() - (is_last ? 0 : 4 * shortest_run);
        std::string lines;
        size_t at = 0;
        while (at < safe_end) {
            const Run run = run_at(window.substr(at));
            if (at > 0 && at + run.bytes.size() > safe_end) break;
            if (run.characters > 0) {
                const std::string text =
                    run.charset.empty() ? std::string(run.bytes) : extract::to_utf8(run.bytes, run.charset);
                if (reads_as_text(text) && !is_smooth(text) &&
                    (run.characters >= shortest_run_in_noise || !is_amid_noise(window, at)))
                    lines.append(trim(text)).append("\n");
            }
            at += std::max<size_t>(run.bytes.size(), 1);
        }
        if (lines.empty()) return at;
        if (!std::exchange(begun_, true)) sink_.begin_value(Field::body);
        sink_.text(lines);
        return at;
    }

    const Content& content_;
    Sink& sink_;
    bool begun_ = false;
};

}  // namespace

void give_readable_strings(const Input& input, Sink& sink) {
    // Recordings and pictures keep their tags at either end.
    constexpr uint64_t tag_space = uint64_t{16} << 10;
    const uint64_t size = input.content.size();
    const bool is_media = input.type.starts_with("audio/") || input.type.starts_with("video/") ||
                          input.type.starts_with("image/");
    StringFinder finder(input.content, sink);
    if (!is_media || size <= 2 * tag_space) return finder.search(0, size);
    finder.search(0, tag_space);
    finder.search(size - tag_space, size);
}

}  // namespace windrow::formats
