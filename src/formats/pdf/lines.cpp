#include "formats/pdf/lines.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "formats/pdf/accents.h"
#include "formats/pdf/vertical_text.h"

namespace windrow::formats {
namespace {

// Distances, in font sizes.
/// Glyphs that are drawn one after the other may be further apart than others, which may be in two columns.
constexpr float widest_gap_in_run = 1.5F;
constexpr float widest_gap_between_runs = 0.7F;
constexpr float longest_shadow = 0.3F;

/// A drop cap is larger beside its text, and a superscript is not so small.
bool have_like_sizes(float one, float other) {
    return std::max(one, other) <= 2.2F * std::min(one, other);
}

bool is_combining(char32_t character) {
    return character >= 0x300 && u_charType(static_cast<UChar32>(character)) == U_NON_SPACING_MARK;
}

bool is_near(const Glyph& glyph, const Glyph& last) {
    const float larger = std::max(glyph.size, last.size);
    const float smaller = std::min(glyph.size, last.size);
    return glyph.direction == last.direction && have_like_sizes(glyph.size, last.size) &&
           std::abs(glyph.baseline - last.baseline) <= std::min(0.6F * larger, 0.9F * smaller) &&
           glyph.left - last.right <= widest_gap_in_run * larger && last.left - glyph.right <= larger;
}

bool repeats(const Glyph& glyph, const Glyph& last) {
    return glyph.character == last.character && std::abs(glyph.left - last.left) < 0.45F * last.width() &&
           std::abs(glyph.baseline - last.baseline) < longest_shadow * last.size;
}

PrintedLine line_of(std::span<const Glyph> glyphs, size_t order) {
    const Glyph& largest = *std::ranges::max_element(glyphs, {}, &Glyph::size);
    return {.glyphs = {glyphs.begin(), glyphs.end()},
            .direction = largest.direction,
            .left = glyphs.front().left,
            .right = glyphs.back().right,
            .baseline = largest.baseline,
            .size = largest.size,
            .order = order};
}

/// A run is a piece of a line that is drawn in one go, from the left.
std::vector<PrintedLine> find_runs(const std::vector<Glyph>& glyphs) {
    std::vector<PrintedLine> runs;
    std::vector<Glyph> run;
    for (Glyph glyph : glyphs) {
        if (!run.empty()) {
            Glyph& last = run.back();
            const bool is_close = is_near(glyph, last);
            if (is_close && glyph.left < last.right - least_space * last.size / 2 &&
                (repeats(glyph, last) || join_accent(last, glyph)))
                continue;
            if (is_close && is_combining(glyph.character)) {
                glyph.left = std::max(glyph.left, last.left);
                glyph.right = std::max(glyph.right, last.right);
                glyph.baseline = last.baseline;
            } else if (is_close && is_combining(last.character) && glyph.left < last.left) {
                // In a line that runs from the right, a mark is drawn before its letter.
                last.left = last.right = glyph.left;
                last.baseline = glyph.baseline;
            } else if (!is_close || glyph.left < last.left) {
                runs.push_back(line_of(run, runs.size()));
                run.clear();
            }
        }
        run.push_back(glyph);
    }
    if (!run.empty()) runs.push_back(line_of(run, runs.size()));
    return runs;
}

/// Adds a run that starts within the line, if each of its glyphs is a second print of one there or fills a
/// gap.
bool absorb(PrintedLine& line, const PrintedLine& run) {
    std::vector<Glyph> added;
    for (const Glyph& glyph : run.glyphs) {
        const float reach = longest_shadow * glyph.size;
        auto near = std::ranges::lower_bound(line.glyphs, glyph.left - reach, {}, &Glyph::left);
        if (near != line.glyphs.begin()) --near;
        bool is_copy = false;
        bool collides = false;
        // Glyphs of no width may lie in one place in any number.
        const auto end = near + std::min<ptrdiff_t>(line.glyphs.end() - near, 16);
        for (; near != end && near->left <= glyph.right + reach; ++near) {
            const float overlap = std::min(near->right, glyph.right) - std::max(near->left, glyph.left);
            is_copy |=
                near->character == glyph.character &&
                std::abs(near->left - glyph.left) < (run.glyphs.size() > 1 ? reach : glyph.width() / 2);
            collides |= overlap >= std::min(near->width(), glyph.width()) / 2 &&
                        !is_combining(glyph.character) && !is_combining(near->character);
        }
        if (collides && !is_copy) return false;
        if (!is_copy) added.emplace_back(glyph).follows_space &= &glyph != run.glyphs.data();
    }
    const auto first_added = line.glyphs.insert(line.glyphs.end(), added.begin(), added.end());
    if (!added.empty()) {
        const auto from =
            std::ranges::upper_bound(line.glyphs.begin(), first_added, added[0].left, {}, &Glyph::left);
        std::ranges::inplace_merge(from, first_added, line.glyphs.end(), {}, &Glyph::left);
    }
    return true;
}

/// Takes a run that does not start to the left of the line.
bool join(PrintedLine& line, const PrintedLine& run) {
    if (!have_like_sizes(line.size, run.size) ||
        run.left - line.right > widest_gap_between_runs * std::min(line.size, run.size))
        return false;
    // A bullet or a line number may be drawn long before its line.
    const bool is_main_part =
        line.glyphs.size() <= 4 && std::ranges::none_of(line.glyphs, [](const Glyph& glyph) {
            return u_isalpha(static_cast<UChar32>(glyph.character)) != 0;
        });
    const Glyph& last = line.glyphs.back();
    if (run.left >= (last.left + last.right) / 2) {
        // A space that was drawn before the run lies elsewhere.
        line.glyphs.insert(line.glyphs.end(), run.glyphs.begin(), run.glyphs.end())->follows_space = false;
    } else if (!absorb(line, run)) {
        return false;
    }
    line.right = std::max(line.right, run.right);
    if (is_main_part) line.order = run.order;
    return true;
}

/// Takes runs that share a baseline.
void join_row(std::span<PrintedLine> row, std::vector<PrintedLine>& lines) {
    // Different texts may lie over each other.
    constexpr size_t most_layers = 4;
    std::ranges::sort(row, {}, [](const PrintedLine& run) { return std::tie(run.left, run.order); });
    const size_t first = lines.size();
    for (PrintedLine& run : row) {
        const auto open = std::span(lines).last(std::min(lines.size() - first, most_layers));
        if (std::none_of(open.rbegin(), open.rend(), [&](PrintedLine& line) { return join(line, run); }))
            lines.push_back(std::move(run));
    }
}

void find_words(PrintedLine& line) {
    const std::span<const Glyph> glyphs = line.glyphs;
    line.words.reserve(glyphs.size() / 4 + 1);
    size_t begin = 0;
    float right = glyphs[0].right;
    for (size_t at = 1; at < glyphs.size(); right = std::max(right, glyphs[at++].right)) {
        const Glyph& glyph = glyphs[at];
        const Glyph& last = glyphs[at - 1];
        const float size = std::max(glyph.size, last.size);
        const bool is_unspaced =
            is_chinese_or_japanese(glyph.character) && is_chinese_or_japanese(last.character);
        const bool is_apart =
            glyph.follows_space || glyph.left - right > (is_unspaced ? 3.0F : 1.0F) * least_space * size;
        if (is_apart || std::abs(glyph.size - last.size) > 0.04F * size ||
            std::abs(glyph.baseline - last.baseline) > 0.1F * size) {
            line.words.push_back({glyphs.subspan(begin, at - begin), is_apart});
            begin = at;
        }
    }
    line.words.push_back({glyphs.subspan(begin)});
}

}  // namespace

std::vector<PrintedLine> find_lines(std::vector<Glyph> glyphs) {
    turn_columns(glyphs);
    std::vector<PrintedLine> runs = find_runs(glyphs);
    std::ranges::sort(
        runs, {}, [](const PrintedLine& run) { return std::tie(run.direction, run.baseline, run.order); });
    std::vector<PrintedLine> lines;
    for (auto begin = runs.begin(); begin != runs.end();) {
        const auto end = std::find_if(begin + 1, runs.end(), [&](const PrintedLine& run) {
            return run.direction != begin->direction ||
                   run.baseline - begin->baseline > longest_shadow * std::min(run.size, begin->size);
        });
        join_row({begin, end}, lines);
        begin = end;
    }
    for (PrintedLine& line : lines) find_words(line);
    return lines;
}

}  // namespace windrow::formats
