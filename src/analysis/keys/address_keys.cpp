#include "analysis/keys/address_keys.h"

#include <algorithm>

#include "base/serial.h"
#include "base/simd.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;

size_t last_label_start(PaddedView domain) {
    if (domain.size() > 32) return domain.rfind('.') + 1;
    const auto dots_at = [&](size_t at) {
        return top_bits(load<ByteVector>(domain.data() + at) == '.') << at;
    };
    return std::bit_width((dots_at(0) | dots_at(16)) & ~(~uint64_t{0} << domain.size()));
}

/// Writes as many bytes as the domain has, and padding.
char* reverse_labels(PaddedView domain, char* out) {
    for (size_t start = 0; (start = last_label_start(domain)) > 0; domain = domain.first(start - 1)) {
        out = domain.from(start).copy_to(out);
        *out++ = '.';
    }
    return domain.copy_to(out);
}

}  // namespace

PaddedView AddressEntryWriter::untagged_key(PaddedView address) {
    const size_t sign = address.find('@');
    const size_t tag = std::min(address.find('+'), sign);
    char* out = key_.room_for(1 + address.size());
    *out++ = static_cast<char>(Space::address);
    for (const PaddedView part : {address.first(tag), address.from(sign), address.first(sign).from(tag)})
        out = part.copy_to(out);
    return key_.up_to(out);
}

PaddedView AddressEntryWriter::domain_key(PaddedView domain) {
    char* out = key_.room_for(domain.size() + 2);
    *out = static_cast<char>(Space::domain);
    out = reverse_labels(domain, out + 1);
    *out = '@';
    return key_.up_to(out + 1);
}

std::string make_untagged_key(std::string_view address) {
    return std::string(AddressEntryWriter().untagged_key(PaddedBuffer().assign(address)));
}

std::string make_domain_key(std::string_view domain) {
    return std::string(AddressEntryWriter().domain_key(PaddedBuffer().assign(domain)));
}

bool is_untagged_key(std::string_view key) {
    return key.find('+', key.find('@')) != npos;
}

std::string domain_of_key(std::string_view key) {
    // Reversing twice restores it.
    return make_domain_key(key.substr(1, key.size() - 2)).substr(1, key.size() - 2);
}

std::string address_of_entry(std::string_view key, std::string_view payload) {
    if (space_of(key) == Space::domain) {
        ByteReader in(payload);
        AddressPlace place;
        unpack_from(in, place);
        return (std::string(in.rest()) += '@') += domain_of_key(key);
    }
    const size_t sign = key.find('@');
    const size_t tag = std::min(key.find('+', sign), key.size());
    return (std::string(key.substr(1, sign - 1)) += key.substr(tag)) += key.substr(sign, tag - sign);
}

}  // namespace windrow::analysis
