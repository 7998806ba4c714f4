#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// "7.000" and "7,000" are seven or seven thousand, and only a table's other numbers can tell which. A row is
// parsed without its table, and its bytes must not change, so the splitter declares the marks along with the
// row, in place of a charset.
namespace windrow::formats {

/// Counts the decimal marks in a table's columns.
class DecimalMarkCensus {
  public:
    explicit DecimalMarkCensus(char separator) : separator_(separator) {}

    /// `names` are the columns' names, which can change order where tables were joined.
    void add_row(const std::vector<std::string>& names, const std::vector<std::string>& cells);
    /// What to declare for a row under these names: a mark for each of its cells.
    std::string declaration(const std::vector<std::string>& names, size_t cells) const;

  private:
    struct Seen {
        bool point = false;
        bool comma = false;
    };

    char separator_;
    std::map<std::string, Seen> by_column_;
    Seen in_table_;
};

/// The style in which to read cell number `index` of a row with that declaration, from 0. It may be empty.
std::string_view declared_number_style(std::string_view declaration, size_t index);

}  // namespace windrow::formats
