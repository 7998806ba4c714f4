#include "analysis/addresses/kept_domains.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "analysis/addresses/domain_spellings.h"
#include "base/ascii.h"
#include "model/schema.h"

namespace windrow::analysis {

bool is_kept_domain(std::string_view domain) {
    const Schema& schema = current_schema();
    if (schema.domains.empty()) return true;
    thread_local const Schema* folded_from = nullptr;
    thread_local std::set<std::string, std::less<>> kept;
    if (std::exchange(folded_from, &schema) != &schema) {
        kept.clear();
        // People also write them as patterns: "@example.org" or "@*.example.org".
        for (std::string_view each : schema.domains) {
            each = trim(each);
            each.remove_prefix(std::min(each.find_first_not_of("@*."), each.size()));
            for (const std::string& spelling : spellings_of_domain(each)) kept.insert(spelling);
        }
    }
    while (!kept.contains(domain)) {
        const size_t dot = domain.find('.');
        if (dot == std::string_view::npos) return false;
        domain.remove_prefix(dot + 1);
    }
    return true;
}

}  // namespace windrow::analysis
