#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace windrow::formats {

/// What Windows' Packager wraps: a file, or only a link to one.
struct PackagedFile {
    static constexpr uint16_t link = 1;
    static constexpr uint16_t embedded = 3;

    /// These two are in the writer's code page.
    std::string_view label;
    std::string_view path;
    /// In UTF-16. Empty if it has none.
    std::string_view wide_label = {};
    uint16_t kind = 0;
    std::string_view bytes = {};
    bool is_cut_short = false;
};

/// Throws DamageError.
PackagedFile read_packaged_file(std::string_view bytes);

struct Ole1Object {
    /// Empty if it has none.
    std::string name = {};
    std::string_view bytes = {};
    /// The path of a linked object, which has no bytes here.
    std::string link = {};
};

/// Takes the file out of an OLE 1.0 object. Throws DamageError.
Ole1Object unwrap_ole1_object(std::string_view bytes, unsigned code_page);

}  // namespace windrow::formats
