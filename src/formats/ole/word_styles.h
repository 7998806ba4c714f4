#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/ole/word_file.h"
#include "formats/ole/word_marks.h"
#include "formats/sdk/style_sheet.h"

namespace windrow::formats::ole {

/// A document's styles, lists and fonts. Each reading keeps what came before any damage.
class WordStyles {
  public:
    void read_styles(const WordFile& file);
    void read_lists(const WordFile& file);
    /// Before Word 97 the charset went with each font.
    void read_old_fonts(const WordFile& file);

    bool is_hidden(const Marks& run) const;
    /// None unless the run's font has a charset of its own.
    std::optional<unsigned> code_page(const Marks& run) const;

    /// That of the paragraph or its style.
    std::string_view old_label(const ParagraphMarks& paragraph) const;

    void use(const ParagraphMarks& paragraph);
    /// The words in the automatic numbering of the paragraphs in use.
    auto labels() const { return sheet_.labels(); }

  private:
    struct Style {
        uint16_t base = UINT16_MAX;
        Marks marks;
    };

    /// The style or its nearest base that fits; else null.
    template <class Fits>
    const Marks* nearest(uint16_t number, Fits fits) const;

    std::vector<Style> styles_;
    std::vector<unsigned> font_code_pages_;
    /// Its names are the numbers of the styles and lists.
    StyleSheet sheet_;
};

}  // namespace windrow::formats::ole
