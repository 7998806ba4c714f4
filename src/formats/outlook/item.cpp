#include "formats/outlook/item.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/time.h"
#include "extract/identify/file_types.h"
#include "extract/identify/mail_syntax.h"
#include "formats/outlook/cards.h"
#include "formats/outlook/compressed_rtf.h"
#include "formats/outlook/headers.h"
#include "formats/outlook/mime_writer.h"
#include "formats/sdk/registry.h"

namespace windrow::formats::mapi {
namespace {

constexpr Tag report_text = 0x1001;
constexpr Tag report_details = 0x0C1B;
constexpr Tag short_path = 0x3708;
constexpr Tag long_path = 0x370D;
constexpr Tag last_modifier = 0x3FFA;

/// A file that a message holds.
struct Enclosure {
    /// Empty if it has none.
    std::string name;
    std::string type;
    std::string id = {};
    /// Its bytes are in one of these two.
    std::string_view stored = {};
    std::string made = {};
    Outcome outcome = {};
    FileTimes times = {};

    std::string_view bytes() const { return made.empty() ? stored : made; }
};

/// Only a type that may be written in base64, and that cannot break its header.
std::string safe_type(const std::string& stated) {
    std::string type = to_lower(trim(std::string_view(stated).substr(0, stated.find(';'))));
    const bool is_safe =
        std::count(type.begin(), type.end(), '/') == 1 && is_letter(type.front()) && type.back() != '/' &&
        !type.starts_with("multipart/") && !type.starts_with("message/") &&
        std::all_of(type.begin(), type.end(), [](char c) {
            return is_alphanumeric(c) || std::string_view("/.+-").find(c) != std::string::npos;
        });
    if (!is_safe) type = "application/octet-stream";
    return type;
}

std::string date_parameter(std::string_view name, int64_t seconds) {
    return seconds == 0 ? "" : parameter(name, mail_date(seconds));
}

MimePart part_for(const Enclosure& file) {
    const std::string headers = "Content-Type: " + file.type + "\r\nContent-Disposition: attachment" +
                                (file.name.empty() ? "" : parameter("filename", file.name)) +
                                date_parameter("creation-date", file.times.created) +
                                date_parameter("modification-date", file.times.modified) + "\r\n" +
                                raw_header("Content-ID", file.id.empty() ? "" : '<' + file.id + '>') +
                                text_header("X-Windrow-Damage", file.outcome.reason);
    if (file.type == extract::types::mail) return {headers + "\r\n" + file.made};
    return {headers + "Content-Transfer-Encoding: base64\r\n\r\n", file.bytes()};
}

Output into(std::string& text) {
    return [&text](std::string_view bytes) { text += bytes; };
}

/// A message, sorted into its text and its files.
class Item {
  public:
    /// With `may_be_card`, a contact or a calendar item is nothing but its card if that holds all of it.
    Item(const Message& message, AddressBook& addresses, bool may_be_card)
        : message_(message), addresses_(addresses), outcome_(message.outcome) {
        addresses.learn_from(message);
        addresses.infer_from(message);
        std::optional<Card> card = card_of(message, addresses);
        if (card && card->is_whole && may_be_card) {
            card_ = std::move(card);
            return;
        }
        add_bodies();
        for (const Attachment& attachment : message.attachments) add_attachment(attachment);
        if (card)
            files_.push_back({.name = "item" + std::string(card->suffix),
                              .type = std::string(card->type),
                              .made = std::move(card->bytes)});
    }

    std::string type() const { return std::string(card_ ? card_->type : extract::types::mail); }
    std::string suffix() const { return std::string(card_ ? card_->suffix : ".eml"); }

    /// All of it, and the first trouble in it.
    Outcome write(const Output& output) {
        if (card_) {
            output(card_->bytes);
            return outcome_;
        }
        for (Enclosure& file : files_) {
            if (outcome_.ok() && !file.outcome.ok()) {
                outcome_ = {Status::partial,
                            (file.name.empty() ? "an attachment" : "attachment " + file.name) + ": " +
                                file.outcome.reason};
            }
            parts_.push_back(part_for(file));
            if (file.type == extract::types::mail) std::string().swap(file.made);
        }
        write_mail(output);
        return outcome_;
    }

    /// The files go straight to the sink, so that each has an outcome of its own.
    void read(const Input& input, Sink& sink) {
        std::string mail;
        write_mail(into(mail));
        Input as_mail = input;
        as_mail.content = Content(mail);
        as_mail.type = extract::types::mail;
        as_mail.name = as_mail.charset = {};
        attempt(outcome_, [&] { parse_as_typed(as_mail, sink); });
        if (const std::string name = message_.properties.first_text({last_modifier}); !name.empty())
            sink.value(Field::header, "Last-Modified-By: " + name);
        const FileTimes times = message_.properties.file_times();
        if (times.created != 0) sink.value(Field::document_created, format_utc(times.created));
        if (times.modified != 0) sink.value(Field::document_modified, format_utc(times.modified));
        // Above those of any children that the bodies hold.
        constexpr uint64_t first_locator = uint64_t{1} << 48;
        for (size_t number = 1; const Enclosure& file : files_) {
            const std::string name = file.name.empty() ? "attachment-" + std::to_string(number) : file.name;
            sink.begin_child({.locator = first_locator + number++,
                              .name = name,
                              .name_is_made_up = file.name.empty(),
                              .declared_type = file.type,
                              .times = file.times});
            sink.child_bytes(file.bytes());
            sink.end_child(file.outcome);
        }
        if (!outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
    }

  private:
    void write_mail(const Output& output) {
        if (parts_.empty()) add_text("");
        output(mail_headers(message_, addresses_));
        write_parts("mixed", parts_, output);
    }

    void add_text(std::string_view utf8) { parts_.push_back(text_part("text/plain", "utf-8", utf8)); }

    void add_bodies() {
        const Properties& properties = message_.properties;
        std::vector<MimePart> bodies;
        const auto add = [&](std::string_view type, std::string_view charset, std::string_view bytes) {
            if (!trim(bytes).empty()) bodies.push_back(text_part(type, charset, bytes));
        };
        add("text/plain", "utf-8", properties.text(tags::body));
        if (const std::string_view stored = properties.bytes(tags::rtf_body); !stored.empty()) {
            std::string rtf;
            attempt(outcome_, [&] { decompress_rtf(stored, rtf); });
            add("text/rtf", {}, rtf);
        }
        if (properties.is_string(tags::html_body)) {
            add("text/html", "utf-8", properties.text(tags::html_body));
        } else {
            add("text/html", charset_of_code_page(properties.number(tags::internet_code_page).value_or(0)),
                properties.bytes(tags::html_body));
        }
        if (!bodies.empty()) write_parts("alternative", bodies, into(parts_.emplace_back().entity));

        std::string report = properties.text(report_text);
        for (const Properties& recipient : message_.recipients) {
            for (const Tag tag : {report_text, report_details}) {
                if (recipient.is_string(tag)) report += "\r\n" + recipient.text(tag);
            }
        }
        if (!trim(report).empty()) add_text(report);
    }

    void add_attachment(const Attachment& attachment) {
        const Properties& properties = attachment.properties;
        Enclosure file{.name = attachment.name(),
                       .type = safe_type(properties.text(tags::media_type)),
                       .id = properties.text(tags::content_id),
                       .stored = properties.bytes(tags::attachment_data),
                       .outcome = attachment.outcome,
                       .times = properties.file_times()};
        std::erase_if(file.id, [](char c) { return c == '<' || c == '>'; });
        if (attachment.message) return add_embedded(*attachment.message, std::move(file));
        if (file.stored.empty() && file.outcome.ok()) {
            const int64_t method = properties.number(tags::attachment_method).value_or(0);
            const bool is_link = (method >= 2 && method <= 4) || method == 7;
            if (is_link) return add_text(file.name + "\r\n" + properties.first_text({long_path, short_path}));
            if (!properties.has(tags::attachment_data))
                file.outcome = {Status::partial, "its bytes are not in this file"};
        }
        if (!add_signed(to_lower(properties.text(tags::media_type)), file)) files_.push_back(std::move(file));
    }

    void add_embedded(const Message& message, Enclosure file) {
        Item item(message, addresses_, true);
        if (const Outcome outcome = item.write(into(file.made)); file.outcome.ok()) file.outcome = outcome;
        file.type = item.type();
        if (file.name.empty()) file.name = trim(message.subject());
        // It is no path, though a subject may hold a slash.
        std::replace(file.name.begin(), file.name.end(), '/', '_');
        if (to_lower(file.name).ends_with(".msg")) file.name.resize(file.name.size() - 4);
        if (!file.name.empty() && !file.name.ends_with(item.suffix())) file.name += item.suffix();
        files_.push_back(std::move(file));
    }

    /// S/MIME mail keeps its whole MIME body in one attachment: [MS-OXOSMIME].
    bool add_signed(std::string_view type, Enclosure& file) {
        if (!file.outcome.ok()) return false;
        if (type.starts_with("multipart/") && !extract::header_name(file.stored).empty()) {
            parts_.push_back({std::string(file.stored)});
        } else if (type.find("pkcs7-mime") != std::string::npos ||
                   (message_.is_a("IPM.Note.SMIME") && message_.attachments.size() == 1)) {
            file.type = "application/pkcs7-mime";
            parts_.push_back(part_for(file));
        } else {
            return false;
        }
        return true;
    }

    const Message& message_;
    AddressBook& addresses_;
    std::optional<Card> card_;
    std::vector<MimePart> parts_;
    std::vector<Enclosure> files_;
    Outcome outcome_;
};

}  // namespace

void give_as_child(const Message& message, AddressBook& addresses, Child child, Sink& sink) {
    Item item(message, addresses, true);
    child.name += item.suffix();
    child.declared_type = item.type();
    child.times = message.properties.file_times();
    sink.begin_child(child);
    sink.end_child(item.write([&](std::string_view bytes) { sink.child_bytes(bytes); }));
}

void read_as_item(const Message& message, const Input& input, Sink& sink) {
    AddressBook addresses;
    Item(message, addresses, false).read(input, sink);
}

}  // namespace windrow::formats::mapi
