#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "identify/file_types.h"
#include "identify/identify.h"
#include "text/charset.h"

namespace windrow {

/// For a binary value in a database or a property list: its text, or nothing if it deserves to be a child.
/// Small values of no known type are hashes and programs' own structures; their readable runs are kept.
inline std::optional<std::string> text_of_blob(std::string_view bytes) {
    constexpr size_t smallest_file = 4096;
    constexpr size_t shortest_run = 6;
    const std::string_view type = identify(Content(bytes));
    if (type == types::text) return to_utf8(bytes);
    if (type != types::unknown || bytes.size() >= smallest_file) return std::nullopt;
    std::string runs;
    while (!bytes.empty()) {
        const size_t size =
            std::find_if(bytes.begin(), bytes.end(), [](char c) { return c < ' ' || c > '~'; }) -
            bytes.begin();
        if (size >= shortest_run) runs.append(runs.empty() ? "" : " ").append(bytes.substr(0, size));
        bytes.remove_prefix(std::min(size + 1, bytes.size()));
    }
    return runs;
}

}  // namespace windrow
