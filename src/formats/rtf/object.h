#pragma once

#include <string>
#include <string_view>

namespace windrow::rtf {

struct Object {
    /// Empty if it has none.
    std::string name = {};
    std::string_view bytes = {};
    /// The path of a linked object, which has no bytes here.
    std::string link = {};
};

/// Takes the file out of an OLE 1.0 object. Throws DamageError.
Object unwrap_object(std::string_view bytes, unsigned code_page);

}  // namespace windrow::rtf
