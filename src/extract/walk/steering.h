#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/tags.h"

namespace windrow::extract {

struct SteeringRule {
    /// "ocr", or a media type in which a final * stands for any ending.
    std::string what;
    std::string tag;

    auto members() { return std::tie(what, tag); }
};

/// Which work needs which tags, and which ranks have them.
struct Steering {
    std::vector<SteeringRule> rules;
    Tags own_tags;
    /// Each set of tags that some rank has.
    std::vector<Tags> all_tags;

    auto members() { return std::tie(rules, own_tags, all_tags); }

    /// The rule that names the type counts, else the longest pattern that fits.
    Tags needs_of_type(std::string_view type) const;
    Tags with_ocr(Tags needs) const;
    bool is_here(const Tags& needs) const;
    bool is_anywhere(const Tags& needs) const;
    /// Whether an item's exact type may decide where it goes.
    bool steers_types() const;
};

}  // namespace windrow::extract
