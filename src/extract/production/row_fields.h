#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/charset/load_table.h"
#include "extract/production/columns.h"
#include "extract/production/findings.h"
#include "model/sink.h"

namespace windrow::extract {

/// The parts of a list with any of the separators, trimmed. None is empty.
std::vector<std::string_view> split_list(std::string_view list, std::string_view separators);

/// Turns the cells of one row after another into the values of items.
class RowFields {
  public:
    /// `date_style` is one of analysis/words/values.h, or empty. All must outlive this object.
    RowFields(const Columns& columns, std::string_view date_style, Findings& findings)
        : columns_(columns), date_style_(date_style), findings_(findings) {}

    /// The row must last until finish.
    void begin(const LoadRow& row);
    /// The first cell for the role that is not empty. It is then no longer kept under its heading.
    std::string_view take(Role role);
    /// Adds the fields, and then each cell that has not been taken, as a property and as words.
    void finish(std::vector<FieldValue>& values);

  private:
    void add_date(Role role, Field field, std::string_view zone, std::vector<FieldValue>& values);
    /// Empty for the job's own.
    std::string_view find_row_zone();

    const Columns& columns_;
    std::string_view date_style_;
    Findings& findings_;
    const LoadRow* row_ = nullptr;
    std::vector<char> is_taken_;
    std::map<std::string, std::optional<std::string>, std::less<>> zones_;
};

}  // namespace windrow::extract
