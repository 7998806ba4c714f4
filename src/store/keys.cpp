#include "store/keys.h"

namespace windrow {

namespace {

void append_reversed(std::string& out, std::string_view domain) {
    for (size_t dot = 0; (dot = domain.rfind('.')) != std::string_view::npos;
         domain = domain.substr(0, dot)) {
        (out += domain.substr(dot + 1)) += '.';
    }
    out += domain;
}

}  // namespace

std::string make_domain_prefix(std::string_view domain) {
    std::string key = make_key(Space::domain);
    append_reversed(key, domain);
    return key;
}

std::string& make_domain_key(std::string_view address, std::string& key) {
    const size_t sign = address.rfind('@');
    append_reversed(key.assign(1, static_cast<char>(Space::domain)), address.substr(sign + 1));
    return (key += '@') += address.substr(0, sign);
}

}  // namespace windrow
