#include "analysis/records/encoded_values.h"

#include "base/simd.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr uint64_t all_bytes = 0xFFFF;

}  // namespace

size_t find_base64_block(std::string_view text, size_t from) {
    for (size_t at = from; at + sizeof(ByteVector) <= text.size(); at += sizeof(ByteVector)) {
        const auto bytes = load<ByteVector>(&text[at]);
        // Most blocks have a quote or a space.
        if (top_bits(bytes < '+') != 0) [[likely]]
            continue;
        const ByteVector is_past_hex = ((bytes | 0x20) > 'f') | (bytes == '/');
        if (top_bits(is_past_hex) != 0 && top_bits(is_base64_digit(bytes) | (bytes == '\\')) == all_bytes)
            return at;
    }
    return npos;
}

bool may_hold_text_runs(std::string_view json) {
    const size_t list = json.find('[');
    return list != npos && find_bytes(json, "\"text\"", list) != npos;
}

bool mentions_base64(std::string_view json) {
    constexpr size_t reach = size_t{64} << 10;
    return find_bytes(json.substr(0, reach), "base64") != npos;
}

}  // namespace windrow::analysis
