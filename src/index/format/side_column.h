#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "index/format/manifest.h"
#include "index/format/table.h"
#include "model/item.h"

// A side column holds values that are computed after indexing, such as tags or clusters. It is a sorted table
// from item id to value. Ids do not change when a source is read again or the index is rebuilt, so those jobs
// leave the column's files alone. To change a column, write it anew and give it to Transaction.
namespace windrow::index {

/// The alternatives are in the order of SideType.
using SideValue = std::variant<int64_t, double, std::string>;

/// Writes one file of a side column. Several ranks may each write one, for ranges of ids that do not overlap.
class SideColumnWriter {
  public:
    /// `job` is the number of the job that will commit the column, and `shard` tells its files apart.
    SideColumnWriter(std::string index, uint64_t job, const SideColumnRecord& column, uint64_t shard = 0);

    /// Requires rising ids, and values of the column's type.
    void add(const ItemId& id, const SideValue& value);
    /// Syncs the file, and adds it to the column's shards. Without values there is no file.
    void finish(SideColumnRecord& column) &&;

  private:
    std::string index_;
    [[maybe_unused]] SideType type_;
    ShardRecord record_;
    std::optional<ShardWriter> table_;
    ItemId last_id_;
};

/// Reads a side column. It caches, so it belongs to one thread.
class SideColumn {
  public:
    SideColumn(const Folder& index, const SideColumnRecord& record)
        : name_(record.name), type_(record.type), table_(index, record.shards) {}

    const std::string& name() const { return name_; }
    SideType type() const { return type_; }

    /// Nothing if the item has no value. Look-ups are quickest in the order of ids.
    std::optional<SideValue> find(const ItemId& id) const;
    /// In the order of ids. A value stays when its item is removed, so Index::find may not know the id.
    void for_each(const std::function<void(const ItemId&, const SideValue&)>& take) const;

  private:
    SideValue decode(std::string_view payload) const;

    std::string name_;
    SideType type_;
    ShardedTable table_;
};

}  // namespace windrow::index
