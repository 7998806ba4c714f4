// PageRenderer::lay_out: chooses an item's best form, and falls back on its text.

#include <fmt/format.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/spawn.h"
#include "base/time.h"
#include "base/time_zone.h"
#include "base/utf8.h"
#include "extract/pages/layout_file.h"
#include "extract/pages/libreoffice.h"
#include "extract/pages/page_parsers.h"
#include "extract/pages/page_renderer.h"
#include "extract/pages/routes.h"
#include "model/meta.h"

namespace windrow::extract {
namespace {

using pages::Form;

/// A longer text is laid out in pieces, each of which starts a page, so that memory does not follow its size.
constexpr size_t longest_text_section = size_t{256} << 10;

/// A parser that was killed from outside gets a second try, as in indexing.
void with_second_try(const std::function<ParseResult()>& attempt) {
    ParseResult result = attempt();
    if (result.was_killed) result = attempt();
    if (!result.outcome.ok()) throw Trouble(result.outcome.status, result.outcome.reason);
}

/// The layout of one item. Its steps throw Trouble.
class ItemLayout {
  public:
    ItemLayout(PageParsers& parsers, const ImageStyle& style, const Item& item, const TextSource& text,
               const std::vector<std::string>& attachments, const std::string& path)
        : parsers_(parsers),
          style_(style),
          zone_(style.timezone.empty() ? "UTC" : style.timezone),
          item_(item),
          meta_(item.meta.empty() ? Meta() : parse_meta(item.meta)),
          text_(text),
          attachments_(fmt::format("{}", fmt::join(attachments, "; "))),
          file_(path) {}

    Layout make(const Content* native) {
        const Route route = route_of(item_);
        if (native == nullptr || route == Route::text) {
            add_text();
        } else if (route == Route::none) {
            throw Trouble(Status::unsupported, fmt::format("a file of the type {} has no pages", item_.type));
        } else {
            try {
                add_native(route, *native);
            } catch (const Trouble& trouble) {
                if (item_.kind == Kind::image || !has_sound_text()) throw;
                loss_ = {Status::partial, fmt::format("only its text is shown, as {}", trouble.what())};
                add_text();
            }
        }
        Layout layout{.outcome = loss_};
        for (const pages::Section& section : index_.sections) layout.pages += section.places.size();
        if (layout.pages == 0) throw Trouble(Status::unsupported, "it has nothing to show");
        file_.finish(index_);
        return layout;
    }

  private:
    /// The text of any other item is at best the strings that were found in it.
    bool has_sound_text() const { return item_.outcome.ok() || item_.outcome.status == Status::partial; }

    std::vector<std::string> values_of(std::string_view name) const {
        const auto field = std::ranges::find(meta_, name, &MetaField::name);
        return field == meta_.end() ? std::vector<std::string>() : field->values;
    }

    bool has_flag(std::string_view flag) const { return std::ranges::count(values_of("flag"), flag) > 0; }

    /// The first of these dates that the item has, in the production's zone. Empty if it has none.
    std::string format_date(std::initializer_list<std::string_view> names, const std::string& pattern) const {
        for (const std::string_view name : names) {
            for (const std::string& value : values_of(name)) {
                if (const std::optional<Period> period = parse_period(value))
                    return zone_.format(pattern, period->first);
            }
        }
        return {};
    }

    std::vector<pages::Heading> mail_headings() const {
        const auto list = [&](std::string_view name) {
            return fmt::format("{}", fmt::join(values_of(name), "; "));
        };
        std::vector<pages::Heading> headings = {
            {"From", list("from")},       {"Sent", format_date({"date"}, "%Y-%m-%d %H:%M:%S %Ez")},
            {"To", list("to")},           {"Cc", list("cc")},
            {"Bcc", list("bcc")},         {"Subject", list("subject")},
            {"Attachments", attachments_}};
        if (!headings[1].value.empty() && is_letter(zone_.name()[0]))
            headings[1].value += " (" + zone_.name() + ")";
        std::erase_if(headings, [](const pages::Heading& heading) { return heading.value.empty(); });
        return headings;
    }

    void note_loss(const Outcome& loss) {
        if (loss_.ok()) loss_ = loss;
    }

    /// A tab in a line of a spreadsheet's text shows that it is a row, and no heading or comment.
    std::string first_rows() const {
        std::string start;
        text_([&](std::string_view piece) { start += piece.substr(0, longest_text_section - start.size()); });
        std::string rows;
        for (std::string_view rest = start; !rest.empty();) {
            const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
            rest.remove_prefix(line.size());
            if (line.find('\t') != std::string_view::npos) rows += line;
        }
        return rows;
    }

    /// Returns whether it is a scan.
    bool add(const Content& content, pages::LayoutRequest request) {
        request.type = item_.type;
        request.paper = style_.paper;
        pages::LayoutReply reply;
        uint64_t start = 0;
        with_second_try([&] {
            start = file_.size();
            Answers answers([&](std::string_view bytes) { reply = unpack<pages::LayoutReply>(bytes); },
                            [&](std::string_view bytes) { file_.append(bytes); });
            return parsers_.ask(pages::layout_type, pack(request), content, answers);
        });
        for (pages::Section& section : reply.sections) {
            section.offset += start;
            index_.sections.push_back(std::move(section));
        }
        note_loss(reply.loss);
        return reply.is_scan;
    }

    void add_native(Route route, const Content& native) {
        switch (route) {
            case Route::pdf:
            case Route::picture: {
                const bool is_scan = add(native, {route == Route::pdf ? Form::pdf : Form::picture});
                if (style_.format == ImageFormat::pdf && (is_scan || has_flag(flags::ocr)) &&
                    has_sound_text())
                    text_([&](std::string_view piece) { index_.scanned_text += piece; });
                return;
            }
            case Route::xps: return void(add(native, {Form::xps}));
            case Route::html: return void(add(native, {Form::html}));
            case Route::web_archive: return void(add(native, {Form::mail}));
            case Route::mail:
                add(native, {.form = Form::mail, .headings = mail_headings()});
                if (is_trouble(item_.outcome.status)) note_loss(item_.outcome);
                return;
            case Route::office: return add_converted(native);
            default: throw Trouble(Status::unsupported, fmt::format("Windrow cannot draw {}", item_.type));
        }
    }

    void add_converted(const Content& native) {
        // LibreOffice might print its bytes as text, or crash for want of the password.
        if (const Status status = item_.outcome.status;
            status == Status::corrupt || status == Status::encrypted)
            throw Trouble(status, item_.outcome.reason);
        static const std::string installation = find_libreoffice();
        // A field for today's date then shows what it showed when the file was last saved.
        const std::optional<Period> saved =
            parse_period(format_date({"document_modified", "date", "modified"}, "%Y-%m-%dT%H:%M:%SZ"));
        const std::string request = pack(pages::OfficeRequest{
            installation, std::string(item_.name()), saved ? std::max<int64_t>(saved->first, 0) : 0});
        const File pdf = memory_file("a converted document");
        uint64_t size = 0;
        pages::OfficeReply reply;
        with_second_try([&] {
            size = 0;
            Answers answers([&](std::string_view bytes) { reply = unpack<pages::OfficeReply>(bytes); },
                            [&](std::string_view bytes) {
                                pdf.write_at(std::exchange(size, size + bytes.size()), bytes);
                            });
            ParseResult result = parsers_.ask(pages::office_type, request, native, answers);
            if (result.outcome.status == Status::unsupported)
                throw Error("cannot start LibreOffice, perhaps for want of limits.parser_memory: " +
                            result.outcome.reason);
            return result;
        });
        add(Content(pdf, size), {.form = reply.form,
                                 .cells = reply.form == Form::sheets ? first_rows() : "",
                                 .slides = reply.slides});
        if (reply.form != Form::slides && has_flag(flags::hidden))
            note_loss({Status::partial, "its pages do not show its hidden text, rows or sheets"});
        if (item_.outcome.status == Status::partial) note_loss(item_.outcome);
    }

    void add_text() {
        if (!has_sound_text() && item_.outcome.status != Status::known)
            throw Trouble(item_.outcome.status, item_.outcome.reason);
        std::string held;
        const auto take = [&](std::string_view piece) {
            std::string_view rest = held += piece;
            while (rest.size() > longest_text_section) {
                const size_t line_end = rest.rfind('\n', longest_text_section);
                const bool is_near =
                    line_end != std::string_view::npos && line_end > longest_text_section / 2;
                const size_t size = is_near ? line_end + 1 : character_start(rest, longest_text_section);
                add_text_section(rest.substr(0, size));
                rest.remove_prefix(size);
            }
            held.erase(0, held.size() - rest.size());
        };
        text_(take);
        if (item_.kind == Kind::message && !attachments_.empty()) take("\n\nAttachments: " + attachments_);
        add_text_section(held);
        if (item_.outcome.status == Status::partial) note_loss(item_.outcome);
    }

    void add_text_section(std::string_view text) {
        if (!trim(text).empty()) add(Content(text), {Form::text});
    }

    PageParsers& parsers_;
    const ImageStyle& style_;
    TimeZone zone_;
    const Item& item_;
    Meta meta_;
    const TextSource& text_;
    std::string attachments_;
    LayoutWriter file_;
    LayoutIndex index_;
    Outcome loss_;
};

}  // namespace

Layout PageRenderer::lay_out(const Item& item, const Content* native, const TextSource& text,
                             const std::vector<std::string>& attachment_names, const std::string& path) {
    try {
        return ItemLayout(*parsers_, style_, item, text, attachment_names, path).make(native);
    } catch (const Trouble& trouble) {
        remove_tree(path);
        return {0, trouble.outcome()};
    }
}

}  // namespace windrow::extract
