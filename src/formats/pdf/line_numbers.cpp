#include "formats/pdf/line_numbers.h"

#include <algorithm>
#include <map>

namespace windrow::formats {
namespace {

struct Number {
    PrintedLine* line;
    int value;
    PrintedWord word;
};
using Column = std::vector<Number>;

/// From the top down.
std::vector<Number> numbers_that_start(std::vector<PrintedLine>& lines) {
    constexpr size_t most_digits = 3;
    const auto is_digit = [](const Glyph& glyph) { return glyph.character >= '0' && glyph.character <= '9'; };
    std::vector<Number> numbers;
    for (PrintedLine& line : lines) {
        const PrintedWord& word = line.words.front();
        if (line.direction != Direction::right || word.glyphs.size() > most_digits ||
            !std::ranges::all_of(word.glyphs, is_digit) || (line.words.size() > 1 && !word.has_space_after))
            continue;
        int value = 0;
        for (const Glyph& digit : word.glyphs) value = 10 * value + static_cast<int>(digit.character - '0');
        numbers.push_back({&line, value, word});
    }
    std::ranges::stable_sort(numbers, {}, [](const Number& number) { return number.word.baseline(); });
    return numbers;
}

std::vector<Column> counting_columns(const std::vector<Number>& numbers) {
    // A large table of numbers must not take quadratic time.
    constexpr ptrdiff_t most_candidates = 64;
    std::vector<Column> columns;
    // For each value, the columns that have waited for it.
    std::map<int, std::vector<size_t>> waiting;
    for (const Number& number : numbers) {
        const std::vector<size_t>& candidates = waiting[number.value];
        const auto end = candidates.rbegin() + std::min(std::ssize(candidates), most_candidates);
        const auto above = std::find_if(candidates.rbegin(), end, [&](size_t column) {
            const Number& last = columns[column].back();
            return last.value + 1 == number.value && last.word.left() < number.word.right() &&
                   number.word.left() < last.word.right();
        });
        waiting[number.value + 1].push_back(above != end ? *above : columns.size());
        (above != end ? columns[*above] : columns.emplace_back()).push_back(number);
    }
    return columns;
}

bool numbers_lines(const Column& column, const std::vector<PrintedLine>& lines) {
    constexpr size_t least_numbers = 10;
    // In font sizes. Numbered paragraphs lie further apart than double-spaced lines.
    constexpr float widest_spacing = 3.5;
    if (column.size() < least_numbers || column.front().value == 0) return false;
    const float top = column.front().word.baseline();
    const PrintedWord& last = column.back().word;
    const float spacing = (last.baseline() - top) / static_cast<float>(column.size() - 1);
    if (spacing > widest_spacing * last.size()) return false;
    const size_t in_margin = std::ranges::count_if(lines, [&](const PrintedLine& line) {
        const float baseline = line.words.front().baseline();
        return line.direction == Direction::right && line.left < last.right() && baseline >= top &&
               baseline <= last.baseline();
    });
    // A firm's name may share the margin.
    return 4 * in_margin <= 5 * column.size();
}

/// As in a date or an address. A space is at most as wide as a digit.
bool belongs_to_next_word(const Number& number) {
    const std::vector<PrintedWord>& words = number.line->words;
    return words.size() > 1 && words[1].left() - number.word.right() < 1.1F * number.word.glyphs[0].width();
}

}  // namespace

std::string take_line_numbers(std::vector<PrintedLine>& lines) {
    std::string taken;
    std::vector<Column> columns = counting_columns(numbers_that_start(lines));
    std::erase_if(columns, [&](const Column& column) { return !numbers_lines(column, lines); });
    for (const Column& column : columns) {
        for (const Number& number : column) {
            if (belongs_to_next_word(number)) continue;
            if (!taken.empty()) taken += ' ';
            for (const Glyph& digit : number.word.glyphs) taken += static_cast<char>(digit.character);
            number.line->words.erase(number.line->words.begin());
        }
    }
    std::erase_if(lines, [](const PrintedLine& line) { return line.words.empty(); });
    return taken;
}

}  // namespace windrow::formats
