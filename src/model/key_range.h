#pragma once

#include <string>
#include <string_view>

namespace windrow::inline model {

/// Keys from `first` up to but not including `end`.
struct KeyRange {
    /// Above every key: none starts with 0xFF.
    static constexpr std::string_view top = "\xFF";

    std::string first;
    std::string end = std::string(top);

    static KeyRange exactly(std::string_view key) { return {std::string(key), std::string(key) + '\0'}; }
    static KeyRange starting_with(std::string_view prefix);
};

inline KeyRange KeyRange::starting_with(std::string_view prefix) {
    std::string end(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
    if (end.empty()) return {std::string(prefix)};
    ++end.back();
    return {std::string(prefix), end};
}

}  // namespace windrow::inline model
