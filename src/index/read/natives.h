#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "index/format/table.h"
#include "index/read/index.h"
#include "model/item.h"

// Where the copies of an index's top-level files lie, and of its productions' natives and pages. All other
// items are inside those.
namespace windrow::index {

namespace layout {
constexpr std::string_view native_list = "natives.list";
/// The tables, the journals of packs that are not in them yet, and by default the packs.
constexpr std::string_view natives = "natives";
}  // namespace layout

struct NativePlace {
    /// A random number, which names the file. Never 0.
    uint64_t pack = 0;
    uint64_t offset = 0;
    uint64_t size = 0;

    /// A table's payload is packed, and cannot grow without a new version of the list.
    auto members() { return std::tie(pack, offset, size); }
    void tagged_fields(auto&& field) {
        field(1, pack);
        field(2, offset);
        field(3, size);
    }
};

struct NativeList {
    /// The folder or URL of the packs. Empty if they are in the index.
    std::string store;
    /// From native_key to NativePlace, in key order.
    std::vector<ShardRecord> tables;
    /// Packs with bytes that nothing needs. What else they hold is moved, and then they are removed. Sorted.
    std::vector<uint64_t> doomed;

    void tagged_fields(auto&& field) {
        field(1, store);
        field(2, tables);
        field(3, doomed);
    }
};

/// Also if their list is damaged or missing.
bool has_natives(const Folder& index);
/// Nothing if the index keeps no natives.
std::optional<NativeList> read_native_list(const Folder& index);
void write_native_list(const std::string& index, const NativeList& list);

/// `sha256` may be only the start of one.
std::string native_key(std::string_view sha256);
std::string pack_name(uint64_t pack);

/// The keys of one of `count` equal shares, and the share in which a hash lies.
KeyRange share_of_natives(uint64_t number, uint64_t count);
uint64_t share_for(const Hash<32>& sha256, uint64_t count);

/// The top-level files that have bytes, and the natives and pages of load files' rows, in part `number` of
/// `count` equal stretches of the rows.
void for_each_file_in_share(const Index& index, uint64_t number, uint64_t count,
                            const std::function<void(RowRef, const Item&)>& take);

/// The natives as they were when this was made. It caches, so it belongs to one thread.
class Natives {
  public:
    explicit Natives(const Folder& index) : Natives(index, read_native_list(index)) {}
    Natives(const Folder& index, std::optional<NativeList> list);

    bool are_kept() const { return list_.has_value(); }
    /// Requires are_kept().
    const NativeList& list() const { return *list_; }

    std::optional<NativePlace> find(const Hash<32>& sha256) const;
    void for_each(const KeyRange& range,
                  const std::function<void(const Hash<32>&, const NativePlace&)>& take) const;
    /// A path or URL.
    std::string locate_pack(uint64_t pack) const;
    /// The same for a pack that is to be read. It waits a little if another node's pack does not show yet.
    std::string await_pack(uint64_t pack) const;
    /// "PACK#OFFSET+SIZE"; empty if there is no such native.
    std::string describe(const Hash<32>& sha256) const;

  private:
    Folder index_;
    std::optional<NativeList> list_;
    ShardedTable table_;
    mutable std::set<uint64_t> awaited_packs_;
};

}  // namespace windrow::index
