#include "formats/ocr/page_reader.h"

#include <array>
#include <cmath>
#include <map>

#include "formats/ocr/engine.h"
#include "formats/ocr/text_lines.h"
#include "formats/sdk/recognition.h"

namespace windrow::formats {
namespace {

Pixels turned(Pixels pixels, int quarters) {
    return quarters == 0 ? std::move(pixels) : own(pixRotateOrth(pixels.get(), quarters));
}

/// The line alone: dark, level, with a margin, and as high as the recogniser's input.
Pixels cut_out(Pix& page, const TextLine& line, bool is_flipped) {
    constexpr float height = 36;
    constexpr float longest = 30'000;
    // The recogniser was trained on tight lines, and reads dashes into a wider margin.
    const int down = (line.box.height() + 2) / 5 + 1;
    const int across = line.box.height() / 5;
    Rectangle wanted{line.box.left - across, line.box.top - down, line.box.right + across,
                     line.box.bottom + down};
    if (line.is_vertical) wanted = wanted.transposed();
    Pixels cut = own(pixCreate(wanted.width(), wanted.height(), 8));
    pixSetAllGray(cut.get(), line.paper);
    pixRasterop(cut.get(), 0, 0, wanted.width(), wanted.height(), PIX_SRC, &page, wanted.left, wanted.top);
    if (line.is_light) pixInvert(cut.get(), cut.get());
    cut = turned(std::move(cut), (line.is_vertical ? 1 : 0) + (is_flipped ? 2 : 0));
    const auto old_width = static_cast<float>(pixGetWidth(cut.get()));
    const float scale = height / static_cast<float>(pixGetHeight(cut.get()));
    cut = own(
        pixScaleGeneral(cut.get(), std::clamp(scale, height / old_width, longest / old_width), scale, 0, 0));
    int ink = 0;
    int lightest = 0;
    pixGetRangeValues(cut.get(), 1, 0, &ink, &lightest);
    const int paper = line.is_light ? 255 - line.paper : line.paper;
    if (ink < paper) pixGammaTRC(cut.get(), cut.get(), 1, ink, paper - (paper - ink) / 10);
    return cut;
}

bool has_a_word(const std::vector<TextLine>& lines) {
    return std::ranges::any_of(lines, [](const TextLine& line) { return line.letters >= 3; });
}

class PageReader {
  public:
    PageReader(Pixels page, const std::string& languages)
        : page_(std::move(page)), languages_(languages), lines_(find_text_lines(*page_)) {}

    std::string read() {
        if (!has_a_word(lines_)) return {};
        straighten();
        for (const bool is_vertical : {false, true})
            is_flipped_[is_vertical ? 1 : 0] = reads_better_flipped(is_vertical);

        RecognisedText all = is_plain_print() ? read_as_print() : RecognisedText();
        if (all.sure_size == 0 && !has_a_sure_word()) return {};
        for (const size_t index : order()) {
            const TextLine& line = lines_[index];
            if (line.is_light == lines_[0].is_light && is_covered(line, all.words)) continue;
            const RecognisedText& reading = reading_of(index, is_flipped(line));
            if (reading.likely_size == 0 && !line.is_clear) continue;
            if (!all.text.empty()) all.text += '\n';
            all.text += reading.text;
        }
        return all.text;
    }

  private:
    bool is_flipped(const TextLine& line) const { return is_flipped_[line.is_vertical ? 1 : 0]; }

    void straighten() {
        constexpr double least_skew = 0.012;
        const double skew = skew_of(lines_);
        const double width = pixGetWidth(page_.get());
        const double height = pixGetHeight(page_.get());
        // A long strip would grow many times over.
        const double growth = (width / height + height / width) * std::abs(skew);
        if (std::abs(skew) < least_skew || growth * width * height > most_recognised_pixels / 2.0) return;
        page_ = own(pixRotate(page_.get(), static_cast<float>(-skew), L_ROTATE_AREA_MAP,
                              lines_[0].is_light ? L_BRING_IN_BLACK : L_BRING_IN_WHITE,
                              pixGetWidth(page_.get()), pixGetHeight(page_.get())));
        lines_ = find_text_lines(*page_);
    }

    const RecognisedText& reading_of(size_t index, bool is_flipped) {
        const auto [entry, is_new] = readings_.try_emplace({index, is_flipped});
        if (is_new) entry->second = read_line(*cut_out(*page_, lines_[index], is_flipped), languages_);
        return entry->second;
    }

    /// Foliage and textures read as words, but never as sure ones.
    bool has_a_sure_word() {
        for (size_t index = 0; index < lines_.size(); ++index) {
            const TextLine& line = lines_[index];
            if (line.letters < 3) continue;
            const RecognisedText& reading = reading_of(index, is_flipped(line));
            if (reading.sure_size > 0 || (line.is_clear && reading.size > 0)) return true;
        }
        return false;
    }

    /// Tries the likeliest lines that run this way. Text that is the wrong way up has hardly a sure word.
    bool reads_better_flipped(bool is_vertical) {
        constexpr size_t most_tried = 4;
        constexpr size_t convincing = 10;
        std::vector<size_t> tried;
        size_t size = 0;
        size_t sure = 0;
        for (size_t index = 0; index < lines_.size() && tried.size() < most_tried; ++index) {
            if (lines_[index].is_vertical != is_vertical || lines_[index].letters < 3) continue;
            tried.push_back(index);
            size += reading_of(index, false).size;
            sure += reading_of(index, false).sure_size;
            if (sure >= convincing && sure * 2 > size) return false;
        }
        if (sure * 3 > size * 2) return false;
        std::ranges::stable_sort(tried, std::greater(),
                                 [&](size_t index) { return reading_of(index, false).sure_size; });
        size_t upright = 0;
        size_t flipped = 0;
        for (const size_t index : tried) {
            upright += reading_of(index, false).likely_size + reading_of(index, false).sure_size;
            flipped += reading_of(index, true).likely_size + reading_of(index, true).sure_size;
            if (std::max(upright, flipped) > 2 * std::min(upright, flipped) + convincing) break;
        }
        // Most lines across are upright, but a line down is as likely to run either way.
        return flipped > (is_vertical ? upright : 2 * upright + 2);
    }

    /// Tesseract is good at the columns of a page, but has one threshold for all of it.
    bool is_plain_print() const {
        constexpr int least_lines = 6;
        constexpr int same_paper = 32;
        int plain_lines = 0;
        int plain = 0;
        int all = 0;
        for (const TextLine& line : lines_) {
            all += line.letters;
            if (line.is_vertical != lines_[0].is_vertical || line.is_light != lines_[0].is_light ||
                std::abs(line.paper - lines_[0].paper) > same_paper || !line.is_evenly_lit)
                continue;
            ++plain_lines;
            plain += line.letters;
        }
        return plain_lines >= least_lines && plain * 5 >= all * 4;
    }

    /// The words' places are those of the page as it lies.
    RecognisedText read_as_print() const {
        constexpr int least_letter_height = 14;
        constexpr int longest_side = 32'000;
        const TextLine& model = lines_[0];
        const int width = pixGetWidth(page_.get());
        const int height = pixGetHeight(page_.get());
        const int scale = model.letter_height < least_letter_height &&
                                  4 * count_pixels(*page_) <= most_recognised_pixels &&
                                  2 * std::max(width, height) <= longest_side
                              ? 2
                              : 1;
        Pixels print = own(scale == 2 ? pixScaleGray2xLI(page_.get()) : pixClone(page_.get()));
        if (model.is_light) print = own(pixInvert(nullptr, print.get()));
        const int quarters = (model.is_vertical ? 1 : 0) + (is_flipped(model) ? 2 : 0);
        RecognisedText reading = read_layout(*turned(std::move(print), quarters), languages_);
        for (Rectangle& word : reading.words) {
            word = {word.left / scale, word.top / scale, word.right / scale, word.bottom / scale};
            if (model.is_vertical) word = {word.top, height - word.right, word.bottom, height - word.left};
            if (is_flipped(model))
                word = {width - word.right, height - word.bottom, width - word.left, height - word.top};
        }
        return reading;
    }

    static bool is_covered(const TextLine& line, const std::vector<Rectangle>& words) {
        int covered = 0;
        for (const Rectangle& word : words) {
            const Rectangle shared = (line.is_vertical ? word.transposed() : word) & line.box;
            if (shared.width() > 0 && shared.height() * 2 >= line.letter_height) covered += shared.width();
        }
        return covered * 5 >= line.box.width() * 3;
    }

    std::vector<size_t> order() const {
        std::vector<TextLine> upright = lines_;
        for (TextLine& line : upright) {
            Rectangle& box = line.box;
            if (line.is_vertical != is_flipped(line)) box = {-box.right, box.top, -box.left, box.bottom};
            if (is_flipped(line)) box = {box.left, -box.bottom, box.right, -box.top};
        }
        return reading_order(upright);
    }

    Pixels page_;
    const std::string& languages_;
    std::vector<TextLine> lines_;
    /// For lines across, and for lines down.
    std::array<bool, 2> is_flipped_{};
    std::map<std::pair<size_t, bool>, RecognisedText> readings_;
};

}  // namespace

std::string recognise(Pixels page, const std::string& languages) {
    std::string text = PageReader(own(pixClone(page.get())), languages).read();
    constexpr int least_side_of_scan = 600;
    if (!text.empty() || std::min(pixGetWidth(page.get()), pixGetHeight(page.get())) < least_side_of_scan)
        return text;
    // Letters of separate dots, or on a halftone, come together at a distance.
    return PageReader(own(pixScaleAreaMap(page.get(), 0.3F, 0.3F)), languages).read();
}

}  // namespace windrow::formats
