#include "formats/ole/word_superseded.h"

#include <bitset>
#include <utility>

#include "extract/charset/charset.h"
#include "formats/sdk/marked_text.h"

namespace windrow::formats::ole {
namespace {

/// The high byte of a character, or one for all of Chinese and Japanese, and one for all of Korean.
unsigned script_of(unsigned unit) {
    const unsigned high = unit >> 8;
    return high >= 0x4E && high <= 0x9F ? 0x4E : high >= 0xAC && high <= 0xD7 ? 0xAC : high;
}

class GapReader {
  public:
    GapReader(const WordFile& file, const std::vector<Piece>& pieces, unsigned code_page)
        : document_(file.document), is_old_(file.is_old()), code_page_(code_page) {
        scripts_.set(0).set(script_of(u'…'));
        for (const Piece& piece : pieces) {
            for (uint64_t offset = piece.begin; piece.is_wide && offset + 2 <= piece.end; offset += 2)
                scripts_.set(script_of(unit_at(offset, true)));
        }
    }

    /// Nothing says what lies between two pieces. If it has no zero, it is text. Otherwise it holds
    /// formatting too, and text is what runs on from either piece in the document's scripts.
    void read(const Piece& before, const Piece& after) {
        constexpr uint64_t page_size = 512;
        Piece first = run_from(before.end, after.begin, before.is_wide);
        if (first.end == after.begin) return add(before, first, after);
        const uint64_t limit = std::exchange(first.end, first.begin);
        while (first.end < limit && is_likely(first.end, first.is_wide)) first.end += width(first);
        if (is_long_enough(first)) add(before, first, {});
        if (after.begin == after.end) return;
        // Pages of formatting have no zero at their end.
        const uint64_t floor = std::max(first.end, after.begin / page_size * page_size);
        Piece last{after.begin, after.begin, after.is_wide};
        while (last.begin >= floor + width(last) && is_likely(last.begin - width(last), last.is_wide))
            last.begin -= width(last);
        if (is_long_enough(last)) add({}, last, after);
    }

    std::string take() { return std::move(lines_); }

  private:
    static uint64_t width(const Piece& piece) { return piece.is_wide ? 2 : 1; }

    static bool is_long_enough(const Piece& piece) { return piece.end - piece.begin >= 4 * width(piece); }

    unsigned unit_at(uint64_t offset, bool is_wide) const {
        return is_wide ? at<uint16_t>(document_, offset) : at<uint8_t>(document_, offset);
    }

    bool is_likely(uint64_t offset, bool is_wide) const {
        const unsigned unit = unit_at(offset, is_wide);
        return unit != 0 && scripts_[script_of(unit)];
    }

    Piece run_in_width(uint64_t begin, uint64_t limit, bool is_wide) const {
        Piece run{begin, begin, is_wide};
        while (run.end + width(run) <= limit && unit_at(run.end, is_wide) != 0) run.end += width(run);
        return run;
    }

    /// Since Word 97 the width may change from one piece to the next.
    Piece run_from(uint64_t begin, uint64_t limit, bool was_wide) const {
        const Piece narrow = run_in_width(begin, limit, false);
        const Piece wide = run_in_width(begin, limit, true);
        if (is_old_) return was_wide ? wide : narrow;
        const std::string_view bytes = bytes_of(narrow);
        if (!was_wide) return bytes.size() == 1 && wide.end > begin + 2 ? wide : narrow;
        const auto is_plain = [](char c) { return c >= ' ' || c == '\r'; };
        const bool is_prose = std::ranges::count(bytes, ' ') > 1 && std::ranges::all_of(bytes, is_plain);
        return is_prose ? narrow : wide;
    }

    std::string_view bytes_of(const Piece& piece) const {
        return document_.substr(piece.begin, piece.end - piece.begin);
    }

    std::string text_of(const Piece& piece) const {
        std::string text = piece.is_wide ? from_utf16(bytes_of(piece))
                                         : extract::from_code_page(bytes_of(piece), code_page_);
        for (char& c : text) {
            if (static_cast<unsigned char>(c) < ' ') c = c == '\r' || c == '\a' ? '\n' : ' ';
        }
        return text;
    }

    void add(const Piece& before, const Piece& gone, const Piece& after) {
        const std::string text = text_of(gone);
        if (!has_word_character(text)) return;
        const std::string start = text_of(before);
        const std::string rest = text.ends_with('\n') ? "" : text_of(after);
        MarkedText paragraphs;
        paragraphs.add(std::string_view(start).substr(start.rfind('\n') + 1));
        paragraphs.add(text, Mark::deleted);
        paragraphs.add(std::string_view(rest).substr(0, rest.find('\n')));
        lines_.append(paragraphs.str()).append("\n");
    }

    std::string_view document_;
    bool is_old_;
    unsigned code_page_;
    std::bitset<256> scripts_;
    std::string lines_;
};

}  // namespace

std::string superseded_text(const WordFile& file, std::vector<Piece> pieces, unsigned code_page) {
    if (pieces.empty()) return {};
    std::ranges::sort(pieces, {}, &Piece::begin);
    const uint64_t start =
        std::min<uint64_t>(at<uint32_t>(file.header, WordFile::text_begin), pieces[0].begin);
    Piece before{start, start, pieces[0].is_wide};
    // An empty piece bounds the last gap.
    pieces.push_back({file.document.size(), file.document.size(), false});
    GapReader reader(file, pieces, code_page);
    for (const Piece& piece : pieces) {
        if (piece.begin > before.end) reader.read(before, piece);
        if (piece.end > before.end) before = piece;
    }
    return reader.take();
}

}  // namespace windrow::formats::ole
