#pragma once

#include <array>
#include <string>
#include <string_view>

#include "formats/pdf/font_use.h"
#include "formats/pdf/mupdf.h"

namespace windrow::formats {

/// A font, as one page uses it.
class Font {
  public:
    /// What a string draws with one or more of its bytes.
    struct Code {
        unsigned value = 0;
        /// 0 marks an unused place in the cache.
        uint8_t byte_count = 0;
        /// It stands for several characters, which characters_of gives.
        bool is_ligature = false;
        /// 0 if the font does not say what the code means.
        char32_t character = 0;
        /// In font sizes.
        float width = 0;
        /// The number of its glyph in the font's character collection, or -1.
        int cid = -1;
    };

    Font(pdf_document* document, pdf_font_desc* description);

    /// Takes the first code of a string that is not empty.
    const Code& take_code(std::string_view& bytes);
    std::u32string characters_of(const Code& code) const;
    /// For a vertical font, in thousandths of its size.
    pdf_vmtx vertical_metrics(const Code& code) const;

    bool is_vertical() const { return description_->wmode != 0; }
    /// MuPDF could not load the font, and has put another in its place.
    bool is_missing() const { return is_missing_; }
    /// The height of its letters, in font sizes. A Type 3 font may have any.
    float scale() const { return scale_; }
    fz_font* face() const { return description_->font; }

    FontUse use;

  private:
    Code look_up(unsigned value, int byte_count) const;

    mupdf::Owned<pdf_font_desc, pdf_drop_font> description_;
    bool has_only_single_bytes_;
    bool is_missing_ = false;
    float scale_ = 1;
    std::array<Code, 256> cache_;
};

}  // namespace windrow::formats
