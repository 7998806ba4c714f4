#include "formats/pdf/line_numbers.h"

#include <algorithm>

#include "base/ascii.h"

namespace windrow::formats {
namespace {

struct Number {
    PrintedLine* line;
    int value;
    Box box;
};
using Column = std::vector<Number>;

/// From the top down.
std::vector<Number> numbers_that_start(std::vector<PrintedLine>& lines) {
    constexpr size_t most_digits = 3;
    std::vector<Number> numbers;
    for (PrintedLine& line : lines) {
        const TextWord* word = line.first_word;
        if (word == nullptr || word->getRotation() != 0) continue;
        const std::string start = line.text.substr(0, line.text.find(' '));
        if (start.size() <= most_digits && std::ssize(start) == word->getLength() &&
            std::ranges::all_of(start, is_digit))
            numbers.push_back({&line, std::stoi(start), box_of(*word)});
    }
    std::ranges::stable_sort(numbers, {}, [](const Number& number) { return number.box.top; });
    return numbers;
}

std::vector<Column> counting_columns(const std::vector<Number>& numbers) {
    std::vector<Column> columns;
    for (const Number& number : numbers) {
        const auto above = std::find_if(columns.rbegin(), columns.rend(), [&](const Column& column) {
            const Number& last = column.back();
            return last.value + 1 == number.value && last.box.left < number.box.right &&
                   number.box.left < last.box.right;
        });
        (above != columns.rend() ? *above : columns.emplace_back()).push_back(number);
    }
    return columns;
}

bool numbers_lines(const Column& column, const std::vector<PrintedLine>& lines) {
    constexpr size_t least_numbers = 10;
    // In font sizes. Numbered paragraphs lie further apart than double-spaced lines.
    constexpr double widest_spacing = 3.5;
    if (column.size() < least_numbers || column.front().value == 0) return false;
    const double top = column.front().box.top;
    const Box& last = column.back().box;
    const double spacing = (last.top - top) / static_cast<double>(column.size() - 1);
    if (spacing > widest_spacing * column.back().line->first_word->getFontSize()) return false;
    const size_t in_margin = std::ranges::count_if(lines, [&](const PrintedLine& line) {
        if (line.first_word == nullptr || line.first_word->getRotation() != 0) return false;
        const Box box = box_of(*line.first_word);
        return box.left < last.right && box.top >= top && box.top <= last.top;
    });
    // A firm's name may share the margin.
    return 4 * in_margin <= 5 * column.size();
}

/// As in a date or an address. A space is at most as wide as a digit.
bool belongs_to_next_word(const Number& number) {
    const TextWord& word = *number.line->first_word;
    const double digit_width = (number.box.right - number.box.left) / word.getLength();
    return word.getNext() != nullptr && box_of(*word.getNext()).left - number.box.right < 1.1 * digit_width;
}

}  // namespace

void move_line_numbers_to_end(std::vector<PrintedLine>& lines) {
    std::string moved;
    std::vector<Column> columns = counting_columns(numbers_that_start(lines));
    std::erase_if(columns, [&](const Column& column) { return !numbers_lines(column, lines); });
    for (const Column& column : columns) {
        for (const Number& number : column) {
            if (belongs_to_next_word(number)) continue;
            PrintedLine& line = *number.line;
            const size_t digits = line.first_word->getLength();
            moved.append(moved.empty() ? "" : " ").append(line.text, 0, digits);
            line.text.erase(0, digits + 1);
            line.first_word = line.first_word->getNext();
            if (line.text.empty()) line.ending.clear();
        }
    }
    if (!moved.empty()) lines.push_back({moved, nullptr, "\n"});
}

}  // namespace windrow::formats
