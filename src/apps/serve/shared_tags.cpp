#include "apps/serve/shared_tags.h"

#include <algorithm>
#include <set>

namespace windrow::apps {

TagList SharedTags::list() {
    const std::scoped_lock lock(mutex_);
    if (!reader_) reader_.emplace(folder_, manifest_);
    const std::shared_ptr<const index::Tags> tags = reader_->tags();
    const auto& changes = tags->log().changes();
    // A backup may have taken the log's place.
    if (changes_ > changes.size() || (changes_ > 0 && changes[changes_ - 1]->id != last_change_)) {
        list_.clear();
        changes_ = 0;
    }

    std::vector<const index::Label*> changed;
    std::set<const index::Label*> seen;
    for (const auto& change : std::span(changes).subspan(changes_)) {
        for (const index::TagEdit& edit : change->edits) {
            const index::Label* label = edit.is_note ? nullptr : tags->find(edit.text);
            if (label != nullptr && seen.insert(label).second) changed.push_back(label);
        }
    }
    tags->prepare(changed);
    for (const index::Label* label : changed) {
        const std::vector<index::Spot> spots = tags->items_with(label);
        TaggedItems tagged{std::string(label->text), label->key, std::vector<RowRef>(spots.size())};
        std::ranges::transform(spots, tagged.items.begin(), &index::Spot::item);
        const auto known = std::ranges::find(list_, label->key, &TaggedItems::key);
        (known == list_.end() ? list_.emplace_back() : *known) =
            std::make_shared<const TaggedItems>(std::move(tagged));
    }
    changes_ = changes.size();
    last_change_ = changes.empty() ? 0 : changes.back()->id;
    return list_;
}

void SharedTags::change(const index::TagRequest& request) {
    if (!writer_) writer_.emplace(folder_, manifest_);
    index::change_tags(*writer_, request);
}

}  // namespace windrow::apps
