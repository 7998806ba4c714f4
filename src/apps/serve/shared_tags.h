#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "index/tags/tagging.h"

namespace windrow::apps {

struct TaggedItems {
    std::string name;
    /// As index::tag_key gives it.
    std::string key;
    /// In row order.
    std::vector<RowRef> items;
};

/// All tags that were ever used, in the order of their first use.
using TagList = std::vector<std::shared_ptr<const TaggedItems>>;

/// The tags of one commit, for all requests. Finding a tag's items takes time and memory in each Index that
/// does it, so all readers share one Index here, and all writers another.
class SharedTags {
  public:
    SharedTags(const index::Folder& folder, const index::Manifest& manifest)
        : folder_(folder), manifest_(manifest) {}

    /// The present tags. Only the tags that have changed are worked out again.
    TagList list();
    /// As index::change_tags. Only one thread at a time may call it.
    void change(const index::TagRequest& request);

  private:
    const index::Folder& folder_;
    const index::Manifest& manifest_;
    std::optional<index::Index> writer_;

    std::mutex mutex_;
    std::optional<index::Index> reader_;
    TagList list_;
    /// How many changes the list holds, and the id of the last.
    size_t changes_ = 0;
    uint64_t last_change_ = 0;
};

}  // namespace windrow::apps
