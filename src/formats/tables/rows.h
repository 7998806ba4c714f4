#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "formats/sdk/sheet_text.h"
#include "model/sink.h"

namespace windrow::formats {

/// Writes one table, as a sheet in a body value of its own. It writes nothing until it has a row.
class RowWriter {
  public:
    RowWriter(Sink& sink, std::optional<std::string> name) : sink_(sink), name_(std::move(name)) {}

    void cell(std::string_view utf8, Mark mark = Mark::none) {
        begin();
        sheet_.cell(row_, column_++, utf8, mark);
    }

    void end_row() {
        ++row_;
        column_ = 0;
    }

    void end() { sheet_.end(); }

  private:
    void begin() {
        if (std::exchange(has_begun_, true)) return;
        sink_.begin_value(Field::body);
        if (name_) sheet_.begin(*name_);
    }

    Sink& sink_;
    std::optional<std::string> name_;
    SheetText sheet_{[this](std::string_view text) { sink_.text(text); }};
    bool has_begun_ = false;
    uint64_t row_ = 0;
    uint64_t column_ = 0;
};

}  // namespace windrow::formats
