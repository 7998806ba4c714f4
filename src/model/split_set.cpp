#include "model/split_set.h"

#include <sys/stat.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/retry.h"
#include "model/fault_note.h"
#include "model/fresh_signature.h"

namespace windrow::inline model {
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
    if (extension == "vmdk")
        return count_up(path, dot) ? path : path.insert(path.find_last_not_of('0', dot - 1) + 1, "1");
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

bool is_regular_file(const std::string& path) {
    const std::optional<FileSignature> signature = fresh_signature(path);
    // A volume that storage hides must not be taken for a missing one.
    if (!signature && is_storage_failure(errno))
        end_parser_for_fault(FaultNote::Kind::read, SystemError("examine", path).cause(), path);
    return signature && signature->file_type == S_IFREG;
}

std::vector<std::string> volumes_after(std::string_view path, const HasVolume& exists) {
    std::vector<std::string> paths;
    for (std::string next = next_name(std::string(path)); !next.empty() && exists(next);
         next = next_name(next))
        paths.push_back(next);
    return paths;
}

std::string_view prefix_of_set(std::string_view first) {
    constexpr std::string_view first_extent = "001.vmdk";
    constexpr std::string_view part = ".part";
    if (first.ends_with("-s001.vmdk")) return first.substr(0, first.size() - first_extent.size());
    const size_t dot = first.rfind('.');
    if (dot == std::string_view::npos) return {};
    const std::string extension = to_lower(first.substr(dot + 1));
    if (extension == "001" || extension == "z01" || extension == "e01") return first.substr(0, dot + 1);
    if (extension != "rar" && extension != "exe") return {};
    const std::string_view stem = first.substr(0, dot);
    const std::string_view unnumbered = stem.substr(0, stem.find_last_not_of("0123456789") + 1);
    if (!to_lower(unnumbered).ends_with(part)) return first.substr(0, dot + 1);
    const bool is_first = stem.ends_with('1') && stem.find_first_not_of('0', unnumbered.size()) == dot - 1;
    return is_first ? unnumbered : std::string_view();
}

std::vector<std::string> later_volumes(std::string_view first, const HasVolume& exists) {
    if (prefix_of_set(first).empty()) return {};
    std::vector<std::string> paths = volumes_after(first, exists);
    if (to_lower(first).ends_with(".z01")) {
        std::string last(first.substr(0, first.size() - 2));
        last += last.ends_with('Z') ? "IP" : "ip";
        if (exists(last)) paths.push_back(std::move(last));
    }
    return paths;
}

}  // namespace windrow::inline model
