#include "pipeline/config/source_patterns.h"

#include <fnmatch.h>

#include <algorithm>

#include "analysis/words/folding.h"
#include "base/utf8.h"

namespace windrow::pipeline {
namespace {

const std::string& innermost(const Settings& settings, std::string_view path, std::string JobInput::*member,
                             const std::string& otherwise) {
    const std::string* found = &otherwise;
    const auto has_one = [&](std::string_view each) {
        const auto input = std::ranges::lower_bound(settings.inputs, each, std::less<>(), &JobInput::path);
        if (input != settings.inputs.end() && input->path == each && !((*input).*member).empty())
            found = &((*input).*member);
        return found != &otherwise;
    };
    if (!settings.inputs.empty() && !has_one(path)) any_place_above(path, has_one);
    return *found;
}

/// A pattern fits any run of the path's parts, so one that fits a folder fits all within it.
bool fits(std::string pattern, const std::string& path, bool is_folder) {
    std::ranges::replace(pattern, '\\', '/');
    while (pattern.starts_with("**/")) pattern.erase(0, 3);
    if (pattern.starts_with("./")) pattern.erase(0, 1);
    const bool is_anchored = pattern.starts_with('/');
    if (is_anchored) pattern.erase(0, 1);
    if (pattern.ends_with('/')) is_folder ? pattern.pop_back() : pattern.push_back('*');
    const size_t stars = pattern.find("/**/");
    if (stars != std::string::npos &&
        fits((is_anchored ? "/" : "") + std::string(pattern).erase(stars, 3), path, is_folder))
        return true;

    const int flags = FNM_LEADING_DIR | (pattern.find("**") == std::string::npos ? FNM_PATHNAME : 0);
    for (size_t at = 0; at != std::string::npos;
         at = is_anchored ? std::string::npos : path.find('/', at + 1)) {
        if (::fnmatch(pattern.c_str(), &path[at == 0 ? 0 : at + 1], flags) == 0) return true;
    }
    return false;
}

}  // namespace

const std::string& custodian_for(const Settings& settings, std::string_view path) {
    return innermost(settings, path, &JobInput::custodian, settings.custodian);
}

const std::string& timezone_for(const Settings& settings, std::string_view path) {
    return innermost(settings, path, &JobInput::timezone, settings.timezone);
}

bool is_excluded(const JobRequest& request, const std::string& path, bool is_folder) {
    const Settings& settings = request.settings;
    if (settings.include.empty() && settings.exclude.empty()) return false;
    std::string_view below = base_name(path);
    const bool is_within_input = any_place_above(path, [&](std::string_view folder) {
        if (!std::ranges::binary_search(request.inputs, folder)) return false;
        below = std::string_view(path).substr(folder.size() + (folder.ends_with('/') ? 0 : 1));
        return true;
    });
    if (is_folder && !is_within_input) return false;
    const std::string folded = analysis::fold_case(escape_stray_bytes(below));
    const auto is_fit = [&](const std::string& pattern) {
        return fits(analysis::fold_case(pattern), folded, is_folder) ||
               (pattern.starts_with('/') && is_within(path, pattern));
    };
    return std::ranges::any_of(settings.exclude, is_fit) ||
           (!is_folder && !settings.include.empty() && std::ranges::none_of(settings.include, is_fit));
}

}  // namespace windrow::pipeline
