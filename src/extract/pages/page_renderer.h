#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "extract/walk/extract_settings.h"
#include "model/content.h"
#include "model/image_style.h"
#include "model/item.h"

namespace windrow::extract {

class PageParsers;

/// How an item falls into pages.
struct Layout {
    /// 0 if it cannot be drawn. The outcome then says why.
    uint64_t pages = 0;
    /// Trouble beside pages means that they may lack a part of the item, or show only its text.
    Outcome outcome;

    auto members() { return std::tie(pages, outcome.status, outcome.reason); }
};

/// What stands below the content of each page.
struct Stamps {
    /// Pages are counted from 0 in each document.
    std::function<std::string(uint64_t page)> number;
    std::string legend;
};

struct DrawnFile {
    /// A PDF comes in pieces, in order, and all have page 0. Any other file comes whole.
    uint64_t page = 0;
    /// "tif", "jpg" or "pdf".
    std::string_view extension;
    std::string_view bytes;
};

/// A page that was drawn in part, or that only says that it could not be drawn.
struct FailedPage {
    uint64_t page = 0;
    Outcome outcome;

    auto members() { return std::tie(page, outcome.status, outcome.reason); }
};

/// Gives an item's stored text to `take`, in pieces of UTF-8: its header lines, and then its body. It may be
/// called more than once.
using TextSource = std::function<void(const std::function<void(std::string_view)>& take)>;
using TakeFile = std::function<void(const DrawnFile&)>;

/// Makes the page images of a production, in parser processes of its own. Numbers run over pages, so there
/// are two steps, which may be on different ranks. The same input always gives the same bytes.
class PageRenderer {
  public:
    /// The settings must have the job's passwords and scratch.
    PageRenderer(const ExtractSettings& settings, ImageStyle style);
    PageRenderer(const PageRenderer&) = delete;
    PageRenderer& operator=(const PageRenderer&) = delete;
    ~PageRenderer();

    /// Unless there are no pages, writes a file at `path` for `draw`, and closes but does not sync it.
    /// `native` may be null. The text serves for what has no better form. A message's native shows the
    /// pictures in its body, so leave it out if one of those is withheld.
    Layout lay_out(const Item& item, const Content* native, const TextSource& text,
                   const std::vector<std::string>& attachment_names, const std::string& path);

    /// Gives exactly `pages` pages, in order. One that fails becomes a stamped page that says so.
    std::vector<FailedPage> draw(const std::string& path, uint64_t pages, const Stamps& stamps,
                                 const TakeFile& take);

    /// One page, counted from 0, as the bytes of its file. One that fails says so. Requires a format with a
    /// file for each page.
    std::string draw_one(const std::string& path, uint64_t page);

    /// One stamped page with these lines in its middle.
    void draw_slip_sheet(const std::vector<std::string>& lines, const Stamps& stamps, const TakeFile& take);

  private:
    ImageStyle style_;
    std::unique_ptr<PageParsers> parsers_;
};

/// Throws UsageError, naming what to install, if this build or machine cannot draw pages.
void require_page_renderer();

}  // namespace windrow::extract
