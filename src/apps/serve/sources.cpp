#include "apps/serve/sources.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "index/format/places.h"
#include "index/read/journal.h"

namespace windrow::apps {
namespace {

constexpr size_t most_listed = 500;

std::set<std::string> custodians_within(const Reader& reader, const std::string& path) {
    const index::Index& index = reader.index;
    std::set<std::string> custodians;
    const auto take = [&](const index::SourceHistory& history) {
        reader.check();
        if (const index::VersionState* version = history.current();
            version != nullptr && is_within(history.source, path))
            custodians.insert(std::apply(&index::CatalogReader::custodian, index.catalog(version->item())));
        return true;
    };
    index::for_each_source(index, take,
                           KeyRange::starting_with(analysis::make_key(
                               analysis::Space::source, index::recorded_path(index.places().moves, path))));
    custodians.erase("");
    return custodians;
}

/// Folders come first. A link is left out, as it may lead out of the sources.
void write_entries(JsonWriter& json, const std::string& folder) {
    std::vector<std::pair<bool, std::string>> entries;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        if (!entry.is_symlink(ignored))
            entries.emplace_back(!entry.is_directory(ignored), entry.path().filename());
    }
    std::ranges::sort(entries);
    json.key("total").number(entries.size()).key("entries").begin_array();
    for (const auto& [is_file, name] : std::span(entries).first(std::min(entries.size(), most_listed)))
        json.begin_object().key("name").string(name).key("is_folder").boolean(!is_file).end_object();
    json.end_array();
}

}  // namespace

Response get_sources(const Request& request, const JobRules& rules, Readers& readers) {
    const std::string path = resolve_source(request.text("path", "."), rules);
    JsonWriter json;
    write_entries(json.begin_object().key("path").string(path), path);
    json.key("custodians").begin_array();
    if (request.flag("custodians") && readers.has_index()) {
        for (const std::string& name :
             readers.read([&](const Reader& reader) { return custodians_within(reader, path); }))
            json.string(name);
    }
    return {json.end_array().end_object().take()};
}

}  // namespace windrow::apps
