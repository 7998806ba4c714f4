#pragma once

#include <optional>
#include <string>
#include <string_view>

// The two ways in which Access wraps a file in a cell. Each gives nothing if the bytes are not so wrapped.
namespace windrow::formats {

struct AttachedFile {
    /// Empty if it has none.
    std::string name;
    std::string bytes;
};

std::optional<AttachedFile> unwrap_ole_cell(std::string_view bytes);
std::optional<AttachedFile> unwrap_attachment_cell(std::string_view bytes);

}  // namespace windrow::formats
