#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/builtin/text/html.h"
#include "model/sink.h"

namespace windrow::formats::rtf {

/// Keeps the running text in one value. Notes, headers and the like follow it, so that no phrase is broken.
class Output {
  public:
    explicit Output(Sink& sink) : sink_(sink) {}

    /// From now on the body is HTML.
    void start_html();
    bool is_html() const { return html_.has_value(); }

    void body(std::string_view utf8);
    /// Text with the same `story` number runs on, unless other text has come between.
    void aside(uint64_t story, std::string_view utf8);
    void property(Field field, std::string_view utf8);
    void finish();

  private:
    void write_properties();
    void write_body();
    void write_asides();

    Sink& sink_;
    FoundFiles files_;
    std::optional<HtmlReader> html_;
    std::vector<std::pair<Field, std::string>> properties_;
    std::string body_;
    bool body_begun_ = false;
    std::string asides_;
    std::optional<uint64_t> last_story_;
};

}  // namespace windrow::formats::rtf
