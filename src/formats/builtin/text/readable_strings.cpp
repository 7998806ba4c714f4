#include "formats/builtin/text/readable_strings.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/ascii.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"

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

/// It takes a character or a vector of bytes.
constexpr auto is_printable(auto character) {
    return ((character >= ' ') & (character <= '~')) | (character == '\t') | (character == '\n') |
           (character == '\r');
}

/// Nearly any two bytes are some Chinese character, so UTF-16 can be told only in the small alphabets.
constexpr bool is_alphabetic(int unit) {
    const auto within = [&](int first, int last) { return unit >= first && unit <= last; };
    return within(0xC0, 0xFE) || within(0x102, 0x17E) || within(0x386, 0x3CE) || within(0x401, 0x45F) ||
           within(0x5D0, 0x5EA) || within(0x621, 0x64A) || within(0x2013, 0x201E);
}

Run narrow_run(std::string_view bytes) {
    size_t size = 0;
    size_t characters = 0;
    while (size < bytes.size()) {
        if (bytes.size() - size >= sizeof(ByteVector)) {
            const size_t plain = std::countr_one(top_bits(is_printable(load<ByteVector>(&bytes[size]))));
            size += plain;
            characters += plain;
            if (plain == sizeof(ByteVector)) continue;
            if (static_cast<uint8_t>(bytes[size]) < 0xC2) break;
        }
        size_t next = size;
        const int character = next_character(bytes, next);
        if (!is_printable(character) && (character < 0xA0 || character > 0xD7A3)) break;
        size = next;
        ++characters;
    }
    return {bytes.substr(0, size), characters};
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

/// The number of places that `possible_starts` judges at once. The shortest run must fit in the rest of 64.
constexpr size_t block_size = 64 - 2 * shortest_run;

/// A bit for each place of a block, clear only where `run_at` would find nothing. Most places are such.
uint64_t possible_starts(std::string_view bytes) {
    constexpr uint64_t whole_block = (uint64_t{1} << block_size) - 1;
    if (bytes.size() < 64) return whole_block >> (block_size - std::min(block_size, bytes.size()));
    const auto within = [&](uint8_t first, uint8_t last) {
        using Unsigned [[gnu::vector_size(16)]] = uint8_t;
        return test_64_bytes(bytes.data(), [&](ByteVector each) {
            return std::bit_cast<Unsigned>(each) - first <= static_cast<uint8_t>(last - first);
        });
    };
    const auto five_in_a_row = [](uint64_t bits, int step) {
        static_assert(shortest_run == 5);
        const uint64_t two = bits & bits >> step;
        return two & two >> 2 * step & bits >> 4 * step;
    };
    const uint64_t printable =
        test_64_bytes(bytes.data(), [](ByteVector each) { return is_printable(each); });
    const uint64_t following = within(0x80, 0xBF);
    const uint64_t pairs = within(0xC2, 0xDF) & following >> 1;
    const uint64_t triples = within(0xE0, 0xED) & following >> 1 & following >> 2;
    const uint64_t narrow = printable | pairs | pairs << 1 | triples | triples << 1 | triples << 2;
    // Five bytes may be fewer characters. A run of just five bytes must be ASCII.
    const uint64_t narrow_starts = five_in_a_row(printable, 1) | (five_in_a_row(narrow, 1) & narrow >> 5);

    // In UTF-16, the high byte is 0 for Latin-1, up to 6 for the other alphabets, and 0x20 for punctuation.
    const uint64_t zero = within(0, 0);
    const uint64_t page = within(1, 6) | within(0x20, 0x20);
    const uint64_t latin = printable | within(0xC0, 0xFE);
    const uint64_t little_endian = (latin & zero >> 1) | (~zero & page >> 1);
    const uint64_t big_endian = (zero & latin >> 1) | (page & ~zero >> 1);
    return (narrow_starts | five_in_a_row(little_endian, 2) | five_in_a_row(big_endian, 2)) & whole_block;
}

/// The number of different values among the bytes.
size_t count_values(std::string_view bytes) {
    std::array<uint8_t, 256> seen{};
    for (const uint8_t byte : bytes) seen[byte] = 1;
    return std::accumulate(seen.begin(), seen.end(), uint16_t{0},
                           [](uint16_t sum, uint8_t one) -> uint16_t { return sum + one; });
}

/// What `reads_as_text` asks of each byte.
enum Trait : uint8_t { small = 1, capital = 2, digit = 4, plain = 8 };

constexpr std::array<uint8_t, 256> traits = [] {
    constexpr std::string_view joiners = ".,:/@-_'\"=<>()";
    std::array<uint8_t, 256> all{};
    for (size_t byte = 0; byte < all.size(); ++byte) {
        const auto c = static_cast<char>(byte);
        if ((c >= 'a' && c <= 'z') || !is_ascii(c)) all[byte] = small;
        if (c >= 'A' && c <= 'Z') all[byte] = capital;
        if (is_digit(c)) all[byte] = digit;
        if (all[byte] != 0 || is_space(c) || joiners.find(c) != std::string_view::npos) all[byte] |= plain;
    }
    return all;
}();

/// Machine code and tables of numbers are often printable, but seldom spell a word or a long number.
bool reads_as_text(std::string_view text) {
    // The traits that the last byte has, and that the last two and three all have.
    uint32_t one = 0;
    uint32_t two = 0;
    uint32_t three = 0;
    uint32_t words = 0;
    size_t plain_bytes = 0;
    for (const uint8_t byte : text) {
        const uint32_t own = traits[byte];
        words |= own & ((two & small) | (three & (capital | digit)));
        three = two & own;
        two = one & own;
        one = own;
        plain_bytes += own / plain;
    }
    return words != 0 && plain_bytes * 5 >= text.size() * 4 && count_values(text) >= 4;
}

/// Tells where bytes take about as many values as random ones, as when compressed or encrypted.
class NoiseGauge {
  public:
    explicit NoiseGauge(std::string_view bytes) : bytes_(bytes) {}

    /// Places must rise from call to call.
    bool is_amid_noise(size_t at) {
        constexpr size_t reach = 256;
        const std::string_view sample = bytes_.substr(at - std::min(at, reach), 2 * reach);
        if (sample.size() < reach / 4) return false;
        if (std::exchange(sample_size_, sample.size()) != sample.size())
            most_values_ =
                static_cast<size_t>(192 * (1 - std::exp(-static_cast<double>(sample.size()) / 256)));
        // Each step brings at most one new value into the sample, so most places in text need no count.
        if (values_ + (at - counted_at_) <= most_values_) return false;
        counted_at_ = at;
        values_ = count_values(sample);
        return values_ > most_values_;
    }

  private:
    std::string_view bytes_;
    size_t sample_size_ = 0;
    /// Three quarters of the values that a random sample of that size takes.
    size_t most_values_ = 0;
    size_t counted_at_ = 0;
    size_t values_ = 256;
};

/// Quiet sound and smooth pictures are long printable runs, but each value is close to the one before.
bool is_smooth(std::string_view text) {
    constexpr size_t shortest = 12;
    size_t close = 0;
    for (size_t at = 1; at < text.size(); ++at) {
        if (!is_space(text[at]) && !is_digit(text[at]) && std::abs(text[at] - text[at - 1]) <= 3) ++close;
    }
    return text.size() >= shortest && close * 4 >= text.size() * 3;
}

/// Adds the strings in a window to `lines`. Returns how many bytes it has dealt with.
size_t search_window(std::string_view window, bool is_last, std::string& lines) {
    const size_t safe_end = window.size() - (is_last ? 0 : 4 * shortest_run);
    NoiseGauge gauge(window);
    std::string decoded;
    size_t done = 0;
    for (size_t block = 0; block < safe_end; block = std::max(block + block_size, done)) {
        for (uint64_t starts = possible_starts(window.substr(block)); starts != 0;) {
            const size_t at = block + std::countr_zero(starts);
            if (at >= safe_end) break;
            const Run run = run_at(window.substr(at));
            if (at > 0 && at + run.bytes.size() > safe_end) return at;
            done = at + std::max<size_t>(run.bytes.size(), 1);
            starts &= UINT64_MAX << std::min(done - block, block_size);
            if (run.characters == 0) continue;
            const std::string_view text =
                run.charset.empty() ? run.bytes : decoded = extract::to_utf8(run.bytes, run.charset);
            if (reads_as_text(text) && !is_smooth(text) &&
                (run.characters >= shortest_run_in_noise || !gauge.is_amid_noise(at)))
                lines.append(trim(text)).push_back('\n');
        }
    }
    return std::max(done, safe_end);
}

void scan(const Input& input, Sink& sink, bool is_resumable) {
    const Content& content = input.content;
    bool has_begun = false;
    const auto search = [&](uint64_t begin, uint64_t end) {
        for (std::string buffer, lines; begin < end; lines.clear()) {
            const std::string_view window =
                content.read(begin, std::min<uint64_t>(end - begin, Content::chunk_size), buffer);
            begin += search_window(window, begin + window.size() == end, lines);
            if (!lines.empty()) {
                if (!std::exchange(has_begun, true)) sink.begin_value(Field::body);
                sink.text(lines);
            }
            if (!is_resumable || begin == end) continue;
            content.note_streamed(begin);
            sink.note_scanned(begin);
        }
    };
    // Recordings and pictures keep their tags at either end.
    constexpr uint64_t tag_space = uint64_t{16} << 10;
    const bool is_media = input.type.starts_with("audio/") || input.type.starts_with("video/") ||
                          extract::kind_of_type(input.type) == Kind::image;
    if (is_media && content.size() > 2 * tag_space) {
        search(0, tag_space);
        return search(content.size() - tag_space, content.size());
    }
    const uint64_t start = is_resumable ? input.scanned : 0;
    if (start > 0) {
        has_begun = true;
        sink.begin_value(Field::body);
        sink.note_scanned(start);
    }
    search(start, content.size());
}

}  // namespace

void give_readable_strings(const Input& input, Sink& sink) {
    scan(input, sink, false);
}

void end_with_readable_strings(const Input& input, Sink& sink) {
    scan(input, sink, true);
}

}  // namespace windrow::formats
