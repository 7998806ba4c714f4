#include "query/address_pattern.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/utf8.h"
#include "store/address_keys.h"
#include "text/addresses.h"
#include "text/folding.h"

namespace windrow {
namespace {

/// Only what the scanner would find whole can be in the index.
std::optional<std::string> as_address(const std::string& text) {
    AddressScanner scanner(text);
    if (!scanner.next() || scanner.begin() > 0 || scanner.end() < text.size()) return std::nullopt;
    return scanner.address();
}

std::optional<AddressPattern> parse_domain(std::string_view domain) {
    const bool with_subdomains = domain.starts_with("*.");
    if (with_subdomains) domain.remove_prefix(2);
    if (!as_address((with_subdomains ? "x@x." : "x@") + std::string(domain))) return std::nullopt;
    std::string key;
    AddressPattern pattern = {KeyRange::exactly(set_domain_key(key, domain))};
    key.back() = '.';
    if (with_subdomains) pattern.push_back(KeyRange::starting_with(key));
    return pattern;
}

}  // namespace

std::optional<AddressPattern> parse_address_pattern(std::string_view text) {
    const std::string whole = fold_case(escape_stray_bytes(text));
    text = trim(whole);
    // As mail programs copy an address: "Ann Lee <ann@example.org>" or "mailto:ann@example.org".
    if (const size_t open = text.rfind('<'); open != std::string_view::npos && text.ends_with('>')) {
        text = text.substr(open + 1, text.size() - open - 2);
    }
    if (text.size() > 2 && text.front() == '\'' && text.back() == '\'')
        text = text.substr(1, text.size() - 2);
    std::string folded(text);
    if (folded.starts_with("mailto:")) folded.erase(0, folded.find(':') + 1);

    if (folded.starts_with('@') || folded.starts_with("*@"))
        return parse_domain(folded.substr(folded.find('@') + 1));
    if (folded.ends_with('*')) {
        folded.pop_back();
        if (std::ranges::any_of(folded, is_safe_cut_after)) return std::nullopt;
        return AddressPattern{KeyRange::starting_with(make_key(Space::address, folded))};
    }
    const std::optional<std::string> address = as_address(folded);
    if (!address) return std::nullopt;
    std::string key;
    set_untagged_key(key, *address);
    // Nothing that can follow a domain sorts before '+'.
    if (!has_tag(*address)) return AddressPattern{{key, key + ','}};
    return AddressPattern{KeyRange::exactly(key), KeyRange::starting_with(key + '+')};
}

}  // namespace windrow
