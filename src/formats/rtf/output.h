#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/builtin/text/html.h"
#include "formats/sdk/paragraph_text.h"
#include "model/sink.h"

namespace windrow::formats::rtf {

/// Keeps the running text in one value. Notes, headers and the like follow it, so that no phrase is broken.
class Output {
  public:
    explicit Output(Sink& sink) : sink_(sink) {}

    /// From now on the body is HTML.
    void start_html();
    bool is_html() const { return html_.has_value(); }

    void body(std::string_view utf8, RunState state = {});
    /// Text with the same `story` number runs on, unless other text has come between.
    void aside(uint64_t story, std::string_view utf8, RunState state = {});
    /// An aside of one line, which does not interrupt the story that it lies in.
    void line(std::string_view utf8, uint64_t story = 0, RunState state = {});
    /// A sign that parts two words, such as " / ", in the story if there is one and else in the body.
    void separator(std::optional<uint64_t> story, std::string_view sign, RunState state);
    /// In a table of the body, each line of a cell starts in that cell's column.
    void end_cell();
    void end_row();
    void property(Field field, std::string_view utf8);
    void finish();

  private:
    void end_paragraph();
    void end_aside_paragraph();
    void append_aside(std::string_view line);
    void end_line();
    void write_properties();
    void write_body();
    void write_asides();

    Sink& sink_;
    FoundFiles files_;
    std::optional<HtmlReader> html_;
    std::vector<std::pair<Field, std::string>> properties_;
    ParagraphText paragraph_;
    size_t column_ = 0;
    /// How many of the tabs before the column are written.
    size_t line_column_ = 0;
    std::string body_;
    bool body_begun_ = false;
    ParagraphText aside_paragraph_;
    std::string asides_;
    std::optional<uint64_t> last_story_;
};

}  // namespace windrow::formats::rtf
