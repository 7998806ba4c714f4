#include <gmime/gmime.h>

#include <algorithm>
#include <initializer_list>
#include <memory>

#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "formats/builtin/mail/mailboxes.h"
#include "formats/msg/conversions.h"
#include "formats/msg/heading.h"
#include "formats/msg/msg_writer.h"
#include "formats/sdk/utf16.h"

// Maps an Internet message to MAPI properties, as [MS-OXCMAIL] does. Every header is also kept as it is.
namespace windrow::formats::mapi {
namespace {

constexpr Tag normalised_subject = 0x0E1D;
constexpr Tag store_support = 0x340D;
constexpr Tag row_number = 0x3000;
constexpr Tag attachment_number = 0x0E21;
constexpr Tag rendering_position = 0x370B;

template <class T>
using Owned = std::unique_ptr<T, decltype(&g_object_unref)>;

std::string_view or_empty(const char* text) {
    return text == nullptr ? "" : text;
}

void set_text(Properties& properties, Tag tag, std::string_view utf8) {
    if (!utf8.empty()) properties.set(tag, types::wide_string, to_utf16(utf8));
}

void set_number(Properties& properties, Tag tag, size_t number, uint16_t type = types::integer) {
    properties.set(tag, type, std::string(bytes_of(static_cast<uint32_t>(number))));
}

void set_time(Properties& properties, Tag tag, std::optional<int64_t> seconds) {
    if (!seconds) return;
    const int64_t ticks = (*seconds + seconds_from_1601_to_1970) * ticks_per_second;
    properties.set(tag, types::time, std::string(bytes_of(ticks)));
}

/// The property's number is the value's place among the words.
void set_choice(Properties& properties, Tag tag, std::string_view value,
                std::initializer_list<std::string_view> words) {
    if (const auto* found = std::ranges::find(words, value); found != words.end())
        set_number(properties, tag, found - words.begin());
}

void set_mailbox(Properties& properties, const Role& role, const Mailbox& mailbox) {
    set_text(properties, role.name, mailbox.name.empty() ? mailbox.smtp : mailbox.name);
    if (mailbox.smtp.empty()) return;
    set_text(properties, role.type, "SMTP");
    set_text(properties, role.address, mailbox.smtp);
    set_text(properties, role.smtp, mailbox.smtp);
}

void set_people(Message& message, const Heading& heading) {
    if (const std::vector<Mailbox> authors = heading.mailboxes(Field::from); !authors.empty()) {
        set_mailbox(message.properties, roles::author, authors.front());
        set_mailbox(message.properties, roles::sender, authors.front());
    }
    size_t type = 0;
    for (const auto& [field, shown_tag] :
         {std::pair(Field::to, tags::shown_to), {Field::cc, tags::shown_cc}, {Field::bcc, tags::shown_bcc}}) {
        ++type;
        std::string shown;
        for (const Mailbox& mailbox : heading.mailboxes(field)) {
            Properties& row = message.recipients.emplace_back();
            set_number(row, row_number, message.recipients.size() - 1);
            set_number(row, recipient_type, type);
            set_mailbox(row, roles::recipient, mailbox);
            (shown += shown.empty() ? "" : "; ") += row.text(roles::recipient.name);
        }
        set_text(message.properties, shown_tag, shown);
    }
}

void set_heading(Message& message, const std::string& headers) {
    constexpr size_t unicode_strings = 0x40000;
    constexpr size_t has_attachments = 0x10;
    const Heading heading({.content = Content(headers), .type = extract::types::mail});
    Properties& properties = message.properties;
    set_people(message, heading);
    const std::string message_class = heading.property("message_class");
    // A contact or an event would need its named properties to open as one.
    const bool is_mail = message_class.starts_with("IPM.Note") || message_class.starts_with("REPORT.");
    set_text(properties, tags::message_class,
             is_mail && message_class.find("SMIME") == std::string::npos ? message_class : "IPM.Note");
    set_text(properties, tags::subject, heading.text(Field::subject));
    set_text(properties, normalised_subject, heading.text(Field::subject));
    set_text(properties, tags::transport_headers, extract::to_utf8(headers));
    set_text(properties, tags::message_id, heading.text(Field::message_id));
    set_text(properties, tags::in_reply_to, heading.text(Field::in_reply_to));
    set_time(properties, tags::submit_time, heading.time(Field::date));
    set_time(properties, tags::delivery_time, heading.time(Field::received));
    set_choice(properties, tags::importance, heading.property("importance"), {"low", "normal", "high"});
    set_choice(properties, tags::sensitivity, heading.property("sensitivity"),
               {"normal", "personal", "private", "confidential"});
    if (const std::string index = from_hex(heading.property("conversation_index")).value_or("");
        !index.empty())
        properties.set(tags::conversation_index, types::binary, index);
    if (!heading.property("read_receipt").empty())
        set_number(properties, tags::wants_read_receipt, 1, types::boolean);
    if (!heading.property("delivery_receipt").empty())
        set_number(properties, tags::wants_delivery_receipt, 1, types::boolean);
    if (!heading.property("follow_up").empty()) set_number(properties, tags::flag_status, 2);
    // A message without these flags would open as a draft. So one that does not say counts as unread.
    set_number(properties, tags::message_flags,
               (heading.property("read_status") == "read" ? read_flag : 0) |
                   (message.attachments.empty() ? 0 : has_attachments));
    set_number(properties, store_support, unicode_strings);
}

std::string content_of(GMimePart* part) {
    const Owned<GMimeStream> stream(g_mime_stream_mem_new(), g_object_unref);
    if (GMimeDataWrapper* content = g_mime_part_get_content(part))
        g_mime_data_wrapper_write_to_stream(content, stream.get());
    const GByteArray* bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream.get()));
    return {reinterpret_cast<const char*>(bytes->data), bytes->len};
}

/// [MS-OXRTFCP] allows RTF to be stored as it is.
std::string store_rtf(const std::string& rtf) {
    const auto size = static_cast<uint32_t>(rtf.size());
    return std::string(bytes_of(size + 12)).append(bytes_of(size)).append("MELA").append(4, '\0').append(rtf);
}

/// False unless the part is the first body of its form.
bool set_body(Properties& properties, GMimePart* part, const std::string& bytes) {
    constexpr size_t utf8_code_page = 65001;
    if (g_mime_part_is_attachment(part) || g_mime_part_get_filename(part) != nullptr) return false;
    GMimeContentType* type = g_mime_object_get_content_type(GMIME_OBJECT(part));
    const auto is_first = [&](const char* subtype, Tag tag) {
        return g_mime_content_type_is_type(type, "text", subtype) && !properties.has(tag);
    };
    const auto text = [&] {
        return extract::to_utf8(bytes, or_empty(g_mime_content_type_get_parameter(type, "charset")));
    };
    if (is_first("plain", tags::body)) {
        set_text(properties, tags::body, text());
    } else if (is_first("html", tags::html_body)) {
        properties.set(tags::html_body, types::binary, text());
        set_number(properties, tags::internet_code_page, utf8_code_page);
    } else if (is_first("rtf", tags::rtf_body)) {
        properties.set(tags::rtf_body, types::binary, store_rtf(bytes));
    } else {
        return false;
    }
    return true;
}

Attachment& add_attachment(Message& message, GMimeObject* part, std::string_view name, size_t method) {
    Attachment& attachment = message.attachments.emplace_back();
    Properties& properties = attachment.properties;
    set_number(properties, attachment_number, message.attachments.size() - 1);
    set_number(properties, tags::attachment_method, method);
    set_number(properties, rendering_position, UINT32_MAX);
    for (const Tag tag : {tags::display_name, tags::long_file_name}) set_text(properties, tag, name);
    const std::unique_ptr<char, decltype(&g_free)> type(
        g_mime_content_type_get_mime_type(g_mime_object_get_content_type(part)), g_free);
    set_text(properties, tags::media_type, or_empty(type.get()));
    set_text(properties, tags::content_id, or_empty(g_mime_object_get_content_id(part)));
    return attachment;
}

Message convert(GMimeMessage* mail, int depth);

void add_parts(Message& message, GMimeObject* part, int depth) {
    constexpr size_t by_value = 1;
    Budget::check_depth(depth);
    if (GMIME_IS_MULTIPART(part)) {
        GMimeMultipart* parts = GMIME_MULTIPART(part);
        if (g_mime_multipart_get_count(parts) == 0)
            throw Trouble(Status::partial, "its parts cannot be told apart");
        for (int at = 0; at < g_mime_multipart_get_count(parts); ++at)
            add_parts(message, g_mime_multipart_get_part(parts, at), depth + 1);
    } else if (GMIME_IS_MESSAGE_PART(part)) {
        GMimeMessage* inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(part));
        if (inner == nullptr) throw Trouble(Status::partial, "an attached message cannot be read");
        auto embedded = std::make_unique<Message>(convert(inner, depth + 1));
        const std::string subject = embedded->subject();
        add_attachment(message, part, subject, embedded_message_method).message = std::move(embedded);
    } else if (GMIME_IS_PART(part)) {
        std::string bytes = content_of(GMIME_PART(part));
        if (set_body(message.properties, GMIME_PART(part), bytes)) return;
        add_attachment(message, part, or_empty(g_mime_part_get_filename(GMIME_PART(part))), by_value)
            .properties.set(tags::attachment_data, types::binary, std::move(bytes));
    }
}

Message convert(GMimeMessage* mail, int depth) {
    Message message;
    if (GMimeObject* body = g_mime_message_get_mime_part(mail)) add_parts(message, body, depth);
    GMimeHeaderList* list = g_mime_object_get_header_list(GMIME_OBJECT(mail));
    std::string headers;
    for (int at = 0; at < g_mime_header_list_get_count(list); ++at) {
        GMimeHeader* header = g_mime_header_list_get_header_at(list, at);
        headers.append(g_mime_header_get_raw_name(header))
            .append(":")
            .append(or_empty(g_mime_header_get_raw_value(header)));
    }
    set_heading(message, headers + (headers.ends_with("\r\n") ? "\r\n" : "\n"));
    return message;
}

}  // namespace

void convert_to_msg(const Input& input, Sink& sink) {
    start_gmime();
    std::string buffer;
    const std::string_view bytes = input.content.read(0, input.content.size(), buffer);
    const Owned<GMimeStream> stream(g_mime_stream_mem_new_with_buffer(bytes.data(), bytes.size()),
                                    g_object_unref);
    const Owned<GMimeParser> parser(g_mime_parser_new_with_stream(stream.get()), g_object_unref);
    const Owned<GMimeMessage> mail(g_mime_parser_construct_message(parser.get(), nullptr), g_object_unref);
    if (!mail) throw Trouble(Status::corrupt, "its headers cannot be read");
    const std::string file = write_msg(convert(mail.get(), 0));
    sink.begin_child({});
    sink.child_bytes(file);
    sink.end_child({});
}

}  // namespace windrow::formats::mapi
