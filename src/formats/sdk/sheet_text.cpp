#include "formats/sdk/sheet_text.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/ascii.h"
#include "model/text_marks.h"

namespace windrow::formats {

void SheetText::begin(std::string_view name, bool is_hidden) {
    end();
    has_name_ = true;
    piece_ = marks::sheet;
    append_on_one_line(trim(name), is_hidden ? Mark::hidden : Mark::none);
    piece_ += marks::end;
    piece_ += '\n';
    write_(piece_);
}

void SheetText::cell(uint64_t row, uint64_t column, std::string_view utf8, Mark mark) {
    constexpr uint64_t tabs_per_cell = 64;
    utf8 = trim(utf8);
    if (utf8.empty()) return;
    piece_.clear();
    uint64_t gap = column;
    if (last_ && row == last_->row && column > last_->column) {
        gap -= last_->column;
    } else {
        if (last_) piece_ += '\n';
        if (row > (last_ ? last_->row + 1 : 0)) piece_ += "\t\n";
    }
    last_ = Place{row, column};
    spare_tabs_ += tabs_per_cell;
    gap = std::min(gap, spare_tabs_);
    spare_tabs_ -= gap;
    piece_.append(gap, '\t');
    append_on_one_line(utf8, mark);
    write_(piece_);
}

void SheetText::end() {
    if (std::exchange(last_, std::nullopt)) write_("\n");
    if (std::exchange(has_name_, false)) write_("\n");
}

void SheetText::append_on_one_line(std::string_view utf8, Mark mark) {
    const size_t start = piece_.size();
    piece_ += utf8;
    for (char& c : std::span(piece_).subspan(start)) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (mark != Mark::none) piece_.replace(start, utf8.size(), marked(piece_.substr(start), mark));
}

}  // namespace windrow::formats
