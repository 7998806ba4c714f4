#pragma once

#include <windrow/error.h>
#include <windrow/item.h>
#include <windrow/schema.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::inline v1 {

/// An index, as its last commit had left it when it was opened. Copies share the open files.
/// Any thread may call it, but calls on one Index and its copies take turns. Failures throw Error.
class Index {
  public:
    /// Throws UsageError for an `s3://` URL, which only the commands take.
    explicit Index(const std::string& folder);

    const Schema& schema() const;
    /// The number of items.
    std::uint64_t size() const;
    /// A sentence for each path whose job had not finished, so that results may lack its items.
    const std::vector<std::string>& warnings() const;

    /// Nothing if no item has this id.
    std::optional<Item> find(std::string_view id) const;
    /// The items directly inside an item, in order. An unknown id is a UsageError.
    std::vector<Item> children(std::string_view id) const;
    /// As `windrow show --text` prints it. An unknown id is a UsageError.
    std::string text(std::string_view id) const;

    /// Gives every item until `take` returns false: by source, and each before those inside it.
    void for_each_item(const std::function<bool(const Item&)>& take) const;

    /// Gives the records that `windrow email` prints for a pattern such as "@example.org", until `take`
    /// returns false. Returns a warning if the pattern may fit addresses that the index does not keep.
    std::vector<std::string> for_each_address(
        std::string_view pattern, const std::function<bool(const Item&, const AddressRecord&)>& take) const;

  private:
    friend class Searcher;
    friend class Selection;
    struct State;

    std::shared_ptr<State> state_;
};

}  // namespace windrow::inline v1
