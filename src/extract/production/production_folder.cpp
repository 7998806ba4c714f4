#include "extract/production/production_folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "extract/charset/load_table.h"
#include "model/fresh_signature.h"

namespace windrow::extract {
namespace {

bool is_for_load_files(std::string_view name) {
    return is_one_of_ignoring_case(heading_key(name),
                                   {"data", "dat", "opt", "load", "loadfile", "loadfiles"});
}

/// Any folder may be called "data", and must not open up all that lies beside it.
bool is_part_of_volume(std::string_view name) {
    const std::string key = heading_key(name);
    const std::string_view stem = std::string_view(key).substr(0, key.find_last_not_of("0123456789s") + 1);
    return is_for_load_files(name) ||
           is_one_of_ignoring_case(
               stem, {"native", "nativefile", "text", "textfile", "txt", "fulltext", "extractedtext", "ocr",
                      "ocrtext", "image", "imagefile", "img", "tif", "tiff", "pdf"});
}

uint64_t hash_folded(std::string_view name) {
    return hash64(analysis::fold_case(escape_stray_bytes(name)));
}

std::string_view stem_of(std::string_view path) {
    const std::string_view name = base_name(path);
    return name.substr(0, name.rfind('.'));
}

/// Without "." and with ".." only at the start.
std::vector<std::string_view> split_path(std::string_view path) {
    std::vector<std::string_view> parts;
    for (size_t start = 0, end = 0; start < path.size(); start = end + 1) {
        end = start;
        while (end < path.size() && path[end] != '/' && path[end] != '\\') ++end;
        const std::string_view part = path.substr(start, end - start);
        if (part == ".." && !parts.empty() && parts.back() != "..") {
            parts.pop_back();
        } else if (!part.empty() && part != ".") {
            parts.push_back(part);
        }
    }
    return parts;
}

/// A single backslash at the start is a usual way to write the volume's own folder.
bool is_absolute(std::string_view path) {
    return path.starts_with('/') || path.starts_with("\\\\") ||
           path.substr(0, path.find_first_of("/\\")).ends_with(':');
}

}  // namespace

bool is_page_list(std::string_view path) {
    return path.size() > 4 && equal_ignoring_case(path.substr(path.size() - 4), ".opt");
}

std::string volume_of(const std::string& load_file) {
    std::string folder = parent_folder(load_file);
    return is_for_load_files(base_name(folder)) ? parent_folder(folder) : folder;
}

ProductionFolder::ProductionFolder(std::string load_file)
    : load_file_(std::move(load_file)), folder_(parent_folder(load_file_)), volume_(volume_of(load_file_)) {}

std::optional<ProductionFolder::Found> ProductionFolder::find(std::string_view written) {
    const Parts parts = split_path(written);
    const bool is_relative = !parts.empty() && !is_absolute(written);
    const bool stays = is_relative && parts[0] != "..";
    const bool climbs_to_volume =
        is_relative && !stays && volume_ != folder_ && parts.size() > 2 && is_part_of_volume(parts[1]);
    problem_ = stays || climbs_to_volume ? "is missing" : "lies outside the production's folder";
    if (written.find('\0') != std::string_view::npos) return std::nullopt;

    std::optional<Found> found;
    if (stays) found = find_below(folder_, parts, 0);
    if (!found && volume_ != folder_ && (stays || climbs_to_volume))
        found = find_in_volume(parts, stays ? 0 : 1);
    // The path may start above the volume, on the machine that made it.
    for (size_t at = 0; !found && at + 1 < parts.size(); ++at) {
        if (equal_ignoring_case(parts[at], base_name(volume_))) found = find_in_volume(parts, at + 1);
    }
    // Or the volume's folder has been renamed.
    if (!found && stays && parts.size() > 2 && is_part_of_volume(parts[1]) &&
        !find_entry(volume_, parts[0], S_IFDIR))
        found = find_in_volume(parts, 1);
    return found;
}

std::optional<ProductionFolder::Found> ProductionFolder::find_in_volume(const Parts& parts, size_t first) {
    const bool is_allowed =
        volume_ == folder_ || (first + 1 < parts.size() && is_part_of_volume(parts[first]));
    return is_allowed && parts[first] != ".." ? find_below(volume_, parts, first) : std::nullopt;
}

std::optional<ProductionFolder::Found> ProductionFolder::find_below(const std::string& top,
                                                                    const Parts& parts, size_t first) {
    constexpr size_t most_folders = 20'000;
    if (folders_.size() > most_folders) folders_.clear();
    std::string folder = top;
    for (size_t at = first; at + 1 < parts.size(); ++at) {
        std::string written = join_path(folder, parts[at]);
        auto known = folders_.find(written);
        if (known == folders_.end()) {
            std::optional<Entry> entry = find_entry(folder, parts[at], S_IFDIR);
            if (!entry) return std::nullopt;
            known = folders_.emplace(std::move(written), std::move(entry->path)).first;
        }
        folder = known->second;
    }
    std::optional<Entry> file = find_entry(folder, parts.back(), S_IFREG);
    if (!file) return std::nullopt;
    const bool is_beside = top != folder_;
    std::string relative = (is_beside ? "../" : "") + file->path.substr(top == "/" ? 1 : top.size() + 1);
    return Found{std::move(file->path), std::move(relative), file->signature};
}

std::optional<ProductionFolder::Entry> ProductionFolder::find_entry(const std::string& folder,
                                                                    std::string_view name,
                                                                    uint32_t file_type) {
    std::string path = join_path(folder, name);
    std::optional<FileSignature> signature = fresh_signature(path);
    if (!signature && errno != ENOENT && errno != ENAMETOOLONG) problem_ = "cannot be examined";
    if (!signature) {
        const Listing& listing = listing_of(folder);
        const uint64_t hash = hash_folded(name);
        const std::span same(std::ranges::lower_bound(listing, hash, {}, &Listing::value_type::first),
                             std::ranges::upper_bound(listing, hash, {}, &Listing::value_type::first));
        if (same.size() > 1) problem_ = "fits several names that differ only in case";
        if (same.size() != 1) return std::nullopt;
        signature = fresh_signature(path = join_path(folder, same.front().second));
    }
    if (signature && signature->file_type == file_type) return Entry{std::move(path), *signature};
    if (signature && signature->file_type == S_IFLNK)
        problem_ = "is behind a link, and links are not followed";
    return std::nullopt;
}

const ProductionFolder::Listing& ProductionFolder::listing_of(const std::string& folder) {
    // The rows take turns at a few folders, which may be huge and must not be listed again and again.
    constexpr size_t least_listings = 16;
    constexpr size_t most_names = 200'000;
    if (const auto known = listings_.find(folder); known != listings_.end()) return known->second;
    if (listings_.size() > least_listings && names_listed_ > most_names) {
        listings_.clear();
        names_listed_ = 0;
    }
    Listing& listing = listings_[folder];
    try {
        for (std::string& name : list_folder(folder)) {
            if (is_utf8(name)) listing.emplace_back(hash_folded(name), std::move(name));
        }
    } catch (const SystemError&) {
        // Its files are reported one by one.
    }
    std::ranges::sort(listing);
    names_listed_ += listing.size() + 1;
    return listing;
}

std::vector<ProductionFolder::Found> ProductionFolder::find_page_lists() {
    std::vector<Found> lists;
    // Returns the folder's names.
    const auto add_from = [&](const std::string& folder) {
        std::vector<std::string> names;
        for (const auto& [hash, name] : listing_of(join_path(folder_, folder))) names.push_back(name);
        std::ranges::sort(names);
        for (const std::string& name : names) {
            const auto is_its_table = [&](const std::string& other) {
                return stem_of(other) == stem_of(name) && other != base_name(load_file_) &&
                       is_one_of_ignoring_case(other.substr(other.rfind('.') + 1), {"dat", "csv"});
            };
            const bool is_namesake = equal_ignoring_case(stem_of(name), stem_of(load_file_));
            if (!is_page_list(name) || (!is_namesake && std::ranges::any_of(names, is_its_table))) continue;
            if (std::optional<Found> list = find(join_path(folder, name))) lists.push_back(std::move(*list));
        }
        return names;
    };
    const auto is_folder = [&](const std::string& path) {
        return fresh_signature(join_path(folder_, path)).value_or(FileSignature()).file_type == S_IFDIR;
    };
    if (is_page_list(load_file_)) {
        if (std::optional<Found> own = find(base_name(load_file_))) lists.push_back(std::move(*own));
        return lists;
    }
    for (const std::string& name : add_from(".")) {
        const std::string key = heading_key(name);
        const bool may_hold_one = is_for_load_files(name) || key.starts_with("im") ||
                                  key.find("vol") != std::string::npos ||
                                  equal_ignoring_case(name, stem_of(load_file_));
        if (!may_hold_one || !is_folder(name)) continue;
        for (const std::string& inner : add_from(name)) {
            if (is_for_load_files(inner) && is_folder(join_path(name, inner)))
                add_from(join_path(name, inner));
        }
    }
    if (volume_ != folder_) {
        for (const auto& [hash, name] : Listing(listing_of(volume_))) {
            const bool may_hold_one = is_for_load_files(name) || heading_key(name).starts_with("im");
            if (may_hold_one && name != base_name(folder_) && is_folder("../" + name)) add_from("../" + name);
        }
    }
    const auto is_other = [&](const Found& list) {
        return !equal_ignoring_case(stem_of(list.path), stem_of(load_file_));
    };
    if (!std::ranges::all_of(lists, is_other)) std::erase_if(lists, is_other);
    return lists;
}

}  // namespace windrow::extract
