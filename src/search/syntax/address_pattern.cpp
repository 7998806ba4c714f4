#include "search/syntax/address_pattern.h"

#include <algorithm>
#include <array>

#include "analysis/addresses/addresses.h"
#include "analysis/addresses/domain_spellings.h"
#include "analysis/keys/address_keys.h"
#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/utf8.h"

namespace windrow::search {
namespace {

/// Only what the scanner would find whole can be in the index.
std::optional<std::string> as_address(const std::string& text) {
    analysis::AddressScanner scanner(text);
    if (!scanner.next() || scanner.begin() > 0 || scanner.end() < text.size()) return std::nullopt;
    return std::string(scanner.address());
}

std::optional<AddressPattern> parse_domain(std::string_view domain) {
    const bool with_subdomains = domain.starts_with("*.");
    if (with_subdomains) domain.remove_prefix(2);
    if (!as_address((with_subdomains ? "x@x." : "x@") + std::string(domain))) return std::nullopt;
    std::string key = analysis::make_domain_key(domain);
    AddressPattern pattern = {KeyRange::exactly(key)};
    key.back() = '.';
    if (with_subdomains) pattern.push_back(KeyRange::starting_with(key));
    return pattern;
}

/// As mail programs copy an address: "Ann Lee <ann@example.org>" or "mailto:ann@example.org".
std::string_view without_wrapping(std::string_view text) {
    constexpr std::string_view scheme = "mailto:";
    text = trim(text);
    if (const size_t open = text.rfind('<'); open != std::string_view::npos && text.ends_with('>'))
        text = text.substr(open + 1, text.size() - open - 2);
    if (text.size() > 2 && text.front() == '\'' && text.back() == '\'')
        text = text.substr(1, text.size() - 2);
    return equal_ignoring_case(text.substr(0, scheme.size()), scheme) ? text.substr(scheme.size()) : text;
}

std::optional<AddressPattern> parse_spelling(std::string folded) {
    if (folded.starts_with('@') || folded.starts_with("*@"))
        return parse_domain(folded.substr(folded.find('@') + 1));
    if (folded.ends_with('*')) {
        folded.pop_back();
        if (std::ranges::any_of(folded, analysis::is_safe_cut_after)) return std::nullopt;
        return AddressPattern{KeyRange::starting_with(analysis::make_key(analysis::Space::address, folded))};
    }
    const std::optional<std::string> address = as_address(folded);
    if (!address) return std::nullopt;
    const std::string key = analysis::make_untagged_key(*address);
    // Nothing that can follow a domain sorts before '+'.
    if (address->find('+') == std::string::npos) return AddressPattern{{key, key + ','}};
    return AddressPattern{KeyRange::exactly(key), KeyRange::starting_with(key + '+')};
}

}  // namespace

std::optional<AddressPattern> parse_address_pattern(std::string_view text) {
    const std::string written = escape_stray_bytes(text);
    const std::string folded(without_wrapping(analysis::fold_case(written)));
    std::optional<AddressPattern> pattern = parse_spelling(folded);
    const size_t sign = folded.rfind('@');
    if (!pattern || sign == std::string::npos) return pattern;

    // The index holds each domain as its document spells it.
    const size_t start = folded.compare(sign, 3, "@*.") == 0 ? sign + 3 : sign + 1;
    const size_t end = std::max(start, folded.size() - (folded.ends_with('*') ? 1 : 0));
    const std::string domain = folded.substr(start, end - start);
    std::string_view unfolded = without_wrapping(written);
    unfolded = unfolded.substr(0, unfolded.find_last_not_of('*') + 1);
    unfolded.remove_prefix(std::min(unfolded.rfind('@') + start - sign, unfolded.size()));
    for (const std::string& spelling :
         analysis::spellings_of_domain(analysis::fold_case(unfolded) == domain ? unfolded : domain)) {
        if (spelling == domain) continue;
        if (const auto other = parse_spelling(std::string(folded).replace(start, end - start, spelling)))
            pattern->insert(pattern->end(), other->begin(), other->end());
    }
    return pattern;
}

bool covers(const AddressPattern& pattern, std::string_view address) {
    const std::array keys = {analysis::make_key(analysis::Space::address, address),
                             analysis::make_untagged_key(address),
                             analysis::make_domain_key(address.substr(address.rfind('@') + 1))};
    return std::ranges::any_of(pattern, [&](const KeyRange& range) {
        return std::ranges::any_of(
            keys, [&](const std::string& key) { return key >= range.first && key < range.end; });
    });
}

}  // namespace windrow::search
