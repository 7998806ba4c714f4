// windrow-known: what `windrow known` starts, as it needs SQLite.
//
//     windrow-known json|text SET HASHLIST...

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <vector>

#include "apps/known/hash_sources.h"
#include "base/error.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"

namespace windrow::apps {
namespace {

namespace fs = std::filesystem;

/// Empty for a pipe, which can be read only once.
std::string first_bytes(const std::string& path) {
    std::string bytes(fs::is_regular_file(path) ? 16 : 0, '\0');
    if (!bytes.empty()) bytes.resize(File::open_to_read(path).read_at(0, bytes));
    return bytes;
}

bool is_database(const std::string& path) {
    return first_bytes(path).starts_with("SQLite format 3");
}

uint64_t add_source(const std::string& path, KnownSetWriter& set, NsrlRelease& release) {
    const uint64_t before = set.added();
    const std::string start = first_bytes(path);
    std::optional<uint64_t> skipped = 0;
    if (fs::is_directory(path)) {
        add_index(path, set);
    } else if (start == extract::known::magic) {
        set.add(*extract::open_known_set(path));
    } else if (start.starts_with("PK\3\4") || start.starts_with("\x1F\x8B")) {
        throw Error(path + " is an archive or a workbook; unpack it, or save it as CSV");
    } else {
        skipped = add_hash_list(path, set, release);
    }
    if (skipped && set.added() == before) throw no_hashes_in(path);
    return skipped.value_or(0);
}

/// A delta updates the last database before it, or else the first after it.
uint64_t add_sources(std::span<const std::string> sources, const std::string& scratch, KnownSetWriter& set) {
    const auto first_database = std::ranges::find_if(sources, is_database);
    NsrlRelease release(first_database == sources.end() ? "" : *first_database, scratch);
    uint64_t skipped = 0;
    for (auto source = sources.begin(); source != sources.end(); ++source) {
        if (!is_database(*source)) {
            skipped += add_source(*source, set, release);
        } else if (source != first_database) {
            skipped += release.add_hashes(set);
            release = NsrlRelease(*source, scratch);
        }
    }
    skipped += release.add_hashes(set);
    if (set.added() == 0) throw no_hashes_in(sources.back());
    return skipped;
}

void make_set(bool as_json, const std::string& output, std::span<const std::string> sources) {
    for (const std::string& source : sources) {
        if (struct stat status{}; ::stat(source.c_str(), &status) != 0) throw SystemError("read", source);
    }
    if (path_exists(output) && first_bytes(output) != extract::known::magic &&
        !(fs::is_regular_file(output) && fs::is_empty(output)))
        throw Error(output + " exists and is not a set of known files; give -o another name");
    ::umask(0077);
    make_folders(fs::path(output).parent_path());

    KnownSetWriter set(output);
    const uint64_t skipped = add_sources(sources, parent_folder(output), set);
    const uint64_t hashes = set.finish();
    const uint64_t size = fs::file_size(output);
    if (as_json) {
        JsonWriter json;
        json.begin_object().key("set").string(output).key("hashes").number(hashes);
        json.key("read").number(set.added()).key("skipped").number(skipped).key("size").number(size);
        print_line(json.end_object().take());
    } else {
        print_line(fmt::format("Wrote {} distinct {} to {} ({})", format_count(hashes),
                               hashes == 1 ? "hash" : "hashes", printable_line(output), format_size(size)));
    }
    finish_output();
}

}  // namespace
}  // namespace windrow::apps

int main(int argument_count, char** arguments) {
    using namespace windrow;
    using namespace windrow::apps;
    try {
        const std::vector<std::string> words(arguments + 1, arguments + argument_count);
        if (words.size() < 3) throw UsageError("this program is for `windrow` to start");
        make_set(words[0] == "json", canonical_path(words[1]), std::span(words).subspan(2));
        return exit_done;
    } catch (const std::exception& error) {
        print_diagnostic(error.what());
        return exit_status_for(error);
    }
}
