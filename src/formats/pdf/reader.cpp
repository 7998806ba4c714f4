#include "formats/pdf/reader.h"

#include <fmt/core.h>

#include "extract/identify/pdf_syntax.h"
#include "extract/identify/window.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/pdf/notes.h"
#include "formats/pdf/page_batches.h"
#include "formats/pdf/revisions.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/marked_text.h"
#include "formats/sdk/printed_text.h"
#include "formats/sdk/text_sink.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

using extract::PdfPart;

std::string lines_of(const Description& description) {
    TextSink collector;
    description.write(collector);
    return std::move(collector.lines);
}

/// If other bytes come before the PDF: those, and any few that follow it.
std::string wrapping_of(const Content& content, Slice range) {
    constexpr uint64_t reach = 1024;
    constexpr std::string_view end_mark = "%%EOF";
    std::string buffer;
    const std::string before(content.read(0, range.begin, buffer));
    if (before.empty()) return {};
    const uint64_t size = std::min(range.end - range.begin, reach);
    const std::string_view tail = content.read(range.end - size, size, buffer);
    const size_t end = tail.rfind(end_mark);
    return end == std::string_view::npos ? before : before + std::string(tail.substr(end + end_mark.size()));
}

/// Marks all text as deleted. It must come in whole lines.
class DeletedText : public ForwardingSink {
  public:
    using ForwardingSink::ForwardingSink;

    void text(std::string_view utf8) override { sink_.text(marked(utf8, Mark::deleted)); }
};

void write_printed(std::string_view page, Sink& sink) {
    PrintedText text(sink);
    text.add_page(page);
    text.finish();
}

/// Reads the first PDF of a file.
class PdfReader {
  public:
    PdfReader(const Input& input, Sink& sink, const PdfPart& part, uint64_t& children)
        : input_(input),
          sink_(sink),
          part_(part),
          document_(input, part.range),
          pages_(document_),
          batches_(input, document_, pages_),
          attachments_(children),
          recognition_(input, sink, document_.pages().size()) {}

    /// Leaves the results where the parser that reads the whole will find them.
    void read_slice() {
        if (!input_.settings->ocr.enabled) return batches_.read_ahead();
        const Slice wanted = recognition_.wanted_pages();
        for (uint64_t page = wanted.begin; page < wanted.end; ++page) {
            if (pages_.read(page).needs_ocr) pages_.recognise(page, recognition_, page);
        }
    }

    /// `wrapping` is text that lies outside the PDF.
    Outcome read(const std::string& wrapping) {
        Description metadata;
        read_objects([&] { read_metadata(document_, metadata); });
        metadata.write_headings(sink_);
        if (document_.has_hidden_layers()) sink_.value(Field::flag, flags::hidden);
        if (document_.is_cut_short()) note({Status::partial, "the PDF is cut short"});
        if (document_.is_salvaged()) note({Status::partial, "the PDF's list of pages is damaged"});
        if (document_.pages().empty()) {
            outcome_ = {Status::corrupt, "the PDF has no pages that can be found"};
            give_readable_strings(input_, sink_);
        }

        read_pages();
        // Before the pages, the name of the producing software would open every snippet.
        metadata.write_body(sink_);
        Description notes;
        notes.add(Field::body, wrapping);
        read_notes(document_, notes);
        notes.write(sink_);
        attachments_.write(sink_);
        if (!part_.earlier_ends.empty()) {
            known_lines_.add(lines_of(metadata));
            known_lines_.add(lines_of(notes));
            attempt([&] { read_earlier_revisions(); });
        }
        attempt([&] { recognition_.finish(); });
        return outcome_;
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
            if (trouble.outcome().status == Status::unreadable) throw;
            note(trouble.outcome());
        }
    }

    /// MuPDF gives null for an object that it cannot parse, and only complains.
    template <class Step>
    void read_objects(Step step) {
        mupdf::take_loss();
        attempt(step);
        if (mupdf::take_loss())
            note({Status::partial, "some of its properties, comments or forms are damaged"});
    }

    void read_notes(const PdfDocument& document, Description& notes) {
        read_objects([&] { read_catalog(document, notes, attachments_); });
        for (const Object& page : document.pages())
            read_objects([&] { read_annotations(page, notes, attachments_); });
    }

    void read_pages() {
        const size_t count = document_.pages().size();
        PrintedText text(sink_);
        std::string other_readings;
        size_t damaged = 0;
        for (size_t page = 0; page < count;) {
            for (const TypedPage& typed : batches_.take(page, sink_)) {
                text.add_page(typed.readings.text);
                other_readings += typed.readings.others;
                damaged += typed.is_damaged ? 1 : 0;
                const std::string recognised =
                    typed.needs_ocr ? pages_.recognise(page, recognition_, page) : "";
                text.add_page(recognised);
                if (!part_.earlier_ends.empty()) known_lines_.add(typed.readings.text + '\n' + recognised);
                ++page;
            }
        }
        text.finish();
        write_printed(other_readings, sink_);
        if (damaged > 0)
            note({Status::partial, fmt::format("{} of its {} pages cannot be wholly read", damaged, count)});
    }

    void read_earlier_revisions() {
        // Each takes as long to open as the whole.
        constexpr size_t most_revisions = 200;
        const std::vector<uint64_t>& ends = part_.earlier_ends;
        known_streams_.add(document_.pages());
        next_ocr_key_ = document_.pages().size();
        bool has_more = false;
        for (size_t count = 1; count <= std::min(ends.size(), most_revisions); ++count) {
            try {
                PdfDocument revision(input_, {part_.range.begin, ends[ends.size() - count]});
                has_more |= read_revision(revision);
            } catch (const Trouble& trouble) {
                if (trouble.outcome().status == Status::unreadable) throw;
                note(
                    {Status::partial, fmt::format("an earlier revision cannot be read: {}", trouble.what())});
            }
        }
        if (has_more) sink_.value(Field::flag, flags::revisions);
        if (ends.size() > most_revisions)
            note({Status::limit, fmt::format("it has more than {} earlier revisions", most_revisions)});
    }

    /// Gives what later revisions lack. Returns whether that was more than properties, which change at every
    /// save.
    bool read_revision(PdfDocument& revision) {
        bool has_more = false;
        DeletedText deleted(sink_);
        PageReader pages(revision);
        for (const size_t page : known_streams_.add(revision.pages())) {
            const TypedPage typed = pages.read(page);
            if (typed.is_damaged)
                note({Status::partial, "a page of an earlier revision cannot be wholly read"});
            std::string text = typed.readings.text;
            if (typed.needs_ocr) text += '\n' + pages.recognise(page, recognition_, next_ocr_key_++);
            // The whole page is given, since a phrase may run from a changed line into the next.
            if (!known_lines_.add(text)) continue;
            write_printed(text, deleted);
            write_printed(typed.readings.others, deleted);
            has_more = true;
        }
        Description metadata;
        read_objects([&] { read_metadata(revision, metadata); });
        if (const std::string lines = lines_of(metadata); known_lines_.add(lines))
            deleted.value(Field::body, lines);
        Description notes;
        read_notes(revision, notes);
        if (const std::string lines = lines_of(notes); known_lines_.add(lines)) {
            deleted.value(Field::body, lines);
            has_more = true;
        }
        return attachments_.write(sink_) || has_more;
    }

    const Input& input_;
    Sink& sink_;
    const PdfPart& part_;
    PdfDocument document_;
    PageReader pages_;
    PageBatches batches_;
    Attachments attachments_;
    Recognition recognition_;
    KnownLines known_lines_;
    KnownStreams known_streams_;
    /// OCR knows the pages of earlier revisions by numbers that follow those of the last revision.
    uint64_t next_ocr_key_ = 0;
    Outcome outcome_;
};

}  // namespace

void parse_pdf(const Input& input, Sink& sink) {
    const std::vector<PdfPart> parts = extract::find_pdf_parts(input.content);
    uint64_t children = 0;
    Outcome outcome;
    try {
        PdfReader reader(input, sink, parts[0], children);
        if (input.scope == Scope::pages) return reader.read_slice();
        outcome = reader.read(wrapping_of(input.content, parts[0].range));
    } catch (const Trouble& trouble) {
        if (trouble.outcome().status == Status::unreadable || input.scope == Scope::pages) throw;
        outcome = trouble.outcome();
    }
    if (parts.size() > 1) sink.declare_children(children + parts.size() - 1);
    extract::Window window(input.content);
    for (size_t at = 1; at < parts.size(); ++at) {
        sink.begin_child(
            {++children, fmt::format("part-{}{}", at + 1, parts[at].is_pdf ? ".pdf" : ""), true});
        window.for_each_chunk(parts[at].range, [&](std::string_view bytes) { sink.child_bytes(bytes); });
        sink.end_child({});
    }
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace windrow::formats
