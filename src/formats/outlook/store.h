#pragma once

#include "formats/outlook/addresses.h"
#include "formats/outlook/pff.h"
#include "model/sink.h"

namespace windrow::formats::mapi {

/// An open PST or OST, with its items listed. What it gives for one does not depend on what was asked before.
class Store {
  public:
    struct Entry {
        /// A node's id. One id can recur among orphans and deleted items, so there it is the number of the
        /// list and then a place in it.
        uint64_t locator;
        uint32_t id;
        uint32_t folder;
    };

    static constexpr uint64_t first_orphan = uint64_t{1} << 32;
    static constexpr uint64_t first_recovered = uint64_t{2} << 32;
    /// The most items that addresses are learnt from.
    static constexpr size_t address_sample_size = 8192;

    /// Throws Trouble.
    explicit Store(const Content& content);

    PffFile& file() { return file_; }
    /// The items in folders and the orphans, by locator.
    const std::vector<Entry>& entries() const { return entries_; }
    /// Deleted items, and earlier states of items, whose blocks have not been used again. The first call
    /// searches the free space.
    const std::vector<Entry>& recovered();
    /// The first trouble in making these lists.
    const Outcome& outcome() const { return outcome_; }

    /// Its name lacks the suffix, which depends on what the item holds.
    Child child_for(const Entry& entry) const;
    /// Throws Trouble if none of it can be read.
    Message read(const Entry& entry) const;
    /// Learnt at the first call, from items spread evenly over the store.
    const AddressBook& addresses();

  private:
    void find_top_folder();
    void list(const PffItem& folder, const std::string& path, int depth);
    std::string name_of(const PffItem& folder);
    void list_loose(uint64_t first_locator, int count, std::vector<Entry>& entries);
    void open(uint64_t locator, PffItem& item) const;

    PffFile file_;
    uint32_t top_folder_ = 0;
    std::vector<std::string> paths_;
    std::vector<Entry> entries_;
    std::optional<std::vector<Entry>> recovered_;
    std::optional<AddressBook> addresses_;
    Outcome outcome_;
};

}  // namespace windrow::formats::mapi
