#include "formats/outlook/compressed_rtf.h"

#include <array>

#include "base/bytes.h"
#include "formats/outlook/mapi.h"

namespace windrow::formats::mapi {
namespace {

constexpr std::string_view first_dictionary =
    R"({\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor )"
    R"(MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0)"
    "\r\n"
    R"(\par \pard\plain\f0\fs20\b\i\u\tab\tx)";
static_assert(first_dictionary.size() == 207);

/// False if the input ends before its end mark.
bool expand(std::string_view input, std::string& rtf) {
    std::array<char, 4096> ring{};
    size_t position = first_dictionary.copy(ring.data(), ring.size());
    const auto put = [&](char byte) {
        rtf += byte;
        ring[position] = byte;
        position = (position + 1) % ring.size();
    };
    for (size_t at = 0; at < input.size();) {
        const auto references = static_cast<uint8_t>(input[at++]);
        for (int bit = 0; bit < 8 && at < input.size(); ++bit) {
            if ((references >> bit & 1) == 0) {
                put(input[at++]);
                continue;
            }
            if (at + 2 > input.size()) return false;
            const size_t word = static_cast<uint8_t>(input[at]) << 8 | static_cast<uint8_t>(input[at + 1]);
            at += 2;
            const size_t start = word >> 4;
            if (start == position) return true;
            for (size_t step = 0; step < (word & 15) + 2; ++step) put(ring[(start + step) % ring.size()]);
        }
    }
    return false;
}

}  // namespace

void decompress_rtf(std::string_view stored, std::string& rtf) {
    constexpr uint32_t counted_header_size = 12;
    ByteReader in(stored);
    const auto stored_size = in.fixed<uint32_t>();
    const auto size = in.fixed<uint32_t>();
    const std::string_view method = in.take(4);
    const auto stated_checksum = in.fixed<uint32_t>();
    bool is_whole = false;
    if (method == "MELA") {
        rtf += in.rest();
        // Some writers count the header in both sizes.
        is_whole = in.rest().size() + counted_header_size >= size;
    } else if (method == "LZFu") {
        const std::string_view input = in.rest().substr(0, stored_size - counted_header_size);
        is_whole = (expand(input, rtf) || rtf.size() >= size) && checksum(input) == stated_checksum;
    }
    rtf.resize(rtf.find_last_not_of('\0') + 1);
    if (!is_whole) throw Trouble(Status::partial, "its RTF body is damaged");
}

}  // namespace windrow::formats::mapi
