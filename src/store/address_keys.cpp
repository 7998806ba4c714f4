#include "store/address_keys.h"

#include <algorithm>

#include "base/serial.h"
#include "base/simd.h"

namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Writes as many bytes as the domain has.
void reverse_labels(std::string_view domain, char* out) {
    char* end = out + domain.size();
    for (size_t dot = 0; (dot = domain.find('.')) != npos; domain.remove_prefix(dot + 1)) {
        end = std::copy_backward(domain.begin(), domain.begin() + dot, end);
        *--end = '.';
    }
    copy_bytes(domain, out);
}

}  // namespace

std::string& set_address_key(std::string& key, std::string_view address) {
    key.clear();
    return (key += static_cast<char>(Space::address)) += address;
}

std::string& set_untagged_key(std::string& key, std::string_view address) {
    const size_t sign = address.find('@');
    const size_t tag = std::min(address.find('+'), sign);
    return (set_address_key(key, address.substr(0, tag)) += address.substr(sign)) +=
           address.substr(tag, sign - tag);
}

std::string& set_domain_key(std::string& key, std::string_view domain) {
    key.resize(domain.size() + 2);
    key.front() = static_cast<char>(Space::domain);
    reverse_labels(domain, &key[1]);
    key.back() = '@';
    return key;
}

bool has_tag(std::string_view address) {
    return address.find('+') != npos;
}

bool is_untagged_key(std::string_view key) {
    return key.find('+', key.find('@')) != npos;
}

std::string domain_of_key(std::string_view key) {
    const std::string_view reversed = key.substr(1, key.size() - 2);
    std::string domain(reversed);
    reverse_labels(reversed, domain.data());
    return domain;
}

std::string address_of_entry(std::string_view key, const Posting& posting) {
    if (space_of(key) == Space::domain) {
        ByteReader in(posting.payload);
        AddressPlace place;
        unpack_from(in, place);
        return (std::string(in.rest()) += '@') += domain_of_key(key);
    }
    const size_t sign = key.find('@');
    const size_t tag = std::min(key.find('+', sign), key.size());
    return (std::string(key.substr(1, sign - 1)) += key.substr(tag)) += key.substr(sign, tag - sign);
}

}  // namespace windrow
