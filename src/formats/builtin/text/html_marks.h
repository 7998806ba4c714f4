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

/// Finds the other ways to read each line or cell that is marked only in part, so that a marked passage
/// breaks no word or phrase of the text around it.
class OtherReadings {
  public:
    void add(std::string_view text, Mark mark);
    /// Each such line as it is shown, and then its marked passages if one of them touches a word.
    std::vector<std::string> take();

  private:
    void end_line();

    std::string shown_;
    std::string marked_;
    bool is_within_word_ = false;
    bool has_split_word_ = false;
    std::vector<std::string> readings_;
};

}  // namespace windrow::formats
