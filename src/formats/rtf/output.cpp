#include "formats/rtf/output.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"

namespace windrow::formats::rtf {
namespace {

constexpr size_t body_buffer_size = size_t{64} << 10;
constexpr size_t aside_buffer_size = size_t{16} << 20;
/// More properties than this are not a real document's, and go among the asides.
constexpr size_t most_properties = 16;

}  // namespace

void Output::start_html() {
    if (html_) return;
    end_paragraph();
    write_body();
    html_.emplace(sink_, files_, "utf-8", HtmlReader::Role::part);
}

void Output::body(std::string_view utf8, RunState state) {
    last_story_.reset();
    if (html_) return html_->feed(utf8);
    if (utf8 != "\n") paragraph_.add(utf8, state);
    if (utf8 != "\n" && !paragraph_.is_overlong()) return;
    end_paragraph();
    if (utf8 == "\n") end_line();
}

void Output::end_cell() {
    // Word allows 63. The bound keeps a few control words from making many tabs.
    constexpr size_t most_columns = 128;
    if (html_ || column_ == most_columns) return body("\t");
    last_story_.reset();
    end_paragraph();
    ++column_;
}

void Output::end_row() {
    body("\n");
    column_ = 0;
}

void Output::end_paragraph() {
    bool is_first = true;
    paragraph_.take_versions([&](std::string_view text) {
        if (text.empty()) return;
        if (!std::exchange(is_first, false)) end_line();
        body_.append(column_ - std::exchange(line_column_, column_), '\t');
        body_ += text;
    });
    if (body_.size() >= body_buffer_size) write_body();
}

void Output::end_line() {
    body_ += '\n';
    line_column_ = 0;
}

void Output::aside(uint64_t story, std::string_view utf8, RunState state) {
    if (std::exchange(last_story_, story) != story) end_aside_paragraph();
    aside_paragraph_.add(utf8, state);
    if (utf8 == "\n" || aside_paragraph_.is_overlong()) end_aside_paragraph();
}

void Output::line(std::string_view utf8, uint64_t story, RunState state) {
    if (last_story_ != story) end_aside_paragraph();
    append_aside(marked(utf8, state.mark()));
}

void Output::separator(std::optional<uint64_t> story, std::string_view sign, RunState state) {
    if (story) aside(*story, {});
    if (story || !html_) (story ? aside_paragraph_ : paragraph_).add_separator(sign, state);
}

void Output::end_aside_paragraph() {
    aside_paragraph_.take_versions([&](std::string_view text) { append_aside(text); });
}

void Output::append_aside(std::string_view line) {
    if (!trim(line).empty()) asides_.append(trim(line)) += '\n';
    if (asides_.size() < aside_buffer_size) return;
    write_asides();
    if (html_) sink_.begin_value(Field::body);
}

void Output::property(Field field, std::string_view utf8) {
    const std::pair<Field, std::string> property(field, trim(utf8));
    if (std::find(properties_.begin(), properties_.end(), property) != properties_.end()) return;
    if (properties_.size() < most_properties) return properties_.push_back(property);
    line(property.second);
}

void Output::finish() {
    end_paragraph();
    end_aside_paragraph();
    if (html_) html_->finish();
    write_asides();
    write_properties();
    files_.give(sink_);
}

void Output::write_properties() {
    for (const auto& [field, text] : std::exchange(properties_, {})) sink_.value(field, text);
}

void Output::write_body() {
    if (body_.empty()) return;
    if (!std::exchange(body_begun_, true)) {
        write_properties();
        sink_.begin_value(Field::body);
    }
    sink_.text(body_);
    body_.clear();
}

void Output::write_asides() {
    write_body();
    sink_.value(Field::body, trim(asides_));
    asides_.clear();
    body_begun_ = false;
}

}  // namespace windrow::formats::rtf
