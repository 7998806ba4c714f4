#include "search/syntax/path_pattern.h"

#include <algorithm>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/extension.h"
#include "search/match/vocabulary.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view any_folders = "**";

/// Calls `take` with each name in a folded path, and with whether it is that of an item that holds the rest.
template <class Take>
void for_each_name(std::string_view path, Take take) {
    for (size_t start = 0, end = 0; start < path.size(); start = end + 1) {
        end = std::min(path.find('/', start), path.size());
        std::string_view name = path.substr(start, end - start);
        const bool is_item = name.ends_with('!');
        // A folder's own name may end so too. A pattern loses the mark in the same way.
        while (name.ends_with('!')) name.remove_suffix(1);
        if (!name.empty() && name != ".") take(name, is_item);
    }
}

}  // namespace

bool is_path_field(std::string_view name) {
    return name == "path" || name == "folder" || name == "ext";
}

void fold_path(std::string& path) {
    analysis::fold_case_in_place(path);
    std::ranges::replace(path, '\\', '/');
}

PathPattern::PathPattern(std::string_view value) {
    std::string text = escape_stray_bytes(trim(value));
    fold_path(text);
    is_anchored_ = text.starts_with('/') || text.starts_with("./") || text.starts_with("s3://");
    is_shallow_ = text.ends_with("/.");
    whole_ = is_anchored_ ? "/" : "*/";
    if (!is_anchored_) names_.emplace_back(any_folders);
    for_each_name(text, [&](std::string_view name, bool) {
        names_.emplace_back(name);
        // As ** may stand for no folder at all, it cannot have a slash on both sides.
        whole_ += name == any_folders ? "*" : std::string(name) + '/';
        for (size_t start = 0, end = 0; start < name.size(); start = end + 1) {
            end = std::min(name.find_first_of("*?", start), name.size());
            if (end - start > literal_.size()) literal_ = name.substr(start, end - start);
        }
    });
    whole_ += '*';
}

bool PathPattern::fits_path(std::string_view path) const {
    if (path.find(literal_) == npos) return false;
    if (is_shallow_) return fits_folder(path.substr(0, path.rfind('/') + 1));
    plain_ = '/';
    for_each_name(path, [&](std::string_view name, bool) { (plain_ += name) += '/'; });
    return fits_wildcard(plain_, whole_);
}

bool PathPattern::fits_folder(std::string_view folder) const {
    if (folder.find(literal_) == npos) return false;
    pieces_.clear();
    // What lies in a file of the folder counts as lying in the folder, as its attachments do.
    bool holds_its_file = false;
    for_each_name(folder, [&](std::string_view name, bool is_item) {
        holds_its_file = holds_its_file || (is_shallow_ && is_item && fits_names(pieces_, false));
        pieces_.push_back(name);
    });
    return holds_its_file || fits_names(pieces_, !is_shallow_);
}

bool PathPattern::fits_names(std::span<const std::string_view> names, bool is_open) const {
    size_t next = 0;
    // On a mismatch, only the last ** need take one more folder.
    size_t after_stars = npos;
    size_t stars_end = 0;
    for (size_t at = 0; at < names.size();) {
        if (next == names_.size() && is_open) return true;
        if (next < names_.size() && names_[next] == any_folders) {
            after_stars = ++next;
            stars_end = at;
        } else if (next < names_.size() && fits_wildcard(names[at], names_[next])) {
            ++at;
            ++next;
        } else if (after_stars != npos) {
            at = ++stars_end;
            next = after_stars;
        } else {
            return false;
        }
    }
    return std::ranges::all_of(std::span(names_).subspan(next),
                               [](const std::string& name) { return name == any_folders; });
}

ExtensionPattern::ExtensionPattern(std::string_view value)
    : text_(analysis::fold_case(escape_stray_bytes(trim(value)))) {
    if (text_ == "none") {
        text_.clear();
    } else if (const size_t dot = text_.find('.');
               dot + 1 < text_.size() && text_.find_first_not_of('*') == dot) {
        text_.erase(0, dot + 1);
    }
    parts_ = 1 + std::ranges::count(text_, '.');
}

bool ExtensionPattern::fits(std::string_view name) const {
    if (text_.empty() || text_ == "*") return extension_of(name).empty() == text_.empty();
    size_t dot = name.size();
    for (size_t part = 0; part < parts_; ++part) {
        if ((dot = name.substr(0, dot).rfind('.')) == npos) return false;
    }
    return fits_wildcard(analysis::fold_case(name.substr(dot + 1)), text_);
}

}  // namespace windrow::search
