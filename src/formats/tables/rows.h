#pragma once

#include <string>
#include <string_view>

#include "model/sink.h"

namespace windrow::formats {

/// Writes one table as one body value, with a line for each row and tabs between the cells.
class RowWriter {
  public:
    explicit RowWriter(Sink& sink) : sink_(sink) { sink.begin_value(Field::body); }

    void cell(std::string_view utf8) {
        for (const char c : utf8) row_ += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
        row_ += '\t';
    }

    void end_row() {
        row_.erase(row_.find_last_not_of('\t') + 1);
        sink_.text(row_ += '\n');
        row_.clear();
    }

  private:
    Sink& sink_;
    std::string row_;
};

}  // namespace windrow::formats
