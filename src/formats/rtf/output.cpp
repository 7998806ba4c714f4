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
    write_body();
    html_.emplace(sink_, files_, "utf-8", HtmlReader::Role::part);
}

void Output::body(std::string_view utf8) {
    last_story_.reset();
    if (html_) return html_->feed(utf8);
    body_ += utf8;
    if (body_.size() >= body_buffer_size) write_body();
}

void Output::aside(uint64_t story, std::string_view utf8) {
    if (std::exchange(last_story_, story) != story && !asides_.ends_with('\n') && !asides_.empty())
        asides_ += '\n';
    asides_ += utf8;
    if (asides_.size() < aside_buffer_size) return;
    write_asides();
    if (html_) sink_.begin_value(Field::body);
}

void Output::property(Field field, std::string_view utf8) {
    const std::pair<Field, std::string> property(field, trim(utf8));
    if (std::find(properties_.begin(), properties_.end(), property) != properties_.end()) return;
    if (properties_.size() < most_properties) return properties_.push_back(property);
    aside(0, property.second + '\n');
}

void Output::finish() {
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
