#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pdf/mupdf.h"
#include "model/page_requests.h"

namespace windrow::formats {

/// The picture files that came with a page, by the URL that it uses for each, such as "cid:logo".
using Resources = std::map<std::string, std::string, std::less<>>;

/// Writes HTML that MuPDF can lay out, and that names no file or URL. All input is UTF-8.
class HtmlPages {
  public:
    enum class Tables : uint8_t { as_grids, as_lines };

    HtmlPages();

    /// In type of a fixed width, with its line ends.
    void add_text(std::string_view text);
    void add_headings(const std::vector<pages::Heading>& headings);
    /// Keeps all its text, also what its styles would hide, and its simpler formatting.
    void add_html(std::string_view html, const Resources& resources, Tables tables);

    const std::string& html() const { return html_; }
    /// How many ASCII letters and digits its pages must show.
    uint64_t letters() const { return letters_; }

  private:
    class Cleaner;

    void add_words(std::string_view text);

    std::string html_;
    uint64_t letters_ = 0;
};

/// The size of those pages, which leaves room for the stamps.
fz_rect html_page_box(Paper paper);

/// HTML for a few lines without margins, in bold type of this many points. `alignment` is as in CSS.
std::string label_html(std::string_view lines, int size, std::string_view alignment);

}  // namespace windrow::formats
