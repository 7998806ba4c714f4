#include "analysis/addresses/kept_domains.h"

#include <algorithm>

#include "analysis/addresses/domain_spellings.h"
#include "base/ascii.h"

namespace windrow::analysis {

KeptDomains::KeptDomains(const Schema& schema) : keeps_all_(schema.domains.empty()) {
    // People also write them as patterns: "@example.org" or "@*.example.org".
    for (std::string_view each : schema.domains) {
        each = trim(each);
        each.remove_prefix(std::min(each.find_first_not_of("@*."), each.size()));
        for (const std::string& spelling : spellings_of_domain(each)) spellings_.insert(spelling);
    }
}

bool KeptDomains::is_listed(std::string_view domain) const {
    while (!spellings_.contains(domain)) {
        const size_t dot = domain.find('.');
        if (dot == std::string_view::npos) return false;
        domain.remove_prefix(dot + 1);
    }
    return true;
}

}  // namespace windrow::analysis
