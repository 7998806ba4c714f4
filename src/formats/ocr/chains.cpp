#include "formats/ocr/chains.h"

#include <cmath>
#include <optional>

namespace windrow::formats {
namespace {

constexpr int lowest_letter = 4;
constexpr int least_contrast = 24;

/// The image, transposed for vertical lines and inverted for light ones, so that all lines look alike.
class View {
  public:
    View(Pix& grey, bool is_vertical, bool is_light)
        : is_vertical_(is_vertical),
          is_light_(is_light),
          data_(pixGetData(&grey)),
          words_per_row_(pixGetWpl(&grey)),
          bounds_(turn({0, 0, pixGetWidth(&grey), pixGetHeight(&grey)})) {}

    const Rectangle& bounds() const { return bounds_; }
    Rectangle turn(const Rectangle& box) const { return is_vertical_ ? box.transposed() : box; }
    int shade(int grey) const { return is_light_ ? 255 - grey : grey; }
    int at(int x, int y) const {
        y = std::clamp(y, 0, bounds_.bottom - 1);
        if (is_vertical_) std::swap(x, y);
        return shade(GET_DATA_BYTE(data_ + y * words_per_row_, x));
    }

  private:
    bool is_vertical_;
    bool is_light_;
    l_uint32* data_;
    ptrdiff_t words_per_row_;
    Rectangle bounds_;
};

using Chain = std::vector<Rectangle>;

bool could_be_letters(const Rectangle& box, int pixels, const Rectangle& bounds) {
    constexpr int widest = 40;
    constexpr int emptiest = 12;
    const bool is_bar = box.width() > 2 * box.height() && int64_t{pixels} * 4 > box.area() * 3;
    const bool is_ground = (box.left == 0 || box.right == bounds.right) &&
                           (box.top == 0 || box.bottom == bounds.bottom) && box.width() > box.height();
    return box.height() >= lowest_letter && box.width() <= widest * box.height() &&
           box.height() <= 20 * box.width() && int64_t{pixels} * emptiest >= box.area() && !is_bar &&
           !is_ground;
}

bool could_follow(const Rectangle& last, const Rectangle& next) {
    const auto [low, high] = std::minmax({last.height(), next.height()});
    const Rectangle shared = last & next;
    return high * 2 <= low * 5 && shared.height() * 5 >= low * 3 && -shared.width() * 2 <= high * 3 &&
           next.right > last.right;
}

/// One sweep from left to right, in which each row remembers the chain that last crossed it.
std::vector<Chain> link(std::vector<Rectangle> letters, int rows) {
    std::ranges::stable_sort(letters, {}, &Rectangle::left);
    std::vector<Chain> chains;
    std::vector<int> last_in_row(rows, -1);
    for (const Rectangle& letter : letters) {
        int best = -1;
        for (int y = letter.top, tried = -1; y < letter.bottom; tried = last_in_row[y++]) {
            const int chain = last_in_row[y];
            if (chain >= 0 && chain != tried && could_follow(chains[chain].back(), letter) &&
                (best < 0 || chains[chain].size() > chains[best].size()))
                best = chain;
        }
        if (best < 0) {
            best = static_cast<int>(chains.size());
            chains.emplace_back();
        }
        chains[best].push_back(letter);
        std::fill(last_in_row.begin() + letter.top, last_in_row.begin() + letter.bottom, best);
    }
    return chains;
}

struct Row {
    double mean = 0;
    double deviation = 0;
    int darkest = 255;
    int strokes = 0;
    /// The largest step from one pixel to the next.
    int steepest = 0;
};

Row measure_row(const View& view, const Rectangle& box, int y, int threshold) {
    Row row;
    double squares = 0;
    for (int x = box.left, before = view.at(std::max(x - 1, 0), y); x < box.right; ++x) {
        const int grey = view.at(x, y);
        row.mean += grey;
        squares += grey * grey;
        row.darkest = std::min(row.darkest, grey);
        row.steepest = std::max(row.steepest, std::abs(grey - before));
        if (grey < threshold && (before >= threshold || x == box.left)) ++row.strokes;
        before = grey;
    }
    row.mean /= box.width();
    row.deviation = std::sqrt(std::max(squares / box.width() - row.mean * row.mean, 0.0));
    return row;
}

/// The extremes of three rows through a letter.
Row measure_ink(const View& view, const Rectangle& letter, int threshold) {
    Row ink;
    for (int part = 1; part < 4; ++part) {
        const Row row = measure_row(view, letter, letter.top + letter.height() * part / 4, threshold);
        ink.darkest = std::min(ink.darkest, row.darkest);
        ink.strokes = std::max(ink.strokes, row.strokes);
        ink.steepest = std::max(ink.steepest, row.steepest);
    }
    return ink;
}

/// The row just above or just below a letter, as the other may hold a rule or another line.
Row measure_ground(const View& view, const Rectangle& letter, int threshold) {
    const int margin = 1 + letter.height() / 10;
    const Row above = measure_row(view, letter, letter.top - 1 - margin, threshold);
    const Row below = measure_row(view, letter, letter.bottom + margin, threshold);
    return above.mean > below.mean ? above : below;
}

bool are_level(const Rectangle& a, const Rectangle& b) {
    return std::min(std::abs(a.top - b.top), std::abs(a.bottom - b.bottom)) * 10 <=
           std::max(a.height(), b.height()) + 3;
}

/// Texture makes chains too, but of soft blots at odd heights. The less even the ground, the more level
/// letters it takes to pass.
std::optional<TextLine> judge(const Chain& chain, const View& view, int threshold) {
    const auto count = static_cast<double>(chain.size());
    TextLine line{.box = chain.front()};
    std::vector<double> grounds;
    double ink = 0;
    double roughness = 0;
    double steepness = 0;
    double height = 0;
    int level_letters = 0;
    for (size_t at = 0; at < chain.size(); ++at) {
        const Rectangle& letter = chain[at];
        const Row ground = measure_ground(view, letter, threshold);
        const Row inside = measure_ink(view, letter, threshold);
        grounds.push_back(ground.mean);
        roughness += ground.deviation / count;
        ink += inside.darkest / count;
        steepness += inside.steepest / count;
        height += letter.height() / count;
        const int touching =
            std::max(std::min(inside.strokes * 2 / 3, letter.width() * 5 / (4 * letter.height())), 1);
        line.letters += touching;
        line.close_letters += touching / 2;
        if (at > 0 && (letter.left - line.box.right) * 2 <= std::max(letter.height(), 4))
            ++line.close_letters;
        if (at == 0 || are_level(letter, chain[at - 1])) level_letters += touching;
        line.box = line.box | letter;
    }
    std::ranges::sort(grounds);
    const double paper = grounds[grounds.size() / 2];
    for (const double ground : grounds) roughness += std::abs(ground - paper) / count / 2;
    const double contrast = paper - ink;
    const bool is_well_split = threshold > ink + contrast / 5 && threshold < paper - contrast / 5;
    const bool is_sharp = steepness * height >= 2.5 * contrast;
    if (contrast < least_contrast || !is_well_split || !is_sharp || line.close_letters * 4 < line.letters ||
        level_letters < std::min(1.8 + 40 * roughness / contrast, 12.0))
        return std::nullopt;
    line.paper = view.shade(static_cast<int>(paper));
    line.letter_height = static_cast<int>(height);
    line.is_evenly_lit = paper - grounds[grounds.size() / 8] < contrast / 6;
    line.is_clear = chain.size() >= 4 && level_letters * 4 >= line.letters * 3 && roughness < contrast / 30;
    return line;
}

/// By least squares, through the middles of the letters.
double slope_of(const Chain& chain) {
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    for (const Rectangle& letter : chain) {
        const double across = letter.left + letter.right;
        const double down = letter.top + letter.bottom;
        x += across;
        y += down;
        xx += across * across;
        xy += across * down;
    }
    const auto count = static_cast<double>(chain.size());
    return count * xx > x * x ? (count * xy - x * y) / (count * xx - x * x) : 0;
}

}  // namespace

void find_chains(Pix& grey, int threshold, std::vector<TextLine>& lines) {
    const std::vector<Blob> blobs = find_blobs(grey, threshold);
    for (const bool is_vertical : {false, true}) {
        for (const bool is_light : {false, true}) {
            const View view(grey, is_vertical, is_light);
            std::vector<Rectangle> letters;
            for (const Blob& blob : blobs) {
                const Rectangle box = view.turn(blob.box);
                if (blob.is_light == is_light && could_be_letters(box, blob.pixels, view.bounds()))
                    letters.push_back(box);
            }
            for (const Chain& chain : link(std::move(letters), view.bounds().height())) {
                if (chain.size() == 1 && chain[0].width() <= chain[0].height()) continue;
                std::optional<TextLine> line = judge(chain, view, is_light ? 256 - threshold : threshold);
                if (!line) continue;
                line->is_vertical = is_vertical;
                line->is_light = is_light;
                line->slope = slope_of(chain);
                lines.push_back(*line);
            }
        }
    }
}

}  // namespace windrow::formats
