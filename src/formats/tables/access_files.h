#pragma once

#include <optional>
#include <string>
#include <string_view>

// The two ways in which Access wraps a file in a cell. Each gives nothing if the bytes are not so wrapped.
namespace windrow {

struct StoredFile {
    /// Empty if it has none.
    std::string name;
    std::string bytes;
};

std::optional<StoredFile> unwrap_ole_cell(std::string_view bytes);
std::optional<StoredFile> unwrap_attachment_cell(std::string_view bytes);

}  // namespace windrow
