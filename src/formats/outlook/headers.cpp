#include "formats/outlook/headers.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/identify/mail_syntax.h"
#include "formats/builtin/mail/mail_fields.h"
#include "formats/builtin/mail/mailboxes.h"
#include "formats/outlook/mime_writer.h"
#include "formats/outlook/other_fields.h"

namespace windrow::formats::mapi {
namespace {

constexpr size_t npos = std::string_view::npos;

constexpr Tag reply_recipients = 0x004F;
constexpr Tag topic = 0x0070;
constexpr Tag references = 0x1039;

struct Header {
    std::string name;
    std::string value;
};

/// Exchange puts a line of its own first, and may add the headers of the parts after a blank line.
std::vector<Header> split_headers(std::string_view text) {
    std::vector<Header> headers;
    while (!text.empty()) {
        const std::string_view line = extract::take_line(text, '\n');
        if (const std::string_view name = extract::header_name(line); !name.empty()) {
            headers.push_back({std::string(name), std::string(line.substr(line.find(':') + 1))});
        } else if (!headers.empty()) {
            if (line == "\r\n" || line == "\n") break;
            headers.back().value += line;
        }
    }
    return headers;
}

std::string values_of(const std::vector<Header>& headers, std::string_view name) {
    std::string values;
    for (const Header& header : headers) {
        if (equal_ignoring_case(header.name, name))
            values.append(values.empty() ? "" : ", ").append(trim(header.value));
    }
    return values;
}

bool names_others(std::string_view list, const std::vector<Mailbox>& mailboxes) {
    std::set<std::string> known;
    for (const Mailbox& mailbox : mailboxes) known.insert(to_lower(mailbox.smtp));
    for (size_t at = 0; at < list.size();) {
        const std::string_view word = list.substr(at, list.find_first_of(" \t\r\n<>,;()\"'", at) - at);
        if (word.find('@') != npos && !known.contains(to_lower(word))) return true;
        at += word.size() + 1;
    }
    return false;
}

class HeaderWriter {
  public:
    HeaderWriter(const Message& message, const AddressBook& addresses)
        : message_(message),
          properties_(message.properties),
          addresses_(addresses),
          received_(split_headers(properties_.text(tags::transport_headers))) {}

    std::string write() {
        add_people();
        add_dates();
        const std::string subject = message_.subject();
        add("Subject", text_header("Subject", subject));
        if (const std::string text = properties_.text(topic); !subject.ends_with(text))
            add("Thread-Topic", text_header("Thread-Topic", text));
        add("Message-ID", raw_header("Message-ID", properties_.text(tags::message_id)));
        add("In-Reply-To", raw_header("In-Reply-To", properties_.text(tags::in_reply_to)));
        add("References", raw_header("References", properties_.text(references)));
        std::string categories;
        for (const std::string& category : properties_.texts(tags::categories))
            categories.append(categories.empty() ? "" : ", ").append(category);
        add("Keywords", text_header("Keywords", categories));
        add_properties();
        add("X-Message-Class", text_header("X-Message-Class", properties_.text(tags::message_class)));
        for (const std::string& field : other_fields(message_))
            lines_ += text_header(other_field_header, field);
        add("MIME-Version", "MIME-Version: 1.0\r\n");
        for (const Header& header : received_) {
            if (!to_lower(header.name).starts_with("content-"))
                lines_ += raw_header(header.name, header.value);
        }
        return std::move(lines_);
    }

  private:
    /// It takes the place of the header that the message arrived with.
    void add(std::string_view name, const std::string& lines) {
        if (lines.empty()) return;
        lines_ += lines;
        drop_received(name);
    }

    void drop_received(std::string_view name) {
        std::erase_if(received_,
                      [&](const Header& header) { return equal_ignoring_case(header.name, name); });
    }

    std::string received(std::string_view name) const { return values_of(received_, name); }

    void add_raw(std::string_view name, std::string_view value) { add(name, raw_header(name, value)); }

    /// Notes, contacts and calendar items need not be sent, and are then dated by their creation.
    bool is_kept_unsent() const {
        return std::ranges::any_of(std::array{"IPM.StickyNote", "IPM.Contact", "IPM.DistList",
                                              "IPM.Appointment", "IPM.Task", "IPM.Activity"},
                                   [&](std::string_view base_class) { return message_.is_a(base_class); });
    }

    void add_dates() {
        std::optional<int64_t> date = properties_.time(tags::submit_time);
        if (!date && received("Date").empty() && is_kept_unsent())
            date = properties_.time(tags::creation_time);
        if (date) add_raw("Date", mail_date(*date));
        if (const auto time = properties_.time(tags::delivery_time))
            add_raw("Delivery-Date", mail_date(*time));
    }

    /// For a property whose number is a place among `words`.
    void add_choice(std::string_view name, Tag tag, std::initializer_list<std::string_view> words) {
        const int64_t place = properties_.number(tag).value_or(-1);
        if (place >= 0 && place < std::ssize(words)) add_raw(name, std::data(words)[place]);
    }

    /// Each has the header that mail programs use for it, so that the mail reader finds it.
    void add_properties() {
        add_choice("Importance", tags::importance, {"low", "normal", "high"});
        add_choice("Sensitivity", tags::sensitivity,
                   {"Normal", "Personal", "Private", "Company-Confidential"});
        add_thread_index();
        if (const std::optional<int64_t> flags = properties_.number(tags::message_flags)) {
            add_raw("Status", (*flags & read_flag) != 0 ? "RO" : "O");
            drop_received("X-Mozilla-Status");
        }
        if (properties_.number(tags::flag_status).value_or(0) != 0) add_raw("X-Status", "F");
        add_receipt_request("Disposition-Notification-To", tags::wants_read_receipt);
        add_receipt_request("Return-Receipt-To", tags::wants_delivery_receipt);
    }

    /// It grows with each reply, and a line of mail has a limit.
    void add_thread_index() {
        constexpr size_t bytes_per_line = 45;
        const std::string_view index = properties_.bytes(tags::conversation_index);
        std::string words;
        for (size_t at = 0; at < index.size(); at += bytes_per_line)
            words += to_base64(index.substr(at, bytes_per_line)) + ' ';
        add_raw("Thread-Index", words);
    }

    void add_receipt_request(std::string_view name, Tag tag) {
        if ((properties_.number(tag).value_or(0) & 0xFF) == 0 || !received(name).empty()) return;
        const std::string lines = address_header(name, {addresses_.author_of(message_)});
        // A draft may have no author yet.
        lines.empty() ? add_raw(name, "<>") : add(name, lines);
    }

    void add_people() {
        const Mailbox author = addresses_.author_of(message_);
        add_addresses("From", {author});
        const Mailbox sender = addresses_.find(properties_, roles::sender);
        const bool is_author =
            sender.smtp.empty() ? sender.name == author.name : equal_ignoring_case(sender.smtp, author.smtp);
        if (!is_author) add_addresses("Sender", {sender});
        add_addresses("To", recipients(RecipientType::to, tags::shown_to));
        add_addresses("Cc", recipients(RecipientType::cc, tags::shown_cc));
        add_addresses("Bcc", recipients(RecipientType::bcc, tags::shown_bcc));
        add_addresses("Reply-To", reply_list());
    }

    /// The header that it arrived with may have addresses that the properties lack.
    void add_addresses(std::string_view name, std::vector<Mailbox> mailboxes) {
        const std::string original = received(name);
        for (Mailbox& mailbox : mailboxes) {
            // The header is the better witness.
            if (mailbox.is_inferred && original.find(mailbox.smtp) != npos) mailbox.smtp.clear();
        }
        std::string lines = address_header(name, mailboxes);
        if (names_others(original, mailboxes)) {
            const auto has_smtp = [](const Mailbox& mailbox) { return !mailbox.smtp.empty(); };
            if (lines.empty() || !std::all_of(mailboxes.begin(), mailboxes.end(), has_smtp)) {
                lines = raw_header(name, original) + address_header("X-" + std::string(name), mailboxes);
            } else {
                lines += raw_header("X-Original-" + std::string(name), original);
            }
        }
        add(name, lines);
    }

    std::vector<Mailbox> recipients(RecipientType type, Tag shown) const {
        std::vector<Mailbox> mailboxes;
        for (const Properties& recipient : message_.recipients) {
            if (type_of(recipient) == type) mailboxes.push_back(addresses_.find(recipient, roles::recipient));
        }
        if (!message_.recipients.empty()) return mailboxes;
        const std::string names = properties_.text(shown);
        for (size_t at = 0; at < names.size();) {
            const std::string name = names.substr(at, names.find(';', at) - at);
            at += name.size() + 1;
            Properties row;
            row.set(roles::recipient.name, types::narrow_string, name);
            mailboxes.push_back(addresses_.find(row, roles::recipient));
        }
        return mailboxes;
    }

    /// A count, a size, and entry ids that each have a size and are padded to four bytes.
    std::vector<Mailbox> reply_list() const {
        const std::string_view list = properties_.bytes(reply_recipients);
        std::vector<Mailbox> mailboxes;
        for (size_t at = 8; at + 4 <= list.size();) {
            const size_t size = load<uint32_t>(&list[at]);
            mailboxes.push_back(addresses_.find(list.substr(at + 4, size), properties_.charset));
            at += 4 + (size + 3) / 4 * 4;
        }
        return mailboxes;
    }

    const Message& message_;
    const Properties& properties_;
    const AddressBook& addresses_;
    std::vector<Header> received_;
    std::string lines_;
};

}  // namespace

std::string mail_headers(const Message& message, const AddressBook& addresses) {
    return HeaderWriter(message, addresses).write();
}

Mailbox split_mailbox(std::string_view text) {
    const size_t bracket = text.ends_with('>') ? text.rfind('<') : npos;
    if (bracket == npos) return {.smtp = std::string(text)};
    return {std::string(trim(text.substr(0, bracket))),
            std::string(text.substr(bracket + 1, text.size() - bracket - 2))};
}

std::vector<Mailbox> received_mailboxes(const Message& message, std::string_view header) {
    const std::string list =
        values_of(split_headers(message.properties.text(tags::transport_headers)), header);
    std::vector<Mailbox> mailboxes;
    if (list.find('@') == npos) return mailboxes;
    for (const std::string& text : parse_mailboxes(list)) mailboxes.push_back(split_mailbox(text));
    return mailboxes;
}

}  // namespace windrow::formats::mapi
