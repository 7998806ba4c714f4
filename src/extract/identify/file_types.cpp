#include "extract/identify/file_types.h"

#include <toml++/toml.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "extract/charset/charset.h"

namespace windrow::extract {
namespace {

constexpr std::string_view table_text =
#include "config/types.toml.inc"
    ;

struct FileType {
    std::string name;
    std::string module;
    Kind kind;
    bool sliceable;
    uint64_t slices;
};

struct Magic {
    struct Byte {
        size_t offset;
        char value;
    };

    std::string type;
    bool textual;
    std::vector<Byte> bytes;

    bool matches(std::string_view head) const {
        for (const Byte& byte : bytes) {
            if (byte.offset >= head.size() || head[byte.offset] != byte.value) return false;
        }
        return true;
    }
};

struct Table {
    std::vector<FileType> types;
    std::unordered_map<std::string_view, const FileType*> by_name;
    /// Those whose names end in *.
    std::vector<const FileType*> patterns;
    std::vector<Magic> magics;
    std::vector<Reader> readers;
    uint64_t hash = 0;
};

[[noreturn]] void reject(std::string_view what) {
    throw Error("a table in config/types is wrong at " + std::string(what));
}

std::vector<Magic::Byte> parse_magic(std::string_view pattern) {
    std::vector<Magic::Byte> bytes;
    size_t offset = 0;
    for (std::string_view rest = pattern; !rest.empty();) {
        const bool quoted = rest.starts_with('\'');
        const size_t end = std::min(rest.find(quoted ? '\'' : ' ', 1), rest.size());
        const std::string word(rest.substr(0, end));
        rest = trim(rest.substr(std::min(end + 1, rest.size())));
        if (word == "??") {
            ++offset;
        } else if (word.starts_with('@')) {
            offset = std::stoul(word.substr(1));
        } else {
            const std::optional<std::string> values = quoted ? word.substr(1) : from_hex(word);
            if (!values) reject(pattern);
            for (const char value : *values) bytes.push_back({offset++, value});
        }
    }
    if (bytes.empty()) reject(pattern);
    return bytes;
}

void add_type(Table& table, const std::string& module, const std::string& name, const toml::node& node) {
    const toml::node_view row(node);
    const std::optional<Kind> kind = find_named<Kind>(kind_names, row["kind"].value_or(""));
    if (!kind) reject(name);
    table.types.push_back(
        {name, module, *kind, row["sliceable"].value_or(false), row["slices"].value_or(0U)});
    if (const auto version = row["version"].value<uint64_t>()) table.readers.push_back({name, *version});
    table.hash += hash64(name);
    const toml::array* patterns = row["magic"].as_array();
    if (patterns == nullptr) return;
    for (const toml::node& pattern : *patterns) {
        table.magics.push_back({name, row["textual"].value_or(false), parse_magic(pattern.value_or(""))});
        table.hash += hash64(name + pattern.value_or(""));
    }
}

void add_reader(Table& table, const std::string& name, const toml::table& rows) {
    Reader reader{name, rows["version"].value_or(0U), {}, rows["built_in"].value_or(false)};
    if (reader.version == 0) reject(name + ", which has no version");
    if (const toml::array* uses = rows["uses"].as_array()) {
        for (const toml::node& used : *uses) reader.uses.emplace_back(used.value_or(""));
    }
    table.readers.push_back(std::move(reader));
    for (const auto& [type, row] : rows) {
        if (row.is_table()) add_type(table, name, std::string(type.str()), row);
    }
}

Table parse_table() {
    Table table;
    for (const auto& [name, rows] : toml::parse(table_text))
        add_reader(table, std::string(name.str()), *rows.as_table());
    std::ranges::stable_sort(table.magics, std::greater(),
                             [](const Magic& magic) { return magic.bytes.size(); });
    // The first match is then the most exact.
    std::stable_sort(table.types.begin(), table.types.end(),
                     [](const FileType& a, const FileType& b) { return a.name.size() > b.name.size(); });
    for (const FileType& row : table.types) {
        table.by_name.emplace(row.name, &row);
        if (row.name.ends_with('*')) table.patterns.push_back(&row);
    }
    return table;
}

const Table& table() {
    static const Table parsed = parse_table();
    return parsed;
}

const FileType* find_type(std::string_view type) {
    // Each item's type is asked about several times in a row.
    thread_local const FileType* last = nullptr;
    if (last != nullptr && last->name == type) return last;
    if (const auto named = table().by_name.find(type); named != table().by_name.end())
        return last = named->second;
    for (const FileType* row : table().patterns) {
        if (type_fits(type, row->name)) return row;
    }
    return nullptr;
}

}  // namespace

bool type_fits(std::string_view type, std::string_view pattern) {
    return pattern.ends_with('*') ? type.starts_with(pattern.substr(0, pattern.size() - 1)) : type == pattern;
}

const std::vector<Reader>& all_readers() {
    return table().readers;
}

uint32_t hash_known_types() {
    return static_cast<uint32_t>(table().hash);
}

std::string_view module_of_type(std::string_view type) {
    const FileType* row = find_type(type);
    return row != nullptr ? std::string_view(row->module) : "core";
}

Kind kind_of_type(std::string_view type) {
    const FileType* row = find_type(type);
    return row != nullptr ? row->kind : Kind::other;
}

bool is_sliceable(std::string_view type) {
    const FileType* row = find_type(type);
    return row != nullptr && row->sliceable;
}

uint64_t wanted_slices(std::string_view type) {
    const FileType* row = find_type(type);
    return row != nullptr ? row->slices : 0;
}

std::string_view type_by_magic(std::string_view head, bool is_clean_text) {
    const std::string_view text = trim(head.substr(head.starts_with(utf8_mark) ? utf8_mark.size() : 0));
    for (const Magic& magic : table().magics) {
        if (magic.textual ? magic.matches(text) : !is_clean_text && magic.matches(head)) return magic.type;
    }
    return {};
}

}  // namespace windrow::extract
