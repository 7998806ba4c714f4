#include "formats/pdf/salvage.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/ascii.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// The "NUMBER GENERATION" that `text` ends with, if it does.
std::string_view final_reference(std::string_view text) {
    size_t start = text.size();
    for (const auto belongs : {is_space, is_digit, is_space, is_digit}) {
        while (start > 0 && belongs(text[start - 1])) --start;
    }
    return trim(text.substr(start));
}

bool has_type(std::string_view dictionary, std::string_view type) {
    constexpr std::string_view key = "/Type";
    for (size_t at = dictionary.find(key); at != npos; at = dictionary.find(key, at + 1)) {
        const std::string_view value = trim(dictionary.substr(at + key.size()));
        if (value.size() > type.size() && value.starts_with(type) && !is_letter(value[type.size()]))
            return true;
    }
    return false;
}

}  // namespace

std::vector<std::string> substitute_endings(std::string_view bytes) {
    constexpr std::string_view keyword = "obj";
    constexpr size_t longest_dictionary = 4096;
    constexpr uint32_t most_objects = 1 << 23;
    std::string_view catalog;
    std::set<uint32_t> pages;
    std::string kids;
    uint32_t highest = 0;
    for (size_t at = bytes.find(keyword), next = 0; at != npos; at = next) {
        next = bytes.find(keyword, at + 1);
        const std::string_view reference = final_reference(bytes.substr(0, at));
        uint32_t number = 0;
        std::from_chars(reference.begin(), reference.end(), number);
        if (number == 0 || number > most_objects) continue;
        highest = std::max(highest, number);
        const std::string_view dictionary = bytes.substr(at, std::min(next - at, longest_dictionary));
        if (has_type(dictionary, "/Catalog")) catalog = reference;
        if (has_type(dictionary, "/Page") && pages.insert(number).second)
            kids.append(reference).append(" R ");
    }

    constexpr std::string_view closing = "\nendstream\nendobj\n";
    std::vector<std::string> endings;
    if (!catalog.empty()) endings.push_back(fmt::format("{}trailer\n<< /Root {} R >>\n", closing, catalog));
    if (!pages.empty()) {
        endings.push_back(fmt::format(
            "{0}{1} 0 obj\n<< /Type /Pages /Count {2} /Kids [{3}] >>\nendobj\n"
            "{4} 0 obj\n<< /Type /Catalog /Pages {1} 0 R >>\nendobj\ntrailer\n<< /Root {4} 0 R >>\n",
            closing, highest + 1, pages.size(), kids, highest + 2));
    }
    return endings;
}

}  // namespace windrow::formats
