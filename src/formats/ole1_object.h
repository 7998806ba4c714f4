#pragma once

#include <string>
#include <string_view>

namespace windrow {

struct Ole1Object {
    /// Empty if it has none.
    std::string name = {};
    std::string_view bytes = {};
    /// The path of a linked object, which has no bytes here.
    std::string link = {};
};

/// Takes the file out of an OLE 1.0 object. Throws DamageError.
Ole1Object unwrap_ole1_object(std::string_view bytes, unsigned code_page);

}  // namespace windrow
