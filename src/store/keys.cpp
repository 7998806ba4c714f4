#include "store/keys.h"

namespace windrow {

std::string reverse_domain(std::string_view domain) {
    std::string reversed;
    for (size_t dot = 0; (dot = domain.rfind('.')) != std::string_view::npos;
         domain = domain.substr(0, dot)) {
        (reversed += domain.substr(dot + 1)) += '.';
    }
    return reversed += domain;
}

std::string domain_key(std::string_view address) {
    const size_t sign = address.rfind('@');
    return (make_key(Space::domain, reverse_domain(address.substr(sign + 1))) += '@') +=
           address.substr(0, sign);
}

std::string address_in_key(std::string_view key) {
    if (space_of(key) == Space::address) return std::string(key.substr(1));
    const size_t sign = key.find('@');
    return std::string(key.substr(sign + 1)) + '@' + reverse_domain(key.substr(1, sign - 1));
}

}  // namespace windrow
