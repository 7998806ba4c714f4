#include "extract/identify/reader_versions.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/checksum.h"
#include "base/parts.h"
#include "extract/identify/file_types.h"

namespace windrow::extract {
namespace {

constexpr std::string_view not_installed = "0";

uint32_t hash_build() {
    const std::initializer_list<std::pair<std::string_view, std::string_view>> parts = {
#include "versions.inc"
    };
    std::string text;
    for (const auto& [name, version] : parts) text += fmt::format("{} {}\n", name, version);
    return static_cast<uint32_t>(hash64(text));
}

std::string list_versions() {
    std::string text;
    for (const Reader& reader : all_readers()) {
        const bool is_installed = reader.is_built_in || has_part(reader.name);
        text += fmt::format("{}={} ", reader.name, is_installed ? reader.version : 0);
    }
    return text + fmt::format("types={:x} build={:x}", hash_known_types(), hash_build());
}

std::map<std::string_view, std::string_view> parse_versions(std::string_view text) {
    std::map<std::string_view, std::string_view> versions;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, text.find(' '));
        text.remove_prefix(std::min(word.size() + 1, text.size()));
        versions[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    return versions;
}

/// Whether the job's rules might have split an item of this type into records.
bool may_hold_records(std::string_view type, const RecordRules& rules) {
    return (rules.rows || rules.json || !rules.xml.empty()) &&
           (type.starts_with("text/") || type == types::json || type == types::json_lines ||
            type == types::xml);
}

}  // namespace

const std::string& reader_versions() {
    static const std::string versions = list_versions();
    return versions;
}

ReaderChanges::ReaderChanges(std::string_view stored, std::string_view current) {
    std::map<std::string_view, std::string_view> before = parse_versions(stored);
    for (const auto& [name, version] : parse_versions(current)) {
        // A new build may parse a little differently. That spoils a checkpoint, but not a finished file.
        if (name != "build" && version != not_installed && version != before[name]) changed_.emplace(name);
    }
    for (size_t known = 0; known != changed_.size();) {
        known = changed_.size();
        for (const Reader& reader : all_readers()) {
            if (std::ranges::any_of(reader.uses, [&](const std::string& used) { return has(used); }))
                changed_.insert(reader.name);
        }
    }
}

bool ReaderChanges::affect(const Item& item, const Schema& schema, bool has_thumbnails) const {
    const Status status = item.outcome.status;
    // No reader has seen these items.
    if (!item.digests.sha256 || status == Status::known) return false;
    const auto names_type = [&](const std::string& reader) { return type_fits(item.type, reader); };
    return has("identify") || has(module_of_type(item.type)) || std::ranges::any_of(changed_, names_type) ||
           (has("types") && status == Status::unsupported) ||
           (has("core") && (status == Status::unsupported || status == Status::corrupt)) ||
           (has("records") && may_hold_records(item.type, schema.records)) ||
           (has("password-filter") && !schema.text && schema.addresses) ||
           (has("thumbnails") && has_thumbnails && (item.kind == Kind::image || item.kind == Kind::document));
}

}  // namespace windrow::extract
