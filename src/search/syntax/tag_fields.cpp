#include "search/syntax/tag_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.h"
#include "index/tags/tags.h"
#include "search/match/vocabulary.h"
#include "search/syntax/word_patterns.h"

namespace windrow::search {
namespace {

using Labels = std::vector<const index::Label*>;

Labels find_tags(const index::Tags& tags, std::string_view value) {
    const std::string pattern = index::tag_key(value);
    Labels labels = tags.labels(false);
    std::erase_if(labels, [&](const index::Label* tag) { return !fits_wildcard(tag->key, pattern); });
    return labels;
}

Labels find_notes(const index::Tags& tags, std::string_view value) {
    const std::vector<std::string> phrase = split_pattern(value);
    Labels labels = tags.labels(true);
    std::erase_if(labels,
                  [&](const index::Label* note) { return value != "*" && !has_phrase(note->text, phrase); });
    return labels;
}

}  // namespace

bool is_tag_field(std::string_view name) {
    return name == "tag" || name == "tagchanged" || name == "tagmoved" || name == "tagnote";
}

RowFinder read_tag_field(std::string_view name, std::string_view value) {
    const bool is_note = name == "tagnote";
    if (is_note && split_pattern(value).empty()) throw UsageError("tagnote: takes a word, a phrase or *");
    std::optional<index::TagState> state;
    if (name == "tagchanged") state = index::TagState::changed;
    if (name == "tagmoved") state = index::TagState::moved;
    return [is_note, state, pattern = std::string(value), held = std::shared_ptr<const index::Tags>()](
               const index::Index& index, const std::function<void(RowRef)>& take) mutable {
        held = index.tags();
        const Labels labels = is_note ? find_notes(*held, pattern) : find_tags(*held, pattern);
        held->prepare(labels);
        for (const index::Label* label : labels) {
            for (const index::Spot& spot : held->items_with(label)) {
                if (!state || spot.state == *state) take(spot.item);
            }
        }
    };
}

std::string describe_doubtful_tag(const index::Index& index, std::string_view value) {
    const std::shared_ptr<const index::Tags> tags = index.tags();
    const Labels labels = find_tags(*tags, value);
    if (labels.empty() && value != "*")
        return fmt::format("nothing has ever had the tag `{}`; `windrow tag INDEX` lists the tags", value);
    tags->prepare(labels);
    index::TagCounts all;
    for (const index::Label* label : labels) {
        const index::TagCounts counts = tags->count(*label);
        all.changed += counts.changed;
        all.missing += counts.missing;
    }
    if (all.changed + all.missing == 0) return {};
    return fmt::format(
        "of the items tagged `{}`, {} changed since and {} left the index; see tagchanged: and "
        "`windrow tag INDEX --missing`",
        value, format_count(all.changed), format_count(all.missing));
}

}  // namespace windrow::search
