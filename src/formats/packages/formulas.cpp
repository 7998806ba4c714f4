#include "formats/packages/formulas.h"

#include <optional>
#include <vector>

#include "base/ascii.h"
#include "formats/sdk/utf16.h"

namespace windrow::formats {
namespace {

/// The tokens of [MS-XLSB] 2.5.97 that need more than skipping.
enum Token : uint8_t {
    shared_formula = 0x01,
    string = 0x17,
    extended = 0x18,
    attribute = 0x19,
    array = 0x20,
    areas = 0x26,
};

void write_string(std::string_view text, Prose& prose) {
    if (std::ranges::any_of(text, [](char c) { return is_alphanumeric(c) || !is_ascii(c); }))
        prose.postscript(text);
}

void take_string(ByteReader& bytes, Prose& prose) {
    write_string(from_utf16(bytes.take(uint64_t{bytes.fixed<uint16_t>()} * 2)), prose);
}

/// How many bytes follow a token of fixed size. Nothing if it is unknown.
std::optional<size_t> operand_size(uint8_t token) {
    if (token >= 0x03 && token <= 0x16) return 0;
    switch (token) {
        case 0x1C:
        case 0x1D: return 1;
        case 0x1E:
        case 0x21:
        case 0x29: return 2;
        case 0x22: return 3;
        case shared_formula:
        case 0x23: return 4;
        case 0x24:
        case areas:
        case 0x27:
        case 0x28:
        case 0x2A:
        case 0x2C:
        case 0x39: return 6;
        case 0x1F:
        case 0x3A:
        case 0x3C: return 8;
        case 0x25:
        case 0x2B:
        case 0x2D: return 12;
        case array:
        case 0x3B:
        case 0x3D: return 14;
        default: return std::nullopt;
    }
}

void take_array(ByteReader& bytes, Prose& prose) {
    enum Type : uint8_t { number, text, truth };
    const uint64_t rows = bytes.fixed<uint32_t>();
    for (uint64_t left = rows * bytes.fixed<uint32_t>(); left > 0; --left) {
        const auto type = bytes.fixed<uint8_t>();
        if (type == text) {
            take_string(bytes, prose);
        } else {
            bytes.take(type == number ? 8 : type == truth ? 1 : 4);
        }
    }
}

}  // namespace

void write_formula_strings(std::string_view formula, Prose& prose) {
    if (formula.find('"') == std::string_view::npos) return;
    std::string text;
    // Single marks are around a sheet's name. A mark is doubled within its own kind.
    char open_mark = 0;
    for (size_t at = 0; at < formula.size(); ++at) {
        const char c = formula[at];
        if (open_mark == 0) {
            if (c == '"' || (c == '\'' && formula.find('\'', at + 1) != std::string_view::npos))
                open_mark = c;
        } else if (c != open_mark) {
            text += c;
        } else if (at + 1 < formula.size() && formula[at + 1] == c) {
            text += formula[++at];
        } else {
            if (std::exchange(open_mark, 0) == '"') write_string(text, prose);
            text.clear();
        }
    }
    write_string(text, prose);
}

void write_formula_strings(ByteReader& record, Prose& prose) {
    constexpr uint8_t table_reference = 0x19;
    constexpr uint8_t has_jump_table = 0x04;
    ByteReader tokens(record.take(record.fixed<uint32_t>()));
    // Some tokens keep their data here, in the same order.
    ByteReader extra(record.take(record.fixed<uint32_t>()));
    while (!tokens.done()) {
        auto token = tokens.fixed<uint8_t>();
        if (token >= 0x40) token = (token & 0x1F) | 0x20;  // The high bits give the kind of result.
        if (token == string) {
            take_string(tokens, prose);
        } else if (token == extended) {
            tokens.take(tokens.fixed<uint8_t>() == table_reference ? 12 : 4);
        } else if (token == attribute) {
            const auto kind = tokens.fixed<uint8_t>();
            const uint64_t jumps = tokens.fixed<uint16_t>();
            if (kind == has_jump_table) tokens.take((jumps + 1) * 2);
        } else if (const std::optional<size_t> size = operand_size(token)) {
            tokens.take(*size);
            if (token == array) take_array(extra, prose);
            if (token == areas && !extra.done()) extra.take(uint64_t{extra.fixed<uint32_t>()} * 16);
        } else {
            return prose.note_loss({Status::partial, "a formula has a token that is not known"});
        }
    }
}

}  // namespace windrow::formats
