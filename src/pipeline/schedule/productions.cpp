#include "pipeline/schedule/productions.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "analysis/words/terms.h"
#include "base/checksum.h"
#include "base/stop.h"
#include "extract/production/opened_file.h"
#include "extract/production/production.h"
#include "model/fresh_signature.h"

namespace windrow::pipeline {
namespace {

template <class Take>
void for_each_path(const ProducedFiles& files, Take take) {
    if (!files.native.empty()) take(files.native);
    if (!files.text.empty()) take(files.text);
    for (const ProducedPage& page : files.pages) take(page.file);
}

}  // namespace

ProductionFiles::ProductionFiles(const std::vector<std::string>& load_files, const Schema& schema,
                                 std::string scratch)
    : schema_(schema), scratch_(std::move(scratch)) {
    for (const std::string& path : load_files) volumes_.push_back({path, extract::volume_of(path)});
}

bool ProductionFiles::holds(const std::string& path) {
    if (volumes_.empty()) return false;
    // An OPT file stands for itself only if no other load file takes its pages.
    const bool is_load_file = std::ranges::count(volumes_, path, &Volume::load_file) > 0;
    if (is_load_file && !extract::is_page_list(path)) return false;
    for (Volume& volume : volumes_) {
        if (path == volume.load_file || !is_within(path, volume.folder)) continue;
        if (!volume.hashes) volume.hashes = hash_files(volume.load_file);
        if (std::ranges::binary_search(*volume.hashes, hash64(path))) return true;
    }
    return false;
}

std::vector<uint64_t> ProductionFiles::hash_files(const std::string& load_file) const {
    std::vector<uint64_t> hashes;
    try {
        extract::OpenedFile file;
        const Content content =
            file.open(load_file, fresh_signature(load_file).value_or(FileSignature()).size);
        extract::Production production(load_file, content,
                                       {.schema = schema_, .scratch = scratch_, .poll = throw_if_stopped});
        production.for_each_row([&](const extract::ProducedRow& row) {
            for_each_path(row.document.files, [&](const std::string& path) {
                if (const auto found = production.folder().find(path)) hashes.push_back(hash64(found->path));
            });
        });
        for (const std::string& path : production.page_lists().used_lists()) hashes.push_back(hash64(path));
    } catch (const Trouble&) {
        // Without its rows, its files are loose ones. Its own item says what is wrong.
        return {};
    }
    std::ranges::sort(hashes);
    return hashes;
}

bool is_named_as_load_file(const Settings& settings, const std::string& path) {
    return std::ranges::binary_search(settings.load_files, path);
}

void note_if_load_file(const Settings& settings, const index::SourceHistory& history,
                       SourceVersion& version) {
    if (!history.versions.empty() && (history.current() != nullptr || history.versions.front().can_go_on()))
        version.load_file = history.versions.front().version.load_file;
    if (version.load_file.empty() && !is_named_as_load_file(settings, history.source)) return;
    if (!settings.date_order.empty()) version.load_file = settings.date_order;
    if (version.load_file.empty()) version.load_file = "open";
    version.found_at = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::vector<std::string> all_load_files(const JobRequest& request, const index::Index& index) {
    if (request.kind != JobKind::index) return {};
    std::set<std::string> paths(request.settings.load_files.begin(), request.settings.load_files.end());
    if (index.schema().fulltext) {
        for (const RowRef row : index.rows_with_term(
                 analysis::exact_term(built_in_info(Field::type), extract::types::load_file)))
            paths.insert(index.item(row).source);
    }
    return {paths.begin(), paths.end()};
}

std::vector<std::string> indexed_load_files(const JobRequest& request, const index::Index& index) {
    std::vector<std::string> paths;
    if (request.kind != JobKind::index) return paths;
    for (const std::string& path : request.settings.load_files) {
        const index::SourceHistory history = index::read_history(index, path);
        const index::VersionState* current = history.current();
        if (current != nullptr && !current->version.load_file.empty() && !current->has(Status::unreadable))
            paths.push_back(path);
    }
    return paths;
}

bool has_production_changed(const index::Index& index, const std::string& load_file,
                            const index::VersionState& current) {
    extract::ProductionFolder folder(load_file);
    const auto is_newer = [&](const extract::ProductionFolder::Found& file) {
        return file.signature.changed > current.version.found_at;
    };
    bool has_changed = std::ranges::any_of(folder.find_page_lists(), is_newer);
    for (const index::JournalRows& rows : current.rows) {
        for (RowRef at = rows.first; !has_changed && at.row < rows.first.row + rows.count(); ++at.row) {
            throw_if_stopped();
            if (index.is_removed(at) || index.is_text_chunk(at)) continue;
            const Item item = index.item(at);
            if (!is_produced(item)) continue;
            const ProducedFiles files = ProducedFiles::of(item);
            for (const std::string& path : files.missing) has_changed |= folder.find(path).has_value();
            for_each_path(files, [&](const std::string& path) {
                if (const auto found = folder.find(path)) has_changed |= is_newer(*found);
            });
        }
    }
    return has_changed;
}

}  // namespace windrow::pipeline
