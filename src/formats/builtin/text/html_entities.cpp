#include "formats/builtin/text/html_entities.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/ascii.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

constexpr std::string_view entity_list =
#include "formats/builtin/text/html_entities.inc"
    ;

struct Entity {
    std::string text;
    bool needs_semicolon;
};

const Entity* find_entity(std::string_view name) {
    static const auto entities = [] {
        std::unordered_map<std::string_view, Entity> parsed;
        for (std::string_view rest = entity_list; !rest.empty();) {
            const size_t name_size =
                std::find_if_not(rest.begin(), rest.end(), is_alphanumeric) - rest.begin();
            Entity& entity = parsed[rest.substr(0, name_size)];
            entity.needs_semicolon = rest[name_size] == ';';
            const char* at = rest.data() + name_size;
            while (*at != ' ') {
                int character = 0;
                at = std::from_chars(at + 1, rest.end(), character, 16).ptr;
                append_character(entity.text, character);
            }
            rest = {at + 1, rest.end()};
        }
        return parsed;
    }();
    const auto found = entities.find(name);
    return found != entities.end() ? &found->second : nullptr;
}

// These two take what follows the ampersand, and return how much of it they decoded.

size_t append_numbered(std::string& out, std::string_view text) {
    const bool hex = text.size() > 1 && to_lower(text[1]) == 'x';
    uint32_t code = 0;
    const auto [end, error] = std::from_chars(text.begin() + (hex ? 2 : 1), text.end(), code, hex ? 16 : 10);
    if (error == std::errc::invalid_argument) return 0;
    if (code >= 0x80 && code < 0xA0) {
        out += extract::to_utf8(std::string(1, static_cast<char>(code)), "windows-1252");
    } else {
        const bool valid = code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
        append_character(out, valid ? static_cast<int>(code) : 0xFFFD);
    }
    return end - text.begin() + (end != text.end() && *end == ';' ? 1 : 0);
}

size_t append_named(std::string& out, std::string_view text, bool in_attribute) {
    constexpr size_t longest_without_semicolon = 6;
    const size_t length = std::find_if_not(text.begin(), text.end(), is_alphanumeric) - text.begin();
    if (text.substr(length).starts_with(';')) {
        if (const Entity* entity = find_entity(text.substr(0, length))) {
            out += entity->text;
            return length + 1;
        }
    }
    for (size_t size = std::min(length, longest_without_semicolon); size > 1; --size) {
        const Entity* entity = find_entity(text.substr(0, size));
        if (entity == nullptr || entity->needs_semicolon) continue;
        // "?a=1&copy=2" is a query.
        if (in_attribute && (size < length || text.substr(size).starts_with('='))) return 0;
        out += entity->text;
        return size;
    }
    return 0;
}

}  // namespace

void append_without_references(std::string& out, std::string_view text, bool in_attribute) {
    for (size_t at = 0; (at = text.find('&')) != std::string_view::npos;) {
        out += text.substr(0, at);
        const std::string_view name = text.substr(at + 1, longest_reference);
        const size_t used =
            name.starts_with('#') ? append_numbered(out, name) : append_named(out, name, in_attribute);
        if (used == 0) out += '&';
        text.remove_prefix(at + 1 + used);
    }
    out += text;
}

}  // namespace windrow::formats
