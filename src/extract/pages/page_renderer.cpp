#include "extract/pages/page_renderer.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/ascii.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/utf8.h"
#include "extract/pages/layout_file.h"
#include "extract/pages/page_parsers.h"
#include "extract/pages/searchable_pdf.h"

namespace windrow::extract {
namespace {

/// Each request opens the document anew, and adds to the time that one page may hang.
constexpr size_t most_pages_in_request = 200;

/// Stored text does not say where its words stood, so these lines are spread over the upper part of the page.
void add_unplaced_text(std::string_view text, pages::DrawnPage& page) {
    constexpr size_t longest_line = 120;
    std::vector<std::string> lines;
    while (!(text = trim(text)).empty()) {
        size_t size = std::min(text.find('\n'), text.size());
        if (size > longest_line) size = std::min(text.find_first_of(" \t\n", longest_line), size);
        lines.emplace_back(trim(text.substr(0, size)));
        text.remove_prefix(size);
    }
    constexpr int margin = pages::dots_per_inch / 2;
    constexpr int largest_type = pages::dots_per_inch / 6;
    const int room = page.height * 4 / 5 - margin;
    const int step = std::clamp(room / std::max(static_cast<int>(lines.size()), 1), 1, largest_type);
    std::vector<pages::PlacedWord> words;
    for (std::string& line : lines) {
        const int y = margin + static_cast<int>(words.size() * step % room);
        const auto width =
            static_cast<int>(std::min<size_t>(line.size() * std::max(step / 2, 2), page.width - 2 * margin));
        words.push_back({std::move(line), margin, y, margin + width, y, step});
    }
    page.words.insert(page.words.begin(), words.begin(), words.end());
}

/// Gives the pages of one document, in order.
class Printer {
  public:
    Printer(PageParsers& parsers, const ImageStyle& style, const Stamps& stamps, const TakeFile& take)
        : parsers_(parsers), style_(style), stamps_(stamps), take_(take) {
        if (style.format == ImageFormat::pdf)
            pdf_.emplace([&take](std::string_view bytes) { take({0, "pdf", bytes}); });
    }

    /// Each of so many pages gets an equal share of the text, which must outlive this.
    void share_text(std::string_view text, uint64_t pages) {
        text_ = text;
        pages_ = pages;
    }

    void print(const Content& file, const pages::Section& section) {
        const uint64_t first = page_;
        bool had_second_try = false;
        while (page_ < first + section.places.size()) {
            const uint64_t start = page_;
            const std::span<const uint64_t> places = std::span(section.places).subspan(start - first);
            const ParseResult result =
                ask(section.form, places.first(std::min(places.size(), most_pages_in_request)), file,
                    {section.offset, section.offset + section.size});
            if (result.outcome.status == Status::unreadable)
                throw Error("cannot read a document's layout: " + result.outcome.reason);
            // A page is given up only when it has had a request's whole time to itself.
            if (page_ > start || (result.was_killed && !std::exchange(had_second_try, true))) continue;
            failed_.push_back({page_, result.outcome});
            print_notice("This page could not be drawn.");
        }
    }

    void print_notice(std::string_view lines) {
        const uint64_t start = page_;
        const std::array<uint64_t, 1> places{};
        ParseResult result = ask(pages::Form::notice, places, Content(lines), {});
        if (page_ == start && result.was_killed)
            result = ask(pages::Form::notice, places, Content(lines), {});
        if (page_ == start) throw Error("cannot draw a slip sheet: " + result.outcome.reason);
    }

    std::vector<FailedPage> finish() {
        if (pdf_) pdf_->finish();
        return std::move(failed_);
    }

  private:
    ParseResult ask(pages::Form form, std::span<const uint64_t> places, const Content& content, Slice slice) {
        pages::DrawingRequest request{form, style_, stamps_.legend};
        for (const uint64_t place : places)
            request.pages.push_back({place, stamps_.number(page_ + request.pages.size())});
        const uint64_t end = page_ + places.size();
        Answers answers([&](std::string_view bytes) {
            if (page_ < end) give(unpack<pages::DrawnPage>(bytes));
        });
        return parsers_.ask(pages::drawing_type, pack(request), content, answers, slice);
    }

    void give(pages::DrawnPage page) {
        if (page.is_damaged) failed_.push_back({page_, {Status::partial, "a part of the page is damaged"}});
        if (pdf_) {
            add_unplaced_text(take_share(), page);
            pdf_->add(page);
        } else {
            take_({page_, page.is_jpeg ? "jpg" : "tif", page.image});
        }
        ++page_;
    }

    std::string_view take_share() {
        if (text_.empty()) return {};
        const size_t size = text_.size() / (pages_ - page_);
        // It ends at the line end that is nearest to that size.
        const size_t before = text_.rfind('\n', size);
        const size_t after = std::min(text_.find('\n', size), text_.size());
        const bool is_before_nearer =
            before != std::string_view::npos && before > 0 && size - before < after - size;
        const std::string_view share = text_.substr(0, is_before_nearer ? before : after);
        text_.remove_prefix(share.size());
        return share;
    }

    PageParsers& parsers_;
    const ImageStyle& style_;
    const Stamps& stamps_;
    const TakeFile& take_;
    std::optional<SearchablePdf> pdf_;
    std::string_view text_;
    uint64_t pages_ = 0;
    uint64_t page_ = 0;
    std::vector<FailedPage> failed_;
};

}  // namespace

PageRenderer::PageRenderer(const ExtractSettings& settings, ImageStyle style)
    : style_(std::move(style)), parsers_(std::make_unique<PageParsers>(settings)) {}

PageRenderer::~PageRenderer() = default;

std::vector<FailedPage> PageRenderer::draw(const std::string& path, uint64_t pages, const Stamps& stamps,
                                           const TakeFile& take) {
    const File file = File::open_to_read(path);
    const LayoutIndex index = read_layout_index(file);
    uint64_t laid_out = 0;
    for (const model::pages::Section& section : index.sections) laid_out += section.places.size();
    if (laid_out != pages) throw DamageError(fmt::format("{} has {} pages, not {}", path, laid_out, pages));
    Printer printer(*parsers_, style_, stamps, take);
    printer.share_text(index.scanned_text, index.sections.at(0).places.size());
    for (const model::pages::Section& section : index.sections)
        printer.print(Content(file, file.size()), section);
    return printer.finish();
}

std::string PageRenderer::draw_one(const std::string& path, uint64_t page) {
    const File file = File::open_to_read(path);
    std::string image;
    const Stamps stamps{[](uint64_t) { return std::string(); }};
    const TakeFile take = [&](const DrawnFile& drawn) { image = drawn.bytes; };
    for (model::pages::Section& section : read_layout_index(file).sections) {
        if (page >= section.places.size()) {
            page -= section.places.size();
            continue;
        }
        section.places = {section.places[page]};
        Printer(*parsers_, style_, stamps, take).print(Content(file, file.size()), section);
        break;
    }
    return image;
}

void PageRenderer::draw_slip_sheet(const std::vector<std::string>& lines, const Stamps& stamps,
                                   const TakeFile& take) {
    Printer printer(*parsers_, style_, stamps, take);
    printer.print_notice(fmt::format("{}", fmt::join(lines, "\n")));
    printer.finish();
}

}  // namespace windrow::extract
