#pragma once

#include <string>
#include <vector>

#include "formats/builtin/text/html_tokenizer.h"
#include "formats/sdk/marked_text.h"

namespace windrow::formats {

/// Follows a page's tags, to tell whether its text is deleted, or hidden by an element's own attributes.
class HtmlMarks {
  public:
    void take(const HtmlTag& tag, bool is_block);
    Mark current() const { return open_.empty() ? Mark::none : open_.back().mark; }

  private:
    struct Element {
        std::string name;
        Mark mark;
    };

    void end(std::string_view name, bool is_block);
    void end_implied_by(std::string_view name, bool is_block);

    /// The outermost marked element, and those that are open within it.
    std::vector<Element> open_;
};

}  // namespace windrow::formats
