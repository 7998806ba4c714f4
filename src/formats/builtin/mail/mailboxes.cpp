#include "formats/builtin/mail/mailboxes.h"

#include <gmime/gmime.h>

#include <algorithm>
#include <memory>

#include "base/ascii.h"
#include "base/parsing.h"
#include "extract/charset/charset.h"
#include "formats/builtin/mail/transfer_encoding.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Exchange wraps a foreign address as IMCEA, its type, a hyphen, the address with +XX escapes, and a domain
/// of its own. Returns the SMTP address inside, if there is one.
std::string unwrap_imcea(std::string address) {
    if (!equal_ignoring_case(std::string_view(address).substr(0, 5), "imcea")) return address;
    const std::string_view local = std::string_view(address).substr(0, address.rfind('@'));
    if (local.find('-') == npos) return address;
    std::string inner = decode_hex_escapes(local.substr(local.find('-') + 1), '+');
    // Notes wraps a whole mailbox, and adds its own domains: "Ann <ann@example.org>@SALES".
    inner.erase(0, inner.rfind('<') + 1);
    const size_t at_sign = inner.find('@');
    if (at_sign == 0 || at_sign == npos) return address;
    inner.resize(std::min(inner.find_first_of(">@", at_sign + 1), inner.size()));
    const bool is_smtp =
        inner.find('.', at_sign) != npos && !inner.starts_with('_') &&
        std::none_of(inner.begin(), inner.end(), [](char c) { return c <= ' ' || c == '/'; });
    return is_smtp ? inner : address;
}

void collect_mailboxes(InternetAddressList* list, std::string_view written, std::vector<std::string>& out) {
    for (int number = 0; number < internet_address_list_length(list); ++number) {
        InternetAddress* entry = internet_address_list_get_address(list, number);
        if (INTERNET_ADDRESS_IS_GROUP(entry)) {
            InternetAddressList* members = internet_address_group_get_members(INTERNET_ADDRESS_GROUP(entry));
            // An empty group is how a recipient without an address is written.
            const char* name = internet_address_get_name(entry);
            if (internet_address_list_length(members) == 0 && name != nullptr && *name != '\0')
                out.push_back(extract::to_utf8(name));
            collect_mailboxes(members, written, out);
            continue;
        }
        InternetAddressMailbox* mailbox = INTERNET_ADDRESS_MAILBOX(entry);
        std::string address = internet_address_mailbox_get_addr(mailbox);
        // GMime turns punycode into Unicode, but people search for what was written.
        if (!std::all_of(address.begin(), address.end(), is_ascii) && written.find("xn--") != npos)
            address = internet_address_mailbox_get_idn_addr(mailbox);
        address = unwrap_imcea(std::move(address));
        const char* given_name = internet_address_get_name(entry);
        const std::string name(trim(given_name != nullptr ? given_name : ""));
        if (address.empty() && name.empty()) continue;
        if (address.empty() || name.empty()) {
            out.push_back(extract::to_utf8(name + address));
        } else {
            out.push_back(extract::to_utf8(std::string(name).append(" <").append(address).append(">")));
        }
    }
}

/// Removes the first few hundred bytes' worth of addresses from a list, and returns them.
std::string_view take_batch(std::string_view& list) {
    constexpr size_t usual_size = 512;
    bool quoted = false;
    bool after_address = false;
    size_t end = 0;
    for (; end < list.size(); ++end) {
        const char c = list[end];
        if (c == '\\') ++end;
        if (c == '"') quoted = !quoted;
        if (quoted) continue;
        if (c == ',' && after_address && end >= usual_size) break;
        after_address = c == '@' || (after_address && c != ',');
    }
    const std::string_view batch = list.substr(0, end);
    list.remove_prefix(std::min(end + 1, list.size()));
    return batch;
}

/// Removes and returns runs of letters, digits and `others`, with one `joint` between each and the next.
std::string_view take_joined(std::string_view& text, std::string_view others, char joint) {
    const auto is_in_run = [&](size_t at) {
        return at < text.size() && (is_alphanumeric(text[at]) || std::ranges::count(others, text[at]) > 0);
    };
    size_t end = 0;
    while (is_in_run(end) || (end > 0 && is_in_run(end + 1) && text[end] == joint)) ++end;
    const std::string_view taken = text.substr(0, end);
    text.remove_prefix(end);
    return taken;
}

/// Empty unless the text starts with one.
std::string_view take_plain_address(std::string_view& text) {
    std::string_view rest = text;
    if (take_joined(rest, "_-+", '.').empty() || !take_prefix(rest, "@")) return {};
    const std::string_view domain = take_joined(rest, "-", '.');
    // Punycode and Exchange's wrapping are to be undone.
    if (domain.empty() || domain.find("--") != npos || equal_ignoring_case(text.substr(0, 5), "imcea"))
        return {};
    const std::string_view address(text.begin(), rest.begin());
    text = rest;
    return address;
}

/// Empty unless the text starts with one.
std::string take_plain_mailbox(std::string_view& text) {
    if (const std::string_view bare = take_plain_address(text); !bare.empty()) return std::string(bare);
    const bool is_quoted = take_prefix(text, "\"");
    const std::string_view name = take_joined(text, is_quoted ? "-_.,'" : "-_", ' ');
    if ((is_quoted && !take_prefix(text, "\"")) || !take_prefix(text, name.empty() ? "<" : " <")) return {};
    const std::string_view address = take_plain_address(text);
    if (address.empty() || !take_prefix(text, ">")) return {};
    return name.empty() ? std::string(address) : std::string(name).append(" <").append(address).append(">");
}

}  // namespace

void start_gmime() {
    [[maybe_unused]] static const bool started = (g_mime_init(), true);
}

/// On some lists GMime takes quadratic time, or recurses for each byte, so it gets them in small batches.
std::vector<std::string> parse_mailboxes(std::string_view text) {
    constexpr size_t largest_batch = 2048;
    start_gmime();
    std::vector<std::string> mailboxes;
    while (!text.empty()) {
        const std::string batch(take_batch(text));
        if (batch.size() > largest_batch) continue;
        const std::unique_ptr<InternetAddressList, decltype(&g_object_unref)> list(
            internet_address_list_parse(nullptr, batch.c_str()), g_object_unref);
        if (list) collect_mailboxes(list.get(), batch, mailboxes);
    }
    return mailboxes;
}

std::optional<std::vector<std::string>> parse_plain_mailboxes(std::string_view text) {
    // The library is not given a longer one.
    constexpr size_t longest_mailbox = 512;
    std::vector<std::string> mailboxes;
    do {
        text = trim(text);
        const std::string& mailbox = mailboxes.emplace_back(take_plain_mailbox(text));
        if (mailbox.empty() || mailbox.size() > longest_mailbox) return std::nullopt;
    } while (take_prefix(text, ","));
    return text.empty() ? std::optional(std::move(mailboxes)) : std::nullopt;
}

}  // namespace windrow::formats
