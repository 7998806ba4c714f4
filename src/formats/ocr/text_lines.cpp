#include "formats/ocr/text_lines.h"

#include <array>
#include <cmath>
#include <numeric>

namespace windrow::formats {
namespace {

/// Even steps between the darkest and the lightest grey, less those that would split the pixels as the one
/// before does.
std::vector<int> thresholds_for(Pix& grey) {
    constexpr int steps = 10;
    constexpr int smallest_step = 10;
    std::array<bool, 256> is_used{};
    for (int y = 0, width = pixGetWidth(&grey); y < pixGetHeight(&grey); ++y) {
        l_uint32* row = pixGetData(&grey) + ptrdiff_t{y} * pixGetWpl(&grey);
        for (int x = 0; x < width; ++x) is_used[GET_DATA_BYTE(row, x)] = true;
    }
    std::vector<int> greys;
    for (int value = 0; value < 256; ++value) {
        if (is_used[value]) greys.push_back(value);
    }
    const int step = std::max((greys.back() - greys.front()) / steps, smallest_step);
    std::vector<int> thresholds;
    for (int wanted = greys.front() + step; wanted <= greys.back() - step / 2; wanted += step) {
        const auto above = std::ranges::lower_bound(greys, wanted);
        const int threshold = (above[-1] + above[0] + 1) / 2;
        if (thresholds.empty() || threshold != thresholds.back()) thresholds.push_back(threshold);
    }
    return thresholds;
}

bool are_one_line(const TextLine& line, const TextLine& piece) {
    const auto [low, high] = std::minmax({line.box.height(), piece.box.height()});
    const Rectangle shared = line.box & piece.box;
    return line.is_vertical == piece.is_vertical && line.is_light == piece.is_light && high <= 2 * low &&
           shared.height() * 10 >= low * 7 && -shared.width() * 2 <= high * 3;
}

void absorb(TextLine& line, const TextLine& piece) {
    const int width = line.box.width();
    const Rectangle both = line.box | piece.box;
    // What a poorer threshold shows of the same letters must not make the line grow.
    if (both.width() - width < line.letter_height / 2) return;
    line.letters += piece.letters * std::min(both.width() - width, piece.box.width()) / piece.box.width();
    line.box = both;
}

/// The holes in a line's letters make chains too, as do the columns of a paragraph.
std::vector<TextLine> choose(std::vector<TextLine> pieces) {
    std::ranges::stable_sort(pieces, std::greater(), &TextLine::close_letters);
    std::vector<TextLine> lines;
    for (const TextLine& piece : pieces) {
        size_t joined = lines.size();
        int64_t covered = 0;
        for (size_t at = 0; at < lines.size(); ++at) {
            if (!are_one_line(lines[at], piece)) {
                if (lines[at].letter_height <= 3 * piece.letter_height)
                    covered += (lines[at].place() & piece.place()).area();
            } else if (joined == lines.size()) {
                joined = at;
            }
        }
        if (covered * 3 > piece.box.area()) continue;
        if (joined == lines.size()) {
            lines.push_back(piece);
            continue;
        }
        absorb(lines[joined], piece);
        for (size_t at = lines.size() - 1; at > joined; --at) {
            if (!are_one_line(lines[joined], lines[at])) continue;
            absorb(lines[joined], lines[at]);
            lines.erase(lines.begin() + static_cast<ptrdiff_t>(at));
        }
    }
    return lines;
}

bool goes_on_in(const TextLine& line, const TextLine& next) {
    constexpr int least_letters_of_prose = 15;
    const Rectangle shared = line.box & next.box;
    return line.letters >= least_letters_of_prose && line.is_vertical == next.is_vertical &&
           next.box.top > line.box.top && shared.width() > 0 && -shared.height() < line.box.height();
}

}  // namespace

std::vector<TextLine> find_text_lines(Pix& grey) {
    std::vector<TextLine> pieces;
    for (const int threshold : thresholds_for(grey)) find_chains(grey, threshold, pieces);
    return choose(std::move(pieces));
}

double skew_of(const std::vector<TextLine>& lines) {
    constexpr int least_letters = 10;
    std::vector<double> slopes;
    for (const TextLine& line : lines) {
        if (line.close_letters >= least_letters)
            slopes.push_back(line.is_vertical ? -line.slope : line.slope);
    }
    std::ranges::sort(slopes);
    return slopes.empty() ? 0 : std::atan(slopes[slopes.size() / 2]);
}

std::vector<size_t> reading_order(const std::vector<TextLine>& lines) {
    std::vector<size_t> waiting(lines.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    std::ranges::stable_sort(waiting, {},
                             [&](size_t at) { return std::pair(lines[at].is_vertical, lines[at].box.top); });
    for (auto row = waiting.begin(); row != waiting.end();) {
        const TextLine& first = lines[*row];
        const auto end = std::find_if(row + 1, waiting.end(), [&](size_t at) {
            return lines[at].is_vertical != first.is_vertical ||
                   2 * lines[at].box.top >= first.box.top + first.box.bottom;
        });
        std::stable_sort(row, end, [&](size_t a, size_t b) { return lines[a].box.left < lines[b].box.left; });
        row = end;
    }
    for (auto line = waiting.begin(); line != waiting.end(); ++line) {
        const auto next = std::find_if(line + 1, waiting.end(),
                                       [&](size_t at) { return goes_on_in(lines[*line], lines[at]); });
        if (next != waiting.end()) std::rotate(line + 1, next, next + 1);
    }
    return waiting;
}

}  // namespace windrow::formats
