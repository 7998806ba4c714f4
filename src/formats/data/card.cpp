#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html.h"
#include "formats/data/calendar_time.h"
#include "formats/data/content_lines.h"
#include "formats/data/data.h"
#include "formats/sdk/created_and_modified.h"
#include "formats/sdk/loose_html.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t buffer_size = size_t{1} << 20;

bool is_structured(std::string_view name) {
    return name == "n" || name == "adr" || name == "org";
}

/// What may follow a backslash as an escape.
std::string_view escaped_characters(const ContentLine& line) {
    return line.predates_rfcs ? ";," : "nN\\,;:\"";
}

/// The parts of a structured value are joined by spaces.
std::string unescape(std::string_view text, std::string_view escaped, bool has_parts) {
    std::string plain;
    for (size_t at = 0; at < text.size(); ++at) {
        const char next = at + 1 < text.size() ? text[at + 1] : '\0';
        if (text[at] == '\\' && escaped.find(next) != npos) {
            plain += to_lower(text[++at]) == 'n' ? '\n' : next;
        } else if (text[at] == ';' && has_parts) {
            if (!plain.ends_with(' ')) plain += ' ';
        } else {
            plain += text[at];
        }
    }
    return std::string(trim(plain));
}

class CardReader {
  public:
    CardReader(const Input& input, Sink& sink) : input_(input), sink_(sink) {}

    void read() {
        ContentLines lines(input_.content, input_.charset);
        while (const std::optional<ContentLine> line = lines.next()) {
            take(*line);
            if (body_.size() > buffer_size) sink_.value(Field::body, std::exchange(body_, {}));
        }
        if (const std::optional<int64_t> start = start_ ? zones_.seconds_of(*start_) : std::nullopt)
            sink_.value(Field::date, format_utc(*start));
        write_created_and_modified(dates_, sink_);
        sink_.value(Field::body, body_);
        files_.give(sink_);
        if (depth_ > 0 && !last_was_end_) throw Trouble(Status::partial, "the file is cut short");
        if (start_ && zones_.lacks_zone_of(*start_))
            throw Trouble(Status::partial,
                          "its time zone is not defined, so its date is in the input's zone");
    }

  private:
    void take(const ContentLine& line) {
        const std::string component = line.component();
        if (!trim(line.written).empty())
            last_was_end_ = line.name == "end" && (component == "vcard" || component == "vcalendar");
        if (!component.empty()) depth_ += line.name == "begin" ? 1 : -1;
        if (component == "vtimezone") in_zone_ = line.name == "begin";
        if (component == "vevent" || component == "vtodo") in_zone_ = false;
        if (!component.empty()) in_alarm_ = component == "valarm" && line.name == "begin";
        if (in_zone_ && component != "vtimezone") zones_.add(line);
        if (in_zone_ || !component.empty()) return;
        if (line.name == "created") dates_.add(Field::document_created, parse_document_date(line.value));
        if (line.name == "last-modified" || line.name == "rev")
            dates_.add(Field::document_modified, parse_document_date(line.value));
        if (is_bookkeeping(line.name)) return;
        if (line.name == "dtstart" && !start_) start_ = line;

        const std::string_view value = line.value;
        const size_t data_start = value.starts_with("data:") ? value.find(";base64") : npos;
        if (data_start != npos) return give_child(line, value.substr(value.find(',', data_start) + 1));
        if (line.is_base64() && line.parameter("charset").empty()) return give_child(line, value);
        write(line, text_of(line));
    }

    std::string decode(const ContentLine& line, std::string_view bytes) const {
        const std::string_view own = line.parameter("charset");
        return extract::to_utf8(bytes, !own.empty() || !extract::non_ascii_charset({}, input_.charset).empty()
                                           ? own
                                           : input_.charset);
    }

    std::string text_of(const ContentLine& line) const {
        if (line.name.empty()) return std::string(trim(decode(line, line.value)));
        const std::string bytes = line.has_encoding("quoted-printable") ? decode_hex_escapes(line.value, '=')
                                  : line.is_base64()                    ? decode_base64(line.value)
                                                                        : line.value;
        std::string text = unescape(decode(line, bytes), escaped_characters(line), is_structured(line.name));
        if (equal_ignoring_case(text.substr(0, 7), "mailto:")) text.erase(0, 7);
        return text;
    }

    void write(const ContentLine& line, std::string text) {
        if (equal_ignoring_case(line.parameter("fmttype"), "text/html")) {
            HtmlReader html(sink_, files_, "utf-8", HtmlReader::Role::part);
            html.feed(text);
            return html.finish();
        }
        if (line.name == "description") text = text_of_loose_html(text, &files_);
        if (text == "invalid:nomail") text.clear();  // Outlook's word for a person without an address.
        if (const std::string name = decode(line, line.parameter("cn")); !name.empty() && name != text)
            text = text.empty() ? name : fmt::format("{} <{}>", name, text);
        // An alarm has a summary and attendees too, for the mail that it sends.
        const std::string_view role = in_alarm_ ? std::string_view() : line.name;
        if (role == "organizer") {
            sink_.value(Field::from, text);
        } else if (role == "attendee") {
            sink_.value(Field::to, text);
        } else if ((role == "fn" || role == "summary") && !std::exchange(has_title_, true)) {
            sink_.value(Field::title, text);
        } else {
            add_line(text);
        }
        // Some programs write line ends as later versions do. Only a reader can tell that from a path.
        if (line.predates_rfcs && !line.has_encoding("quoted-printable") && text.find("\\n") != npos)
            add_line(unescape(text, "n", false));
        constexpr auto telling = std::to_array<std::string_view>(
            {"label", "email", "sent-by", "delegated-to", "delegated-from", "member", "x-title", "x-address",
             "filename", "x-response-comment"});
        for (const auto& [key, parameter] : line.parameters) {
            if (std::ranges::find(telling, key) != telling.end())
                add_line(unescape(decode(line, parameter), escaped_characters(line), false));
        }
    }

    void add_line(std::string_view text) {
        if (!text.empty()) body_.append(text).append("\n");
    }

    void give_child(const ContentLine& line, std::string_view base64) {
        Child child{++children_};
        for (const std::string_view key : {"filename", "x-filename", "x-apple-filename", "x-label"}) {
            if (child.name.empty()) child.name = decode(line, line.parameter(key));
        }
        child.name_is_made_up = child.name.empty();
        if (child.name_is_made_up)
            child.name = fmt::format("{}-{}", line.name.empty() ? "data" : line.name, children_);
        child.declared_type = to_lower(line.parameter("fmttype"));
        sink_.begin_child(child);
        sink_.child_bytes(decode_base64(base64));
        sink_.end_child({});
    }

    const Input& input_;
    Sink& sink_;
    DocumentDates dates_;
    FoundFiles files_;
    std::string body_;
    TimeZones zones_;
    std::optional<ContentLine> start_;
    int64_t depth_ = 0;
    bool last_was_end_ = false;
    bool in_zone_ = false;
    bool in_alarm_ = false;
    bool has_title_ = false;
    uint64_t children_ = 0;
};

}  // namespace

void parse_card(const Input& input, Sink& sink) {
    CardReader(input, sink).read();
}

}  // namespace windrow::formats
