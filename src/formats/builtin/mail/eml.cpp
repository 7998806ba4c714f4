#include "formats/builtin/mail/eml.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/time.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/formats.h"
#include "formats/builtin/mail/alternative_bodies.h"
#include "formats/builtin/mail/body_sink.h"
#include "formats/builtin/mail/flowed_text.h"
#include "formats/builtin/mail/inline_pictures.h"
#include "formats/builtin/mail/mail_dates.h"
#include "formats/builtin/mail/mail_fields.h"
#include "formats/builtin/mail/mime_headers.h"
#include "formats/builtin/mail/text_with_files.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html.h"
#include "formats/builtin/text/plain_text.h"
#include "formats/sdk/registry.h"
#include "model/detached_attachment.h"
#include "model/parse_settings.h"

// Parts are walked as ranges of the input, so none is held in memory and an attached message keeps its exact
// bytes. GMime's own parser rebuilds attached messages and spends most of its time on header objects.
namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Each level scans its range again. A deeper multipart becomes a child, where the caller's limits apply.
constexpr int deepest_multipart = 24;
/// A body that must be decoded before it can be taken apart is held in memory up to this size.
constexpr uint64_t largest_held_body = uint64_t{64} << 20;

bool is_body_type(std::string_view type) {
    constexpr auto files = std::to_array<std::string_view>(
        {"text/rtf", "text/calendar", "text/vcard", "text/x-vcard", "text/x-vcalendar", "text/directory"});
    if (type.starts_with("text/")) return std::find(files.begin(), files.end(), type) == files.end();
    return type.starts_with("message/") &&
           (type.ends_with("-status") || type.ends_with("-notification") || type.ends_with("-report") ||
            type.ends_with("-headers") || type == "message/external-body");
}

bool is_message_type(std::string_view type) {
    return type == extract::types::mail || type == "message/global" || type == "message/news";
}

/// Whether this is nothing, or only what mailers write for readers that predate MIME.
bool says_nothing(std::string_view text) {
    constexpr auto notices = std::to_array<std::string_view>({
        "",
        "thisisamultipartmessageinmimeformat",
        "thisisamultipartmimemessage",
        "thisisamimeencapsulatedmessage",
        "thisisamimeencodedmessage",
        "thisisacryptographicallysignedmessageinmimeformat",
        "thismessageisinmimeformatsinceyourmailreaderdoesnotunderstandthisformatsomeorallofthismessagemaynot"
        "belegible",
    });
    std::string letters = to_lower(text);
    std::erase_if(letters, [](char c) { return is_ascii(c) && !is_alphanumeric(c); });
    return std::find(notices.begin(), notices.end(), letters) != notices.end();
}

std::string charset_of(const MimeHeaders& headers) {
    return main_value(find_parameter(headers.find("content-type"), "charset"));
}

struct Part {
    std::string type;
    std::string charset;
    std::string name;
    TransferEncoding encoding;
    Slice body;
    /// Apple Mail has moved the body to a file of its own.
    bool is_detached = false;
    /// Why a message that was made from a store lacks some of this part.
    std::string damage = {};
    /// Its text has `format=flowed`, and `delsp=yes`.
    bool is_flowed = false;
    bool deletes_space = false;
    FileTimes times = {};
};

struct Delimiter {
    /// With the line ends before and after it.
    Slice range;
    bool closes;
};

class MessageReader {
  public:
    MessageReader(const Input& input, Sink& sink, MimeRole role)
        : input_(input),
          window_(input.content),
          sink_(sink),
          body_sink_(input.settings->schema, sink_, attachments_, files_),
          role_(role) {}

    void read(uint64_t start, const MailboxState& state) {
        files_.give_after(sink_, [&] { read_message(start, state); });
    }

  private:
    void read_message(uint64_t start, const MailboxState& state) {
        const Slice message{skip_envelope(start), window_.size()};
        const MimeHeaders headers(window_, message, line_end_);
        charset_ = charset_of(headers);
        if (charset_.empty()) charset_ = input_.charset;
        MailFields fields(headers, charset_, sink_);
        if (role_ == MimeRole::page) {
            wants_title_ = !fields.write_page_heading();
        } else {
            fields.write_heading();
            write_received_time(headers, state);
            write_mail_properties(headers, state, sink_);
        }
        read_entity(headers, message, extract::types::text, 0);
        if (role_ != MimeRole::page) fields.write_other_headers();
        if (role_ == MimeRole::message) pictures_.write(files_, sink_);
        if (outcome_.ok() && has_pgp_) outcome_ = {Status::encrypted, "it holds a PGP message"};
        if (!outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
    }

    void write_received_time(const MimeHeaders& headers, const MailboxState& state) {
        std::optional<int64_t> time = state.received ? state.received : find_received_time(headers);
        if (!time) time = parse_from_line_date(from_line_);
        if (time) sink_.value(Field::received, format_utc(*time));
    }

    uint64_t skip_envelope(uint64_t start) {
        start += extract::blank_start_size(window_.first({start}, extract::from_line_reach));
        std::string_view text = window_.first({start}, extract::from_line_reach);
        line_end_ = extract::line_end_of(text);
        const std::string_view line = extract::take_line(text, line_end_);
        const size_t quote_marks = std::min(line.find_first_not_of('>'), line.size());
        if (extract::is_from_line(line.substr(quote_marks))) from_line_ = line;
        return start + from_line_.size();
    }

    void read_entity(const MimeHeaders& headers, Slice entity, std::string_view default_type, int depth) {
        if (!headers.stray_lines().empty()) sink_.value(Field::body, extract::to_utf8(headers.stray_lines()));
        const std::string_view content_type = headers.find("content-type");
        const std::string_view disposition = headers.find("content-disposition");
        Part part{main_value(content_type), charset_of(headers), find_parameter(disposition, "filename"),
                  find_transfer_encoding(headers.find("content-transfer-encoding")), headers.body()};
        if (part.type.find('/') == npos) part.type = default_type;
        if (part.name.empty()) part.name = find_parameter(content_type, "name");
        if (part.charset.empty() && depth == 0) part.charset = charset_;
        if (part.type == "multipart/encrypted" ||
            main_value(find_parameter(content_type, "smime-type")).ends_with("enveloped-data")) {
            outcome_ = {Status::encrypted, "the message is encrypted"};
        }

        if (part.type.starts_with("multipart/")) {
            if (depth == deepest_multipart)
                return read_attachment(
                    {std::string(extract::types::mail), {}, {}, TransferEncoding::none, entity});
            const bool has_forms = part.type == "multipart/alternative" && !sink_.is_holding();
            const bool has_parts =
                read_multipart(part, find_parameter(content_type, "boundary"), depth, has_forms);
            if (has_forms) sink_.finish();
            if (has_parts) return;
            part.type = extract::types::text;
        }
        if (depth > 0) sink_.value(Field::body, decode_header(headers.find("content-description"), charset_));
        if (role_ == MimeRole::page) return read_resource(part, headers.find("content-location"));
        // Signed content inside signed content becomes a child, where the caller's limits apply.
        if (part.type.ends_with("pkcs7-mime") && role_ == MimeRole::message && outcome_.ok() &&
            read_body_as(extract::types::smime, part))
            return;
        const bool is_file = !part.name.empty() || main_value(disposition) == "attachment";
        if (!is_file && part.type.ends_with("/rtf") && read_body_as(extract::types::rtf, part)) return;
        if (is_file || !is_body_type(part.type) || hides_file(part)) {
            part.is_detached =
                part.body.end - part.body.begin <= 2 && !headers.find("x-apple-content-length").empty();
            part.damage = trim(decode_header(headers.find("x-windrow-damage"), charset_));
            part.times = read_disposition_times(disposition);
            read_attachment(part);
            if (part.type.starts_with("image/")) pictures_.add_picture(attachments_, headers);
        } else if (part.type == extract::types::html) {
            read_body(part, HtmlReader(sink_, files_, part.charset, HtmlReader::Role::part));
        } else {
            part.is_flowed = main_value(find_parameter(content_type, "format")) == "flowed";
            part.deletes_space = part.is_flowed && main_value(find_parameter(content_type, "delsp")) == "yes";
            read_plain_body(part);
        }
    }

    /// A saved page's text is that of its frames. Its styles, scripts and pictures are children.
    void read_resource(Part& part, std::string_view location) {
        if (part.type == extract::types::html || part.type == extract::types::xhtml) {
            const auto role =
                std::exchange(wants_title_, false) ? HtmlReader::Role::document : HtmlReader::Role::part;
            return read_body(part, HtmlReader(sink_, files_, part.charset, role));
        }
        if (part.name.empty()) part.name = name_in_url(unfold(location));
        if (part.name.empty() && part.type == extract::types::text) return read_plain_body(part);
        read_attachment(part);
    }

    /// False if it has no delimiter at all.
    bool read_multipart(const Part& multipart, std::string_view boundary, int depth, bool has_forms) {
        Slice rest = multipart.body;
        std::string marker = "--" + std::string(trim(boundary));
        std::optional<Delimiter> delimiter = boundary.empty() ? std::nullopt : find_delimiter(rest, marker);
        if (!delimiter) {
            const bool is_cut = ends_before_first_part(rest, marker);
            marker = first_marker(rest);
            if (marker.empty() && is_cut) note_cut();
            if (marker.empty()) return false;
            delimiter = find_delimiter(rest, marker);
        }
        const std::string_view default_type =
            multipart.type == "multipart/digest" ? extract::types::mail : extract::types::text;
        // Parts after the closing delimiter count too: some writers nest multiparts with one boundary.
        for (bool in_part = false;; delimiter = find_delimiter(rest, marker)) {
            const Slice piece{rest.begin, delimiter ? delimiter->range.begin : rest.end};
            if (in_part) {
                if (!delimiter && piece.end == window_.size()) note_missing_close();
                if (has_forms) sink_.begin_form();
                read_entity(MimeHeaders(window_, piece, line_end_), piece, default_type, depth + 1);
            } else {
                read_loose_text(piece);
            }
            if (!delimiter) return true;
            in_part = !delimiter->closes;
            rest.begin = delimiter->range.end;
        }
    }

    std::optional<Delimiter> find_delimiter(Slice range, std::string_view marker) {
        constexpr size_t longest_padding = 256;
        for (uint64_t at = range.begin; (at = window_.find({at, range.end}, marker)) < range.end;
             at += marker.size()) {
            const std::string_view before =
                window_.first({at - std::min<uint64_t>(2, at - range.begin), at}, 2);
            if (!before.empty() && !before.ends_with(line_end_)) continue;
            const uint64_t begin = at - (before == "\r\n" ? 2 : std::min<size_t>(1, before.size()));
            std::string_view after = window_.first({at + marker.size(), range.end}, longest_padding);
            const std::string_view tail = extract::take_line(after, line_end_);
            const bool closes = tail.starts_with("--");
            if (trim(tail.substr(closes ? 2 : 0)).empty())
                return Delimiter{{begin, at + marker.size() + tail.size()}, closes};
        }
        return std::nullopt;
    }

    /// When the declared boundary is wrong, the one in use shows by the Content header after it.
    std::string first_marker(Slice body) {
        for (std::string_view rest = window_.first(body, extract::from_line_reach); !rest.empty();) {
            const std::string_view line = extract::take_line(rest, line_end_);
            if (line.starts_with("--") && trim(line).size() > 2 &&
                equal_ignoring_case(rest.substr(0, 8), "content-"))
                return std::string(trim(line));
        }
        return {};
    }

    /// For a multipart without delimiters. Mail may be just headers, or text under a wrong type; a page never
    /// is.
    bool ends_before_first_part(Slice body, std::string_view marker) {
        if (body.end != window_.size()) return false;
        const std::string_view tail = window_.first(
            {body.end - std::min<uint64_t>(body.end - body.begin, marker.size())}, marker.size());
        const std::string_view last_line = tail.substr(tail.rfind(line_end_) + 1);
        return role_ == MimeRole::page || (last_line.size() > 2 && marker.starts_with(last_line));
    }

    /// Many mailers leave out the closing delimiter, so that alone is no proof of loss.
    void note_missing_close() {
        never_closed_ = true;
        if (!is_space(window_.first({window_.size() - 1}, 1)[0])) note_cut();
    }

    void note_cut() { outcome_ = {Status::partial, "the message is cut short"}; }

    /// Whether a part that claims to be text is some other file.
    bool hides_file(const Part& part) {
        if (part.encoding != TransferEncoding::base64) return false;
        std::string head;
        decode_transfer(window_, {part.body.begin, std::min(part.body.end, part.body.begin + 1024)},
                        part.encoding, line_end_, [&](std::string_view bytes) { head += bytes; });
        return extract::identify(Content(head), extract::types::html, part.charset,
                                 input_.settings->schema) != extract::types::html;
    }

    template <class Reader>
    void read_body(const Part& part, Reader&& reader) {
        const bool is_html = part.type == extract::types::html;
        const auto feed = [&](std::string_view bytes) {
            if (is_html) pictures_.add_html(bytes);
            reader.feed(bytes);
        };
        const DecodingEnd end = decode_transfer(window_, part.body, part.encoding, line_end_, feed);
        const bool never_encoded = end.offset == part.body.begin;
        if (never_encoded) window_.for_each_chunk(part.body, feed);
        reader.finish();
        if (!never_encoded) read_loose_text({end.offset, part.body.end});
    }

    /// Has another format read the part as a body. False if the part must still be kept as a child.
    bool read_body_as(std::string_view type, const Part& part) {
        if (part.body.end - part.body.begin > largest_held_body) return false;
        std::string bytes;
        const DecodingEnd end = decode_transfer(window_, part.body, part.encoding, line_end_,
                                                [&](std::string_view more) { bytes += more; });
        const Input body{
            .content = Content(bytes), .type = type, .settings = input_.settings, .is_in_message = true};
        // Signed data that is encoded twice is a file that someone attached.
        if (extract::identify(body.content, {}, {}, input_.settings->schema) != type ||
            extract::find_base64_pkcs7(bytes) || find_format(type) == nullptr)
            return false;
        try {
            parse_as_typed(body, body_sink_);
        } catch (const Trouble& trouble) {
            outcome_ = trouble.outcome();
            if (outcome_.status != Status::encrypted) outcome_.status = Status::partial;
            return false;
        }
        read_loose_text({end.offset, part.body.end});
        return true;
    }

    void read_plain_body(const Part& part) {
        if (part.encoding == TransferEncoding::none) return read_plain_text(window_, part.body, part);
        if (part.body.end - part.body.begin > largest_held_body)
            return with_line_breaks_of(
                part, [&](Sink& sink) { read_body(part, PlainTextReader(sink, part.charset)); });
        struct Holder {
            MessageReader& message;
            const Part& part;
            std::string bytes = {};

            void feed(std::string_view more) { bytes += more; }
            void finish() {
                const Content content(bytes);
                extract::Window window(content);
                message.read_plain_text(window, {0, bytes.size()}, part);
            }
        };
        read_body(part, Holder{*this, part});
    }

    void read_plain_text(extract::Window& window, Slice range, const Part& part) {
        has_pgp_ |= has_pgp_message(window, range);
        with_line_breaks_of(part, [&](Sink& sink) {
            read_text_and_files(window, range, part.charset, line_end_, sink, attachments_, files_);
        });
    }

    /// Calls `read` with the sink for the part's text.
    template <class Read>
    void with_line_breaks_of(const Part& part, Read read) {
        if (!part.is_flowed) return read(sink_);
        FlowedTextSink flowed(sink_, part.deletes_space);
        read(flowed);
        flowed.finish();
    }

    void read_attachment(const Part& part) {
        const bool is_message = is_message_type(part.type);
        Child child{++attachments_, std::string(trim(decode_header(part.name, charset_))), false,
                    part.charset, std::string(is_message ? extract::types::mail : part.type)};
        if (child.name.empty()) {
            child.name = "part-" + std::to_string(child.locator) + (is_message ? ".eml" : "");
            child.name_is_made_up = true;
        }
        child.times = part.times;
        sink_.begin_child(child);
        if (part.is_detached)
            return sink_.end_child({Status::unreadable, std::string(detached_attachment_reason)});
        const auto give = [&](std::string_view bytes) { sink_.child_bytes(bytes); };
        DecodingEnd end = decode_transfer(window_, part.body, part.encoding, line_end_, give);
        if (end.offset == part.body.begin)
            end = decode_transfer(window_, part.body, TransferEncoding::none, line_end_, give);
        const bool cut = never_closed_ && end.offset == window_.size() && !end.marked;
        if (cut) note_cut();
        const std::string damage = cut ? "the message ends inside this attachment" : part.damage;
        sink_.end_child({damage.empty() ? Status::ok : Status::partial, damage});
        read_loose_text({end.offset, part.body.end});
    }

    /// Text outside any part: a preamble, an epilogue or a footer.
    void read_loose_text(Slice range) {
        constexpr size_t longest_notice = 256;
        if (range.end - range.begin <= longest_notice && says_nothing(window_.first(range, longest_notice)))
            return;
        read_text(window_, range, {}, sink_);
    }

    const Input& input_;
    extract::Window window_;
    AlternativeBodies sink_;
    uint64_t attachments_ = 0;
    FoundFiles files_;
    BodySink body_sink_;
    MimeRole role_;
    bool wants_title_ = false;
    char line_end_ = '\n';
    std::string from_line_;
    std::string charset_;
    bool never_closed_ = false;
    bool has_pgp_ = false;
    InlinePictures pictures_;
    Outcome outcome_;
};

}  // namespace

std::string name_in_url(std::string_view url) {
    url = trim(url.substr(0, url.find_first_of("?#")));
    return extract::to_utf8(decode_hex_escapes(url.substr(url.find_last_of("/\\") + 1), '%'));
}

void read_mime(const Input& input, Sink& sink, MimeRole role, uint64_t start, const MailboxState& state) {
    MessageReader(input, sink, role).read(start, state);
}

void parse_eml(const Input& input, Sink& sink) {
    read_mime(input, sink, MimeRole::message, 0, read_maildir_state(input));
}

}  // namespace windrow::formats
