#include "formats/sdk/format_module.h"

#include <OptionalContent.h>
#include <fmt/core.h>

#include <array>

#include "formats/pdf/document.h"
#include "formats/pdf/notes.h"
#include "formats/pdf/objects.h"
#include "formats/pdf/page_scan.h"
#include "formats/sdk/printed_text.h"
#include "formats/sdk/recognition.h"

namespace windrow::formats {
namespace {

/// Returns whether any was hidden.
bool show_all_layers(PDFDoc& document) {
    const OCGs* layers = document.getOptContentConfig();
    if (layers == nullptr) return false;
    bool was_hidden = false;
    for (const auto& [reference, layer] : layers->getOCGs()) {
        was_hidden |= layer->getState() == OptionalContentGroup::Off;
        layer->setState(OptionalContentGroup::On);
    }
    return was_hidden;
}

/// Poppler takes a page whose contents cannot be found for an empty one.
bool lacks_contents(const Object& page) {
    return page.isDict() && page.dictLookupNF("Contents").isRef() && page.dictLookup("Contents").isNull();
}

class PdfReader {
  public:
    PdfReader(const Input& input, Sink& sink)
        : sink_(sink),
          document_(input),
          attachments_(*document_->getXRef(), notes_),
          text_(sink),
          recognition_(input, sink, std::max(document_->getNumPages(), 0)) {}

    /// Leaves the results where the parser that reads the whole will find them.
    void recognise_pages() {
        show_all_layers(*document_);
        const Slice wanted = recognition_.wanted_pages();
        for (uint64_t index = wanted.begin; index < wanted.end; ++index) {
            Page* page = document_->getPage(static_cast<int>(index) + 1);
            if (page != nullptr) recognise(*page, read_page_text(*page));
        }
    }

    void read() {
        Description metadata;
        attempt([&] { read_metadata(*document_, metadata); });
        metadata.write(sink_);
        if (show_all_layers(*document_)) sink_.value(Field::flag, flags::hidden);
        if (document_.is_cut_short()) note({Status::partial, "the PDF is cut short"});
        if (document_.is_salvaged()) note({Status::partial, "the PDF's list of pages is damaged"});
        notes_.add(Field::body, document_.wrapping());
        attempt([&] { read_catalog(*document_, notes_, attachments_); });

        const int page_count = document_->getNumPages();
        for (int number = 1; number <= page_count; ++number) read_page(number);
        if (damaged_pages_ > 0)
            note({Status::partial,
                  fmt::format("{} of its {} pages cannot be wholly read", damaged_pages_, page_count)});
        if (page_count <= 0) outcome_ = {Status::corrupt, "the PDF has no pages that can be found"};

        text_.finish();
        PrintedText others(sink_);
        others.add_page(other_readings_);
        others.finish();
        notes_.write(sink_);
        attachments_.write(sink_);
        attempt([&] { recognition_.finish(); });
        if (!outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
    }

  private:
    void note(const Outcome& trouble) {
        if (outcome_.ok()) outcome_ = trouble;
    }

    template <class Step>
    void attempt(Step step) {
        try {
            step();
        } catch (const Trouble& trouble) {
            note(trouble.outcome());
        }
    }

    void read_page(int number) {
        Page* page = document_->getPage(number);
        if (page == nullptr) {
            ++damaged_pages_;
            return;
        }
        XRef& xref = *document_->getXRef();
        const Object dictionary = xref.fetch(page->getRef());
        attempt([&] { read_annotations(dictionary, xref, notes_, attachments_); });

        take_loss();
        const PageText typed = read_page_text(*page);
        text_.add_page(typed.text);
        other_readings_ += typed.other_readings;
        if (take_loss() || lacks_contents(dictionary)) ++damaged_pages_;
        text_.add_page(recognise(*page, typed));
    }

    std::string recognise(Page& page, const PageText& typed) {
        const std::optional<Scan> scan = find_scan(page, typed);
        if (!scan) return {};
        std::string image;
        return recognition_.read(page.getNum() - 1, [&] {
            take_loss();
            image = render(*document_, page, *scan);
            return Recognition::Picture{image, 0, take_loss()};
        });
    }

    Sink& sink_;
    PdfDocument document_;
    Description notes_;
    Attachments attachments_;
    PrintedText text_;
    std::string other_readings_;
    Recognition recognition_;
    int damaged_pages_ = 0;
    Outcome outcome_;
};

void parse_pdf(const Input& input, Sink& sink) {
    PdfReader reader(input, sink);
    input.scope == Scope::pages ? reader.recognise_pages() : reader.read();
}

constexpr auto pdf_formats = std::to_array<Format>({{"application/pdf", parse_pdf}});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::pdf_formats;
}
