#include "formats/sdk/style_sheet.h"

#include <functional>

#include "base/ascii.h"

namespace windrow::formats {
namespace {

/// The named definition or its nearest base for which `has` is true; else null.
template <class Definition, class Has>
const Definition* nearest(const std::map<std::string, Definition>& all, const std::string& name, Has has) {
    constexpr int most_bases = 32;
    auto found = all.find(name);
    for (int bases = 0; bases < most_bases && found != all.end(); ++bases) {
        if (std::invoke(has, found->second)) return &found->second;
        found = all.find(found->second.base);
    }
    return nullptr;
}

}  // namespace

void StyleSheet::use_style(const std::string& name) {
    if (!name.empty()) used_styles_.insert(name);
}

bool StyleSheet::is_list_used() const {
    return !used_levels_.empty() || std::ranges::any_of(used_styles_, [&](const std::string& name) {
        return nearest(styles_, name, &Style::list) != nullptr;
    });
}

std::optional<bool> StyleSheet::hides(const std::string& name) const {
    const Style* style = nearest(styles_, name, &Style::is_hidden);
    return style != nullptr ? style->is_hidden : std::nullopt;
}

bool StyleSheet::hides_text() const {
    return std::ranges::any_of(used_styles_, [&](const std::string& name) { return hides(name) == true; });
}

std::set<std::string_view> StyleSheet::labels() const {
    std::set<const std::string*> used;
    const auto use = [&](const std::string& name, unsigned level) {
        const auto has_level = [&](const List& list) { return list.labels.contains(level); };
        if (const List* list = nearest(lists_, name, has_level)) used.insert(&list->labels.at(level));
    };
    for (const auto& [name, level] : used_levels_) use(name, level);
    for (const std::string& name : used_styles_) {
        const Style* listed = nearest(styles_, name, &Style::list);
        const Style* levelled = nearest(styles_, name, &Style::level);
        if (listed != nullptr)
            use(listed->list.value_or(""), levelled != nullptr ? levelled->level.value_or(0) : 0);
    }
    std::set<std::string_view> labels;
    for (const std::string* label : used) {
        if (std::ranges::any_of(*label, [](char c) { return is_alphanumeric(c) || !is_ascii(c); }))
            labels.insert(*label);
    }
    return labels;
}

}  // namespace windrow::formats
