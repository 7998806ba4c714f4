#include "formats/packages/workbook.h"

namespace windrow::formats {

void Workbook::add_string(std::string_view text) {
    constexpr size_t most_bytes = size_t{1} << 30;
    if (strings_.size() + string_ends_.size() * sizeof(uint32_t) + text.size() > most_bytes)
        throw Trouble(Status::limit, "its shared strings are over 1 GB");
    strings_ += text;
    string_ends_.push_back(strings_.size());
    string_is_used_.push_back(false);
}

void Workbook::add_style(uint32_t format_id) {
    const auto custom = formats_.find(format_id);
    styles_.push_back(custom != formats_.end() ? custom->second : NumberStyle::built_in(format_id));
}

std::string_view Workbook::shared_string(size_t index) const {
    const size_t begin = index == 0 ? 0 : string_ends_[index - 1];
    return std::string_view(strings_).substr(begin, string_ends_[index] - begin);
}

void Workbook::write_shared_string(size_t index) {
    if (index >= string_ends_.size())
        return prose_.note_loss({Status::corrupt, "a cell refers to a shared string that is missing"});
    string_is_used_[index] = true;
    write_text(shared_string(index));
}

std::string Workbook::number_text(double value, size_t style) const {
    return is_plain(style) ? format_number(value) : format_number(value, styles_[style], counts_from_1904);
}

bool Workbook::is_plain(size_t style) const {
    return style >= styles_.size() ||
           (styles_[style].form == NumberStyle::Form::plain && !styles_[style].code);
}

void Workbook::write_unused_strings() {
    for (size_t index = 0; index < string_ends_.size(); ++index) {
        if (!string_is_used_[index]) prose_.line(shared_string(index));
    }
}

}  // namespace windrow::formats
