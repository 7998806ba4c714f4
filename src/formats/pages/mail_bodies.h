#pragma once

#include <string>
#include <vector>

#include "formats/pages/html_pages.h"
#include "model/sink.h"

namespace windrow::formats {

struct Body {
    bool is_html = false;
    /// UTF-8.
    std::string text;
};

struct Bodies {
    /// In order, and the richest of each set of alternatives.
    std::vector<Body> parts;
    Resources pictures;
};

/// The body that an item's own reader finds.
std::string read_body_text(const Input& input);

/// What a mail program shows of a message or a saved web page. Attachments are no part of that.
Bodies find_bodies(const Input& message);

}  // namespace windrow::formats
