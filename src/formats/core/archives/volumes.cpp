#include "formats/core/archives/volumes.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/error.h"
#include "model/parse_settings.h"
#include "model/split_set.h"

namespace windrow {
namespace {

/// Counts up by one the digits that end before `end`. False if there are none, or they are all nines.
bool count_up(std::string& path, size_t end) {
    for (; end > 0 && is_digit(path[end - 1]); --end) {
        if (path[end - 1]++ != '9') return true;
        path[end - 1] = '0';
    }
    return false;
}

/// Empty if there can be none.
std::string next_name(std::string path) {
    const size_t dot = path.rfind('.');
    if (dot == std::string::npos || path.size() - dot < 4 || path.find('/', dot) != std::string::npos)
        return {};
    const std::string extension = to_lower(path.substr(dot + 1));
    if (extension == "rar" || extension == "exe") {
        const bool is_capital = path[dot + 1] != extension[0];
        std::string stem = path.substr(0, dot);
        if (!to_lower(stem.substr(0, stem.find_last_not_of("0123456789") + 1)).ends_with(".part"))
            return stem + (is_capital ? ".R00" : ".r00");
        if (!count_up(stem, dot)) stem.insert(stem.find_last_not_of('0') + 1, "1");
        return stem + (is_capital ? ".RAR" : ".rar");
    }
    if (count_up(path, path.size())) return path;
    if (extension == "e99") return path.replace(dot + 2, 2, path[dot + 1] == 'E' ? "AA" : "aa");
    if (extension == "999" || extension == "z99") return path.insert(path.find_last_not_of('0') + 1, "1");
    // Letters count on: s00 follows r99, and EBA follows EAZ.
    for (size_t at = path.size() - 1; at > dot; --at) {
        if (is_digit(path[at])) continue;
        if (to_lower(path[at]++) != 'z') return path;
        path[at] -= 26;
    }
    return {};
}

}  // namespace

Trouble later_volume() {
    return {Status::unsupported, std::string(later_volume_reason)};
}

bool is_regular_file(const std::string& path) {
    struct stat status {};
    return ::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::vector<std::string> volumes_after(std::string_view path) {
    std::vector<std::string> paths;
    for (std::string next = next_name(std::string(path)); is_regular_file(next); next = next_name(next))
        paths.push_back(next);
    return paths;
}

std::vector<std::string> split_set(const Input& input, std::string_view first_extension) {
    if (!to_lower(input.source).ends_with(to_lower(first_extension))) return {};
    std::vector<std::string> paths = volumes_after(input.source);
    if (!paths.empty()) paths.emplace(paths.begin(), input.source);
    return paths;
}

LinkedVolumes::LinkedVolumes(const std::vector<std::string>& paths, const ParseSettings& settings)
    : folder_(settings.scratch) {
    for (const std::string& path : paths) {
        links_.push_back(folder_ / ("volume" + path.substr(path.rfind('.'))));
        if (::symlink(canonical_path(path).c_str(), links_.back().c_str()) != 0)
            throw SystemError("create", links_.back());
    }
}

}  // namespace windrow
