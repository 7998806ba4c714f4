#include "formats/ole/excel_formula.h"

#include <array>
#include <bit>
#include <vector>

#include "base/error.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats::ole {
namespace {

enum Token : uint8_t { string = 0x17, extended, attribute, array = 0x20, cached_area = 0x26 };
enum Constant : uint8_t { number = 1, text, truth = 4 };

struct TokenSizes {
    uint8_t first;
    uint8_t last;
    /// After the token's own byte, in Excel 2, 3, 4, 5 and 97.
    std::array<uint8_t, 5> sizes;
};

// clang-format off
constexpr auto token_sizes = std::to_array<TokenSizes>({
    {0x24, 0x24, {3, 3, 3, 3, 4}},    {0x03, 0x16, {0, 0, 0, 0, 0}},    {0x01, 0x02, {3, 4, 4, 4, 4}},
    {0x1A, 0x1A, {7, 10, 10, 10, 10}}, {0x1B, 0x1B, {3, 4, 4, 4, 4}},   {0x1C, 0x1D, {1, 1, 1, 1, 1}},
    {0x1E, 0x1E, {2, 2, 2, 2, 2}},    {0x1F, 0x1F, {8, 8, 8, 8, 8}},    {0x20, 0x20, {6, 7, 7, 7, 7}},
    {0x21, 0x21, {1, 1, 2, 2, 2}},    {0x22, 0x22, {2, 2, 3, 3, 3}},    {0x23, 0x23, {7, 10, 10, 14, 4}},
    {0x25, 0x25, {6, 6, 6, 6, 8}},    {0x26, 0x28, {4, 6, 6, 6, 6}},    {0x29, 0x29, {1, 2, 2, 2, 2}},
    {0x2A, 0x2A, {3, 3, 3, 3, 4}},    {0x2B, 0x2B, {6, 6, 6, 6, 8}},    {0x2C, 0x2C, {3, 3, 3, 3, 4}},
    {0x2D, 0x2D, {6, 6, 6, 6, 8}},    {0x2E, 0x2F, {1, 2, 2, 2, 2}},    {0x38, 0x38, {2, 2, 2, 2, 2}},
    {0x39, 0x39, {0, 0, 0, 24, 6}},   {0x3A, 0x3A, {0, 0, 0, 17, 6}},   {0x3B, 0x3B, {0, 0, 0, 20, 10}},
    {0x3C, 0x3C, {0, 0, 0, 17, 6}},   {0x3D, 0x3D, {0, 0, 0, 20, 10}},
});
// clang-format on

void skip_token(BiffReader& in, unsigned token) {
    const int version = in.version();
    if (token == extended) return in.skip(in.number(1) == 0x19 ? 12 : 4);
    if (token == attribute) {
        constexpr unsigned has_jumps = 4;
        const size_t width = version == 2 ? 1 : 2;
        const uint64_t options = in.number(1);
        const uint64_t count = in.number(width);
        return in.skip((options & has_jumps) != 0 ? width * (count + 1) : 0);
    }
    for (const TokenSizes& row : token_sizes) {
        if (token >= row.first && token <= row.last) return in.skip(row.sizes.at(std::min(version, 6) - 2));
    }
    throw DamageError("a formula has an unknown token");
}

void read_array(BiffReader& in, std::string& lines) {
    const bool is_new = in.version() == 8;
    const uint64_t columns = in.number(1);
    const uint64_t rows = in.number(2) + (is_new ? 1 : 0);
    for (uint64_t left = rows * (is_new ? columns + 1 : columns == 0 ? 256 : columns); left > 0; --left)
        lines.append(take_constant(in)).append("\n");
}

}  // namespace

std::string formula_strings(BiffReader& in, size_t size) {
    if (size > in.left()) throw DamageError("a formula is cut short");
    std::string lines;
    // These tokens have more data, after the last token.
    std::vector<unsigned> with_data;
    for (const size_t end = in.left() - size; in.left() > end;) {
        auto token = static_cast<unsigned>(in.number(1));
        // Each token from 0x20 on comes in three classes.
        if (token >= 0x40) token = (token & 0x1F) | 0x20;
        if (token == array || token == cached_area) with_data.push_back(token);
        if (token == string) {
            lines.append(in.short_string()).append("\n");
        } else {
            skip_token(in, token);
        }
    }
    for (const unsigned token : with_data) {
        if (token == array) {
            read_array(in, lines);
        } else {
            in.skip(in.number(2) * (in.version() == 8 ? 8 : 6));
        }
    }
    return lines;
}

std::string take_constant(BiffReader& in) {
    const uint64_t kind = in.number(1);
    if (kind == text) return in.widened_string();
    const uint64_t bits = in.number(8);
    if (kind == number) return format_number(std::bit_cast<double>(bits));
    return kind != truth ? "" : (bits & 1) != 0 ? "TRUE" : "FALSE";
}

}  // namespace windrow::formats::ole
