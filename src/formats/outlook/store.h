#pragma once

#include <set>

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
    /// The most contacts, and the most other items, that are searched for an address. Each parser that meets
    /// an unknown one pays for the search, even if it only fetches one message.
    static constexpr size_t most_searched = 32'768;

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
    /// Reads items, always in the same order, until one states the SMTP address for an Exchange address.
    const AddressBook& look_for(const std::string& wanted);

  private:
    void find_top_folder();
    void list(const PffItem& folder, const std::string& path, int depth);
    std::vector<uint32_t> order_of_search() const;
    void list_loose(uint64_t first_locator, int count, std::vector<Entry>& entries);
    void open(uint64_t locator, PffItem& item) const;

    PffFile file_;
    uint32_t top_folder_ = 0;
    std::vector<std::string> paths_;
    std::vector<Entry> entries_;
    std::optional<std::vector<Entry>> recovered_;
    /// The numbers of the folders that are for contacts.
    std::set<uint32_t> contact_folders_;
    AddressBook addresses_;
    /// The places in `entries_` that are still to be searched, the next one last.
    std::optional<std::vector<uint32_t>> unsearched_;
    Outcome outcome_;
};

}  // namespace windrow::formats::mapi
