#include "index/tags/tag_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/parsing.h"
#include "index/format/record_file.h"

namespace windrow::index {
namespace {

using Changes = std::vector<std::shared_ptr<const TagChange>>;

[[noreturn]] void fail(const std::string& path, std::string_view problem) {
    throw DamageError(
        fmt::format("{} {}, so the index's tags cannot be read; restore them from a backup", path, problem));
}

std::vector<std::string> list_heads_once(const Folder& index) {
    std::vector<std::string> heads;
    for (const std::string& entry : index.remote() != nullptr ? index.remote()->list(layout::tags)
                                                              : list_folder(index.path_of(layout::tags))) {
        std::string_view name = entry;
        if (take_prefix(name, layout::tag_head_prefix) && name.size() == make_tag_file_name(0, 0).size())
            heads.emplace_back(name);
    }
    return heads;
}

std::vector<std::string> list_heads(const Folder& index) {
    std::vector<std::string> heads = list_heads_once(index);
    if (!heads.empty() || (!index.has(layout::has_tags) && !index.has(layout::tags))) return heads;
    // A listing that runs beside a rename can miss both names, and this node may not see the folder yet.
    constexpr int attempts = 20;
    for (int attempt = 0; attempt < attempts && index.remote() == nullptr; ++attempt) {
        revalidate(index.path_of(layout::tags));
        if (heads = list_heads_once(index); !heads.empty()) return heads;
        std::this_thread::sleep_for(std::chrono::milliseconds(attempt));
    }
    fail(index.path_of(tag_head_path("*")), "is missing");
}

std::optional<TagFile> read_tag_file(const Folder& index, std::string_view name) {
    try {
        return read_record_file<TagFile>(FileKind::tags, index, tag_file_path(name));
    } catch (const SystemError& error) {
        // A writer may delete it between the look and the opening.
        if (!is_absence(error.code())) throw;
        return std::nullopt;
    }
}

/// Two copies of an index that were tagged apart, and then copied over each other, have a head each. To go by
/// the higher one would drop the other's work.
void require_one_history(const Folder& index, const std::vector<std::string>& heads, const Changes& changes) {
    for (const std::string& head : std::span(heads).first(heads.size() - 1)) {
        const auto count = number_in<uint64_t>(head);
        const std::optional<TagFile> file = read_tag_file(index, head);
        if (file && !file->changes.empty() &&
            (count == 0 || file->changes.back().id != changes.at(count - 1)->id)) {
            throw DamageError(
                fmt::format("{} and {} are of two copies of the index that were tagged apart; remove one",
                            index.path_of(tag_head_path(head)), tag_head_path(heads.back())));
        }
    }
}

}  // namespace

std::string tag_file_path(std::string_view name) {
    return fmt::format("{}/{}{}", layout::tags, name, layout::tag_file_suffix);
}

std::string tag_head_path(std::string_view name) {
    return fmt::format("{}/{}{}", layout::tags, layout::tag_head_prefix, name);
}

std::string make_tag_file_name(uint64_t changes, uint64_t random) {
    return fmt::format("{:010}-{:016x}", changes, random);
}

size_t TagChange::size() const {
    constexpr size_t overhead = 16;
    size_t bytes = 2 * overhead + user.size() + name.size();
    for (const TagEdit& edit : edits) bytes += overhead + edit.text.size() + edit.marks.size();
    return search ? bytes + overhead + search->title.size() + search->parameters.size() : bytes;
}

bool TagLog::catch_up(const Folder& index) {
    for (std::vector<std::string> heads = list_heads(index); heads != heads_;) {
        const std::optional<std::string> missing = read(index, heads);
        if (!missing) return true;
        // The next writer deletes the file that its own replaces, and has moved the head by then.
        const std::vector<std::string> tried = heads;
        const auto has_moved = [&] { return (heads = list_heads(index)) != tried; };
        const std::string path = index.path_of(tag_file_path(*missing));
        if (index.remote() != nullptr ? has_moved() : look_again_until(path, Patience::brief, has_moved))
            continue;
        if (!read(index, heads)) return true;
        fail(path, "is missing");
    }
    return false;
}

std::optional<std::string> TagLog::read(const Folder& index, const std::vector<std::string>& heads) {
    std::vector<TagFileRecord> files;
    Changes changes;
    if (const uint64_t count = heads.empty() ? 0 : number_in<uint64_t>(heads.back()); count > 0) {
        std::optional<TagFile> newest = read_tag_file(index, heads.back());
        if (!newest) return heads.back();
        files = std::move(newest->earlier);
        files.push_back({heads.back(), newest->changes.size()});

        size_t known = 0;
        for (; known < std::min(files.size(), files_.size()) && files[known] == files_[known]; ++known) {
            const auto first = changes_.begin() + std::ssize(changes);
            changes.insert(changes.end(), first, first + static_cast<ptrdiff_t>(files[known].changes));
        }
        for (const TagFileRecord& record : std::span(files).subspan(known)) {
            std::optional<TagFile> file =
                &record == &files.back() ? std::exchange(newest, {}) : read_tag_file(index, record.name);
            if (!file) return record.name;
            if (file->changes.size() != record.changes)
                fail(index.path_of(tag_file_path(record.name)), "is damaged");
            for (TagChange& change : file->changes) {
                const size_t at = changes.size();
                const bool is_known = at < changes_.size() && changes_[at]->id == change.id;
                changes.push_back(is_known ? changes_[at]
                                           : std::make_shared<const TagChange>(std::move(change)));
            }
        }
        if (changes.size() != count) fail(index.path_of(tag_file_path(heads.back())), "is damaged");
        require_one_history(index, heads, changes);
    }
    files_ = std::move(files);
    changes_ = std::move(changes);
    heads_ = heads;
    return std::nullopt;
}

}  // namespace windrow::index
