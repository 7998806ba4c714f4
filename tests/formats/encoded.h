#pragma once

#include "workshop.h"

namespace windrow {

/// Long enough to be taken for a file, and with all kinds of byte.
inline const std::string some_pdf = "%PDF-1.4\n" + random_bytes(600);

/// As coreutils writes it, in lines of `width` digits unless that is 0.
inline std::string base64_of(std::string_view bytes, int width = 0) {
    const Workshop shop;
    shop.write("in", bytes);
    shop.run("base64 -w " + std::to_string(width) + " in > out");
    return shop.read("out");
}

inline std::string replaced(std::string_view text, char old, std::string_view with) {
    std::string changed;
    for (const char& c : text) changed += c == old ? with : std::string_view(&c, 1);
    return changed;
}

}  // namespace windrow
