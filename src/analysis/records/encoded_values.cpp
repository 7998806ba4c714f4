#include "analysis/records/encoded_values.h"

#include "base/simd.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr uint64_t all_bytes = 0xFFFF;
constexpr auto is_in_base64 = [](auto bytes) { return is_base64_digit(bytes) | (bytes == '\\'); };

}  // namespace

size_t find_base64_block(std::string_view text, size_t from) {
    for (size_t at = from; at + sizeof(ByteVector) <= text.size(); at += sizeof(ByteVector)) {
        const auto bytes = load<ByteVector>(&text[at]);
        // Most blocks have a quote or a space.
        if (top_bits(bytes < '+') != 0) [[likely]]
            continue;
        const ByteVector is_past_hex = ((bytes | 0x20) > 'f') | (bytes == '/');
        if (top_bits(is_past_hex) != 0 && top_bits(is_in_base64(bytes)) == all_bytes) return at;
    }
    return npos;
}

std::string_view base64_around(std::string_view text, size_t at) {
    constexpr size_t step = sizeof(ByteVector);
    const auto digits_at = [&](size_t place) {
        return static_cast<uint16_t>(top_bits(is_in_base64(load<ByteVector>(&text[place]))));
    };
    size_t begin = at;
    for (size_t count = step; count == step && begin >= step; begin -= count)
        count = std::countl_one(digits_at(begin - step));
    while (begin > 0 && is_in_base64(text[begin - 1]) != 0) --begin;
    for (size_t count = step; count == step && at + step <= text.size(); at += count)
        count = std::countr_one(digits_at(at));
    while (at < text.size() && is_in_base64(text[at]) != 0) ++at;
    return text.substr(begin, at - begin);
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
