#include "extract/identify/extensions.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "extract/identify/file_types.h"
#include "model/extension.h"

namespace windrow::extract {
namespace {

constexpr std::string_view table_text =
#include "config/extensions.toml.inc"
    ;

struct TypeRow {
    std::string group;
    /// The usual one is first.
    std::vector<std::string> extensions;
};

struct Table {
    std::map<std::string, TypeRow, std::less<>> types;
    /// The types that end in *, longest first.
    std::vector<std::string> patterns;
    /// The group that each extension stands for, unless it is vague.
    std::map<std::string, std::string, std::less<>> group_of_extension;
    /// For each group, those whose extensions suit it too.
    std::map<std::string, std::set<std::string>, std::less<>> passes_for;
};

std::vector<std::string> words_in(const toml::node& node) {
    const std::string text = node.value_or(std::string());
    std::vector<std::string> words;
    for (size_t start = 0, end = 0; (start = text.find_first_not_of(" \n", end)) != std::string::npos;) {
        end = text.find_first_of(" \n", start);
        words.push_back(text.substr(start, end - start));
    }
    return words;
}

void add_group(Table& table, const std::string& group, const toml::table& rows) {
    std::set<std::string>& passes_for = table.passes_for[group] = {group};
    for (const auto& [key, value] : rows) {
        const std::string name(key.str());
        const std::vector<std::string> words = words_in(value);
        if (name == "passes_for") {
            passes_for.insert(words.begin(), words.end());
            continue;
        }
        table.types[name] = {group, words};
        if (name.ends_with('*')) table.patterns.push_back(name);
        for (const std::string& extension : words) {
            if (table.group_of_extension.try_emplace(extension, group).first->second != group)
                throw Error("config/extensions.toml has " + extension + " in two groups");
        }
    }
}

Table parse_table() {
    Table table;
    const toml::table groups = toml::parse(table_text);
    for (const auto& [name, rows] : groups) {
        if (rows.is_table()) add_group(table, std::string(name.str()), *rows.as_table());
    }
    for (const std::string& extension : words_in(groups.at("vague")))
        table.group_of_extension.erase(extension);
    std::ranges::stable_sort(table.patterns, std::greater(), &std::string::size);
    return table;
}

const Table& table() {
    static const Table parsed = parse_table();
    return parsed;
}

const TypeRow* find_row(std::string_view type) {
    if (const auto named = table().types.find(type); named != table().types.end()) return &named->second;
    for (const std::string& pattern : table().patterns) {
        if (type_fits(type, pattern)) return &table().types.at(pattern);
    }
    return nullptr;
}

}  // namespace

std::string real_extension(const Item& item) {
    std::string own = extension_of(item.name());
    const TypeRow* row = find_row(item.type);
    if (row == nullptr || row->extensions.empty()) return own.empty() ? "bin" : own;
    const auto claimed = table().group_of_extension.find(own);
    const bool is_known = claimed != table().group_of_extension.end();
    // Countless formats are plain text, XML, JSON or ZIP to Windrow, and only their extensions tell them
    // apart.
    const bool is_general = item.type == types::text || item.type == types::xml || item.type == types::json ||
                            item.type == types::csv || item.type == types::zip;
    const bool fits = std::ranges::count(row->extensions, own) > 0 ||
                      (is_general && !own.empty() && (!is_known || claimed->second == row->group));
    return fits ? own : row->extensions.front();
}

bool has_wrong_extension(const Item& item) {
    // Office names the lock file of an open document so.
    if (item.size == 0 || item.name().starts_with("~$")) return false;
    const auto claimed = table().group_of_extension.find(extension_of(item.name()));
    if (claimed == table().group_of_extension.end()) return false;
    const TypeRow* row = find_row(item.type);
    if (row == nullptr) return false;
    const std::set<std::string>& suitable = table().passes_for.at(row->group);
    if (suitable.contains(claimed->second) || suitable.contains("*")) return false;
    // A damaged document may show no more than the ZIP that it is packed in.
    return item.type != types::zip || item.outcome.ok() ||
           !table().passes_for.at(claimed->second).contains(row->group);
}

}  // namespace windrow::extract
