#include "formats/outlook/addresses.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/outlook/headers.h"

namespace windrow::formats::mapi {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t most_known = 500'000;

bool is_smtp(std::string_view text) {
    const size_t at = text.rfind('@');
    if (at == npos || at == 0 || at + 1 == text.size() || text[0] == '/') return false;
    return std::all_of(text.begin() + at + 1, text.end(), [](char c) {
        return is_alphanumeric(c) || !is_ascii(c) || c == '.' || c == '-' || c == '_';
    });
}

std::string_view without_marks(std::string_view text) {
    text = trim(text);
    while (text.size() >= 2 &&
           ((text.front() == '\'' && text.back() == '\'') || (text.front() == '<' && text.back() == '>')))
        text = trim(text.substr(1, text.size() - 2));
    return text;
}

bool has_dotted_domain(std::string_view address) {
    return address.find('.', address.rfind('@')) != npos;
}

/// Gateways add to an address, as in "Ann <ann@example.org>@SALES". All of the text if it holds none.
std::string_view internet_address_in(std::string_view text) {
    std::string_view inner = text.substr(text.rfind('<') + 1);
    inner = inner.substr(0, inner.find_first_of(">@", inner.find('@') + 1));
    return is_smtp(inner) && has_dotted_domain(inner) ? inner : text;
}

/// Keeps the first address of each kind.
void offer(Mailbox& mailbox, std::string_view type, std::string_view address) {
    address = without_marks(address);
    if (equal_ignoring_case(address.substr(0, 5), "smtp:")) address.remove_prefix(5);
    std::string unwrapped;
    // IMCEAEX-_O=ACME_CN=ANN+20LEE@example.com wraps the EX address /O=ACME/CN=ANN LEE.
    const size_t dash = address.find('-');
    if (equal_ignoring_case(address.substr(0, 5), "imcea") && is_smtp(address) && dash < address.rfind('@')) {
        unwrapped = address.substr(dash + 1, address.rfind('@') - dash - 1);
        std::replace(unwrapped.begin(), unwrapped.end(), '_', '/');
        unwrapped = extract::to_utf8(decode_hex_escapes(unwrapped, '+'));
        type = address.substr(5, dash - 5);
        address = unwrapped;
    }
    if (!equal_ignoring_case(type, "smtp")) address = internet_address_in(address);
    if (is_smtp(address) && (equal_ignoring_case(type, "smtp") || has_dotted_domain(address))) {
        if (mailbox.smtp.empty()) mailbox.smtp = address;
    } else if (mailbox.other.empty() && !equal_ignoring_case(address, mailbox.name)) {
        mailbox.other = address;
        mailbox.other_type = type;
    }
}

std::string take_string(std::string_view& rest, bool is_wide, std::string_view charset) {
    const size_t width = is_wide ? 2 : 1;
    size_t end = 0;
    while (end + width <= rest.size() && (rest[end] != 0 || rest[end + width - 1] != 0)) end += width;
    const std::string_view bytes = rest.substr(0, end);
    rest.remove_prefix(std::min(rest.size(), end + width));
    return decode_string(bytes, is_wide, charset);
}

/// The two kinds of entry id that hold an address: [MS-OXCDATA] 2.2.5.
void offer_entry_id(Mailbox& mailbox, std::string_view entry_id, std::string_view charset) {
    constexpr std::string_view one_off{"\x81\x2B\x1F\xA4\xBE\xA3\x10\x19\x9D\x6E\x00\xDD\x01\x0F\x54\x02",
                                       16};
    constexpr std::string_view exchange = "\xDC\xA7\x40\xC8\xC0\x42\x10\x1A\xB4\xB9\x08";
    if (entry_id.size() < 28) return;
    if (entry_id.substr(4).starts_with(one_off)) {
        const bool is_wide = (load<uint16_t>(&entry_id[22]) & 0x8000) != 0;
        std::string_view rest = entry_id.substr(24);
        const std::string name = take_string(rest, is_wide, charset);
        const std::string type = take_string(rest, is_wide, charset);
        offer(mailbox, type, take_string(rest, is_wide, charset));
        if (mailbox.name.empty()) mailbox.name = name;
    } else if (entry_id.substr(4).starts_with(exchange)) {
        offer(mailbox, "EX", decode_string(entry_id.substr(28), false, charset));
    }
}

Mailbox read_mailbox(const Properties& properties, const Role& role) {
    constexpr Tag address_in_organisation = 0x403E;
    Mailbox mailbox{std::string(without_marks(properties.text(role.name)))};
    offer(mailbox, "SMTP", properties.text(role.smtp));
    offer(mailbox, properties.text(role.type), properties.text(role.address));
    offer_entry_id(mailbox, properties.bytes(role.entry_id), properties.charset);
    if (role.name == roles::recipient.name) offer(mailbox, "SMTP", properties.text(address_in_organisation));
    const std::string key = decode_string(properties.bytes(role.search_key), false, properties.charset);
    if (const size_t colon = key.find(':'); colon != npos && is_letter(key[0]))
        offer(mailbox, key.substr(0, colon), to_lower(key.substr(colon + 1)));
    return mailbox;
}

/// A recipient whose mailbox has moved has its earlier Exchange address in one of these.
constexpr std::array<Role, 2> other_recipient_addresses = {Role{.entry_id = 0x5FF7},
                                                           Role{.search_key = 0x300B}};

/// The accounts that sent or received an item. Outlook stamps it with "NUMBER\1ADDRESS\1NAME", and as a rule
/// names an Exchange account by its SMTP address.
std::vector<Mailbox> accounts_of(const Properties& properties) {
    constexpr Tag primary_account = 0x0E28;
    constexpr Tag next_account = 0x0E29;
    constexpr Tag account_name = 0x088580;
    constexpr Tag account_stamp = 0x088581;
    std::vector<Mailbox> accounts;
    for (const std::string& stamp : {properties.text(primary_account), properties.text(next_account),
                                     properties.text(account_stamp) + '\1' + properties.text(account_name)}) {
        const size_t first = stamp.find('\1');
        const size_t last = stamp.rfind('\1');
        if (first != last)
            accounts.push_back(
                {.name = stamp.substr(last + 1), .other = stamp.substr(first + 1, last - first - 1)});
    }
    return accounts;
}

}  // namespace

RecipientType type_of(const Properties& recipient) {
    // The high bits are flags.
    const int64_t type = recipient.number(recipient_type).value_or(1) & 0xF;
    return type <= 3 ? static_cast<RecipientType>(type) : RecipientType::to;
}

void AddressBook::learn_from(const Message& message) {
    const auto learn = [&](const Mailbox& mailbox) {
        if (!mailbox.smtp.empty() && mailbox.other.starts_with('/') && known_.size() < most_known)
            known_.try_emplace(to_lower(mailbox.other), mailbox.smtp);
    };
    for (const Role& role : {roles::author, roles::sender, roles::receiver, roles::addressee})
        learn(read_mailbox(message.properties, role));
    for (const Properties& recipient : message.recipients) learn(read_mailbox(recipient, roles::recipient));
}

bool AddressBook::infer(Mailbox mailbox, std::string_view smtp) {
    const std::string key = to_lower(mailbox.other);
    if (!key.starts_with('/') || knows(key) || inferred_.contains(key) || inferred_.size() >= most_known)
        return false;
    offer(mailbox, "SMTP", smtp);
    if (mailbox.name.find(' ') == npos) offer(mailbox, "", mailbox.name);
    if (!mailbox.smtp.empty()) inferred_.emplace(key, mailbox.smtp);
    return mailbox.smtp.empty();
}

void AddressBook::infer_from(const Message& message) {
    for (Mailbox& account : accounts_of(message.properties)) infer(std::move(account));
    for (const Role& role : roles::contact) infer(read_mailbox(message.properties, role));
    for (const Role& role : roles::bystanders) infer(read_mailbox(message.properties, role));
    for (const Properties& recipient : message.recipients) {
        const std::string smtp = recipient.text(roles::recipient.smtp);
        if (smtp.empty()) continue;
        for (const Role& role : other_recipient_addresses) infer(read_mailbox(recipient, role), smtp);
    }
}

void AddressBook::infer_from_headers(const Message& message) {
    for (const auto& [role, header] :
         {std::pair(roles::author, "From"), std::pair(roles::sender, "Sender")}) {
        const Mailbox mailbox = read_mailbox(message.properties, role);
        if (!infer(mailbox)) continue;
        if (const auto received = received_mailboxes(message, header); received.size() == 1)
            infer(mailbox, received.front().smtp);
    }
    std::optional<std::unordered_multimap<std::string, std::string>> by_name;
    for (const Properties& recipient : message.recipients) {
        const Mailbox mailbox = read_mailbox(recipient, roles::recipient);
        if (!infer(mailbox) || mailbox.name.empty()) continue;
        if (!by_name) {
            by_name.emplace();
            for (const char* header : {"To", "Cc"}) {
                for (const Mailbox& each : received_mailboxes(message, header))
                    by_name->emplace(each.name, each.smtp);
            }
        }
        if (by_name->count(mailbox.name) == 1) infer(mailbox, by_name->find(mailbox.name)->second);
    }
}

Mailbox AddressBook::find(const Properties& properties, const Role& role) const {
    Mailbox mailbox = read_mailbox(properties, role);
    resolve(mailbox);
    return mailbox;
}

Mailbox AddressBook::find(std::string_view entry_id, std::string_view charset) const {
    Mailbox mailbox;
    offer_entry_id(mailbox, entry_id, charset);
    resolve(mailbox);
    return mailbox;
}

Mailbox AddressBook::author_of(const Message& message) const {
    Mailbox author = find(message.properties, roles::author);
    if (!author.smtp.empty()) return author;
    Mailbox sender = find(message.properties, roles::sender);
    const bool is_nobody = author.name.empty() && author.other.empty();
    return is_nobody || (author.name == sender.name && !sender.smtp.empty()) ? std::move(sender)
                                                                             : std::move(author);
}

void AddressBook::resolve(Mailbox& mailbox) const {
    if (!mailbox.smtp.empty()) return;
    const std::string key = to_lower(mailbox.other);
    const bool asks_fallback = fallback_ && key.starts_with('/') && !knows(key) && !inferred_.contains(key);
    const AddressBook& book = asks_fallback ? fallback_(key) : *this;
    if (const auto found = book.known_.find(key); found != book.known_.end()) {
        mailbox.smtp = found->second;
    } else if (is_smtp(mailbox.name) && mailbox.name.find(' ') == npos) {
        offer(mailbox, "SMTP", mailbox.name);
    } else if (const auto guess = book.inferred_.find(key); guess != book.inferred_.end()) {
        mailbox.smtp = guess->second;
        mailbox.is_inferred = true;
    }
}

}  // namespace windrow::formats::mapi
