#include <arpa/inet.h>

#include <algorithm>

#include "analysis/entities/entity_readers.h"
#include "analysis/keys/address_keys.h"
#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/checksum.h"
#include "base/utf8.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;

bool starts_ignoring_case(std::string_view text, std::string_view start) {
    return equal_ignoring_case(text.substr(0, start.size()), start);
}

EntityReading read_address(int family, std::string_view text, std::string_view characters) {
    std::string_view written = text.substr(0, INET6_ADDRSTRLEN);
    written = written.substr(0, written.find_first_not_of(characters));
    if (written.size() < text.size() && is_alphanumeric(text[written.size()]) && !written.ends_with('.'))
        return {};
    while (written.ends_with('.') || (written.ends_with(':') && !written.ends_with("::")))
        written.remove_suffix(1);
    if (std::ranges::count(written, family == AF_INET ? '.' : ':') < 2) return {};
    std::string key("\0\0\0\0\0\0\0\0\0\0\xFF\xFF\0\0\0\0", 16);
    if (::inet_pton(family, std::string(written).c_str(), &key[family == AF_INET ? 12 : 0]) != 1) return {};
    return {written.size(), key};
}

}  // namespace

EntityReading read_ip(std::string_view text) {
    const size_t mark = std::ranges::find_if_not(text.substr(0, 5), is_alphanumeric) - text.begin();
    if (mark == text.size()) return {};
    if (text[mark] == '.')
        return is_digit(text[0]) ? read_address(AF_INET, text, "0123456789.") : EntityReading();
    if (text[mark] != ':') return {};
    const EntityReading address = read_address(AF_INET6, text, "0123456789abcdefABCDEF:.");
    // Without a digit it is more likely source code, such as "Face::add".
    return std::ranges::any_of(text.substr(0, address.size), is_digit) ? address : EntityReading();
}

std::string url_key(std::string_view written) {
    const std::string folded = fold_case(written);
    std::string_view rest = folded;
    if (const size_t colon = rest.find("://"); colon < rest.find_first_of("/?#"))
        rest.remove_prefix(colon + 3);
    std::string_view host = rest.substr(0, rest.find_first_of("/?#"));
    rest.remove_prefix(host.size());
    host.remove_prefix(host.rfind('@') + 1);
    host = host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
    if (host.starts_with("www.")) host.remove_prefix(4);
    if (host.ends_with('.')) host.remove_suffix(1);
    if (host.empty()) return {};
    if (rest.starts_with('/')) rest.remove_prefix(1);
    if (rest.ends_with('/')) rest.remove_suffix(1);
    std::string key = make_domain_key(host).substr(1);
    key.back() = '/';
    key += rest;
    return key.size() > longest_url_key ? key.substr(0, longest_url_key) + hash128(key) : key;
}

EntityReading read_url(std::string_view text) {
    size_t start = 0;
    for (const std::string_view opening : {"http://", "https://", "ftp://", "ftps://", "sftp://", "www."}) {
        if (starts_ignoring_case(text, opening)) start = opening.size();
    }
    if (start == 0) return {};
    size_t end = start;
    for (size_t next = end, depth = 0; next < text.size(); end = next) {
        const int c = next_character(text, next);
        const bool closes = c == ')' || c == ']';
        if (c <= ' ' || (closes && depth == 0)) break;
        if (c < 0x80 ? std::string_view("<>\"\\`{}|").find(static_cast<char>(c)) != npos
                     : look_up_character(c).role != Role::letter)
            break;
        depth += (c == '(' || c == '[') - closes;
    }
    end = text.substr(0, end).find_last_not_of(".,;:!?'*([") + 1;
    if (end <= start || (start == 4 && text.substr(0, end).find('.', start) == npos)) return {};
    std::string key = url_key(text.substr(0, end));
    return key.empty() ? EntityReading() : EntityReading{end, std::move(key)};
}

}  // namespace windrow::analysis
