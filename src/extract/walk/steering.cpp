#include "extract/walk/steering.h"

#include <algorithm>

#include "extract/identify/file_types.h"

namespace windrow::extract {
namespace {

constexpr std::string_view ocr = "ocr";

}  // namespace

Tags Steering::needs_of_type(std::string_view type) const {
    const SteeringRule* best = nullptr;
    for (const SteeringRule& rule : rules) {
        if (rule.what == type) return {rule.tag};
        if (type_fits(type, rule.what) && (best == nullptr || rule.what.size() > best->what.size()))
            best = &rule;
    }
    return best == nullptr ? Tags() : Tags{best->tag};
}

Tags Steering::with_ocr(Tags needs) const {
    const auto rule = std::ranges::find(rules, ocr, &SteeringRule::what);
    if (rule != rules.end() && !std::ranges::binary_search(needs, rule->tag))
        needs.insert(std::ranges::lower_bound(needs, rule->tag), rule->tag);
    return needs;
}

bool Steering::is_here(const Tags& needs) const {
    return std::ranges::includes(own_tags, needs);
}

bool Steering::is_anywhere(const Tags& needs) const {
    return std::ranges::any_of(all_tags,
                               [&](const Tags& tags) { return std::ranges::includes(tags, needs); });
}

bool Steering::steers_types() const {
    return std::ranges::any_of(rules, [](const SteeringRule& rule) { return rule.what != ocr; });
}

}  // namespace windrow::extract
