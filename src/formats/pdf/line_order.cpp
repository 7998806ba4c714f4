#include "formats/pdf/line_order.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace windrow::formats {
namespace {

// Distances between baselines, in font sizes.
constexpr float single_spacing = 1.6F;
constexpr float double_spacing = 2.6F;

/// The index of the nearest line that lies below this one, or lines.size().
size_t line_below(const std::vector<PrintedLine>& lines, size_t index) {
    // A wide table must not take quadratic time.
    constexpr size_t most_candidates = 64;
    const PrintedLine& line = lines[index];
    for (size_t at = index + 1; at < std::min(lines.size(), index + most_candidates); ++at) {
        const PrintedLine& other = lines[at];
        const float step = other.baseline - line.baseline;
        if (other.direction != line.direction || step > double_spacing * line.size) break;
        if (step > line.size / 2 && other.left < line.right && line.left < other.right) return at;
    }
    return lines.size();
}

/// Whether it is a full line of prose that ends within a sentence.
bool breaks_off(const PrintedLine& line) {
    constexpr size_t least_words = 5;
    constexpr float least_width = 12;
    const auto last = static_cast<UChar32>(line.glyphs.back().character);
    return line.words.size() >= least_words && line.right - line.left >= least_width * line.size &&
           (u_isalpha(last) != 0 || last == ',' || last == '-');
}

bool continues(const PrintedLine& below, const PrintedLine& line) {
    if (line.direction == Direction::slanted || std::abs(below.size - line.size) > line.size / 5)
        return false;
    const bool is_close = below.baseline - line.baseline <= single_spacing * line.size;
    // Some writers draw a page from the bottom up, and some draw two columns row by row.
    if (below.order < line.order) return is_close || below.order + 1 == line.order;
    return is_close && breaks_off(line) && u_islower(static_cast<UChar32>(below.glyphs[0].character)) != 0;
}

}  // namespace

std::vector<PrintedLine> in_reading_order(std::vector<PrintedLine> lines) {
    const size_t none = lines.size();
    std::vector<size_t> next(lines.size(), none);
    std::vector<bool> is_continuation(lines.size());
    std::vector<size_t> starts;
    for (size_t at = 0; at < lines.size(); ++at) {
        if (!is_continuation[at]) starts.push_back(at);
        const size_t below = line_below(lines, at);
        if (below == none || is_continuation[below] || !continues(lines[below], lines[at])) continue;
        next[at] = below;
        is_continuation[below] = true;
    }
    std::ranges::sort(starts, {}, [&](size_t at) {
        return std::pair(lines[at].direction == Direction::slanted, lines[at].order);
    });
    std::vector<PrintedLine> ordered;
    ordered.reserve(lines.size());
    for (const size_t start : starts) {
        for (size_t at = start; at != none; at = next[at]) ordered.push_back(std::move(lines[at]));
    }
    return ordered;
}

}  // namespace windrow::formats
