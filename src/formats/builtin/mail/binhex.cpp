#include "formats/builtin/mail/binhex.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "extract/identify/mail_syntax.h"

namespace windrow::formats {
namespace {

constexpr auto digit_values = [] {
    std::array<int, 256> values{};
    values.fill(-1);
    for (int value = 0; value < 64; ++value)
        values[static_cast<unsigned char>(extract::binhex_digits[value])] = value;
    return values;
}();

/// CRC-16 with the polynomial 0x1021, as XMODEM has it.
uint16_t checksum(std::string_view bytes) {
    uint16_t crc = 0;
    for (const unsigned char byte : bytes) {
        unsigned top = crc >> 8 ^ byte;
        top ^= top >> 4;
        crc = static_cast<uint16_t>(crc << 8 ^ top << 12 ^ top << 5 ^ top);
    }
    return crc;
}

/// Undoes the digits, and then the runs: 0x90 and a count repeat the byte before them.
class Decoder {
  public:
    std::string bytes;

    void add(std::string_view digits) {
        for (const unsigned char digit : digits) {
            bits_ = bits_ << 6 | digit_values[digit];
            if ((bit_count_ += 6) >= 8) add_byte(static_cast<char>(bits_ >> (bit_count_ -= 8)));
        }
    }

  private:
    void add_byte(char byte) {
        constexpr char run_mark = '\x90';
        if (bytes.size() > FoundFiles::most_bytes) return;
        if (!std::exchange(is_in_run_, false)) {
            is_in_run_ = byte == run_mark;
            if (!is_in_run_) bytes += byte;
        } else if (byte == 0) {
            bytes += run_mark;
        } else if (!bytes.empty()) {
            bytes.append(static_cast<unsigned char>(byte) - 1, bytes.back());
        }
    }

    uint32_t bits_ = 0;
    int bit_count_ = 0;
    bool is_in_run_ = false;
};

/// Takes a part of the file and the checksum after it.
FoundFiles::File take_checked(std::string_view& rest, size_t size) {
    FoundFiles::File part{{}, std::string(rest.substr(0, size))};
    rest.remove_prefix(part.bytes.size());
    if (rest.size() < 2) {
        part.outcome = {Status::partial, "the BinHex data is cut short"};
    } else if (load_big_endian(rest.substr(0, 2)) != checksum(part.bytes)) {
        part.outcome = {Status::corrupt, "its BinHex checksum is wrong"};
    }
    rest.remove_prefix(std::min<size_t>(2, rest.size()));
    return part;
}

void add_forks(std::string_view rest, FoundFiles& files) {
    // A version, a type, a creator, flags and the sizes of the two forks follow the name.
    constexpr size_t size_after_name = 19;
    if (rest.size() > FoundFiles::most_bytes) return files.add({{}, std::string(rest)});
    const size_t name_size = load_big_endian(rest.substr(0, 1));
    const FoundFiles::File header = take_checked(rest, 1 + name_size + size_after_name);
    if (!header.outcome.ok()) return files.add({{}, header.bytes + std::string(rest), header.outcome});
    const std::string_view fields = std::string_view(header.bytes).substr(1);
    const size_t resource_size = load_big_endian(fields.substr(fields.size() - 4));
    FoundFiles::File data = take_checked(rest, load_big_endian(fields.substr(fields.size() - 8, 4)));
    data.child.name = extract::to_utf8(fields.substr(0, name_size), "macintosh");
    files.add(std::move(data));
    if (resource_size == 0) return;
    FoundFiles::File resources = take_checked(rest, resource_size);
    resources.child = {.name = "resource-fork", .name_is_made_up = true};
    files.add(std::move(resources));
}

}  // namespace

uint64_t read_binhex(extract::Window& window, Slice range, char line_end, FoundFiles& files) {
    constexpr size_t longest_line = size_t{64} << 10;
    Decoder decoder;
    bool is_closed = false;
    for (std::string_view bytes; !is_closed && !(bytes = window.first(range, longest_line)).empty();) {
        const std::string_view line = extract::take_line(bytes, line_end);
        std::string_view digits = trim(line);
        is_closed = digits.ends_with(':');
        if (is_closed) digits.remove_suffix(1);
        // Posting programs cut a long file into parts.
        const bool is_between_parts = digits == "---" || digits.starts_with("--- end of part");
        if (!is_between_parts) {
            if (std::ranges::any_of(digits, [](unsigned char c) { return digit_values[c] < 0; })) break;
            decoder.add(digits);
        }
        range.begin += line.size();
    }
    add_forks(decoder.bytes, files);
    return range.begin;
}

}  // namespace windrow::formats
