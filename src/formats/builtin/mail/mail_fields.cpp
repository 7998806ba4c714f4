#include "formats/builtin/mail/mail_fields.h"

#include <gmime/gmime.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/ascii.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "formats/builtin/mail/mail_dates.h"
#include "formats/builtin/mail/mailboxes.h"
#include "model/field_table.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

constexpr auto heading = std::to_array<std::pair<std::string_view, Field>>({
    {"from", Field::from},
    {"to", Field::to},
    {"cc", Field::cc},
    {"bcc", Field::bcc},
    {"date", Field::date},
    {"subject", Field::subject},
    {"message-id", Field::message_id},
    {"in-reply-to", Field::in_reply_to},
    {"references", Field::references},
});

/// Whether the header holds message ids, which would pass for addresses.
bool holds_ids(std::string_view name) {
    constexpr auto endings =
        std::to_array<std::string_view>({"message-id", "messageid", "msgid", "msg-id", "content-id",
                                         "references", "in-reply-to", "supersedes"});
    return std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) {
        return name.size() >= ending.size() &&
               equal_ignoring_case(name.substr(name.size() - ending.size()), ending);
    });
}

/// Routing, signature and spam-filter headers would be half of all words in a mailbox, and nobody wrote them.
bool is_worth_keeping(std::string_view name, std::string_view value) {
    constexpr auto telling = std::to_array<std::string_view>(
        {"from",   "to",       "cc",       "bcc",     "date",         "subject",        "reply-to",
         "sender", "comments", "keywords", "summary", "organization", "newsgroups",     "thread-topic",
         "x-from", "x-to",     "x-cc",     "x-bcc",   "x-folder",     "x-gmail-labels", "x-originating-ip"});
    if (value.find('@') != npos) return !holds_ids(name) && !equal_ignoring_case(name, "dkim-signature");
    return std::ranges::any_of(telling,
                               [&](std::string_view each) { return equal_ignoring_case(each, name); });
}

/// The "for <ann@example.org>" of a Received header. Whatever else looks like an address there is an id.
std::string_view delivery_clause(std::string_view received) {
    const size_t start = received.rfind("for", received.rfind('@'));
    if (start == npos || start == 0 || !is_space(received[start - 1])) return {};
    const std::string_view clause = received.substr(start, received.find(';', start) - start);
    return clause.size() > 3 && is_space(clause[3]) ? clause : std::string_view();
}

/// GMime gets encoded words in UTF-8 only, so that it never chooses a charset.
std::string as_utf8_word(std::string_view text) {
    const std::unique_ptr<char, decltype(&g_free)> base64(
        g_base64_encode(reinterpret_cast<const guchar*>(text.data()), text.size()), g_free);
    return std::string("=?utf-8?b?") + base64.get() + "?=";
}

struct Tally {
    size_t letters = 0;
    size_t at_signs = 0;

    void add(std::string_view text) {
        for (const char c : text) {
            letters += is_alphanumeric(c) || !is_ascii(c);
            at_signs += c == '@';
        }
    }
};

}  // namespace

MailFields::MailFields(const MimeHeaders& headers, std::string_view charset, Sink& sink)
    : headers_(headers), charset_(charset), sink_(sink), written_(headers.all().size()) {}

void MailFields::write_heading() {
    for (const auto& [name, field] : heading) {
        for (size_t number = 0; number < written_.size(); ++number) {
            const MimeHeaders::Header& header = headers_.all()[number];
            if (!equal_ignoring_case(header.name, name)) continue;
            written_[number] = write_field(field, header.value);
            if (written_[number] && !built_in_info(field).has(FieldInfo::repeats)) break;
        }
    }
}

bool MailFields::write_page_heading() {
    const std::string title = decode_header(headers_.find("subject"), charset_);
    sink_.value(Field::title, title);
    write_date(headers_.find("date"));
    const std::string_view url = headers_.find("snapshot-content-location");
    sink_.value(Field::url, decode_header(url.empty() ? headers_.find("content-location") : url, charset_));
    return !title.empty();
}

void MailFields::write_other_headers() {
    std::string line;
    std::string_view last_recipient;
    for (size_t number = 0; number < written_.size(); ++number) {
        auto [name, value] = headers_.all()[number];
        if (equal_ignoring_case(name, "received")) {
            value = delivery_clause(value);
            if (value.empty() || value == std::exchange(last_recipient, value)) continue;
        }
        if (name == other_field_header && (line = decode_header(value, charset_)).find(':') != npos) {
            sink_.value(Field::header, trim(line));
            continue;
        }
        if (written_[number] || !is_worth_keeping(name, value)) continue;
        line.assign(name).append(": ").append(decode_header(value, charset_));
        sink_.value(Field::header, trim(line));
    }
}

bool MailFields::write_field(Field field, std::string_view value) {
    switch (field) {
        case Field::date: return write_date(value);
        case Field::subject: sink_.value(field, trim(decode_header(value, charset_))); return true;
        case Field::message_id:
        case Field::in_reply_to:
        case Field::references: return write_ids(field, value);
        default: return write_addresses(field, value);
    }
}

/// GMime skips what it cannot parse without saying so. Counting what went in and came out shows it.
bool MailFields::write_addresses(Field field, std::string_view value) {
    const std::string text = decode_header(value, charset_);
    if (const auto plain = value.find("=?") == npos ? parse_plain_mailboxes(text) : std::nullopt) {
        for (const std::string& mailbox : *plain) sink_.value(field, mailbox);
        return true;
    }
    const std::vector<std::string> mailboxes =
        parse_mailboxes(value.find("=?") == npos ? text : decode_header(value, charset_, as_utf8_word));
    Tally given;
    given.add(text);
    Tally parsed;
    for (const std::string& mailbox : mailboxes) {
        parsed.add(mailbox);
        sink_.value(field, mailbox);
    }
    if (!mailboxes.empty() && parsed.at_signs >= given.at_signs) return parsed.letters >= given.letters;
    sink_.value(field, trim(text));
    return true;
}

bool MailFields::write_date(std::string_view value) {
    const std::optional<int64_t> seconds = parse_mail_date(value);
    if (seconds) sink_.value(Field::date, format_utc(*seconds));
    return seconds.has_value();
}

bool MailFields::write_ids(Field field, std::string_view value) {
    std::string text = decode_header(value, charset_);
    if (text.find('<') == npos) {
        if (text.empty() || (field != Field::message_id && text.find(' ') != npos)) return false;
        text = '<' + text + '>';
    }
    bool found = false;
    for (size_t end = 0, begin = 0; (begin = text.find('<', end)) != npos;) {
        for (end = begin + 1; end < text.size() && text[end] != '<' && text[end] != '>';) ++end;
        std::string id = text.substr(begin, end - begin) + '>';
        std::erase_if(id, is_space);
        if (id == "<>") continue;
        sink_.value(field, id);
        found = true;
        if (field == Field::message_id) break;
    }
    return found;
}

}  // namespace windrow::formats
