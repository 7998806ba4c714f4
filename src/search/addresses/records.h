#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "analysis/addresses/kept_domains.h"
#include "index/read/index.h"
#include "index/sort/spilling_sorter.h"
#include "search/syntax/address_pattern.h"

namespace windrow::search {

/// A line of an item's text that holds an address which fits a pattern. In a dump, each record is a line.
struct Record {
    uint64_t pattern = 0;
    uint64_t number = 0;
    /// Where the first such address in it is.
    RowRef row;
    uint64_t offset = 0;
    /// Only if the index stores no text. RecordReader gives it in either case.
    std::string address;
};

/// Finds the records for any number of patterns, in bounded memory.
class RecordFinder {
  public:
    /// Throws if the index has no addresses. `poll` is called now and then, and may throw to stop the work.
    explicit RecordFinder(const index::Index& index, std::function<void()> poll = {});

    /// Patterns are numbered from 0.
    void add(const AddressPattern& pattern);

    /// Gives each record once for each pattern, until `take` returns false. The order, by source, path,
    /// number and pattern, is the same for any number of ranks. Call it once.
    void for_each(const std::function<bool(const Item&, const Record&)>& take);

  private:
    void collect(index::SpillingSorter& hits);

    const index::Index& index_;
    std::function<void()> poll_;
    index::SpillingSorter ranges_;
    uint64_t patterns_ = 0;
};

/// Whether a pattern, as it was written, may fit addresses that the index does not keep.
bool may_fit_other_domains(std::string_view pattern, const analysis::KeptDomains& domains);

/// Throws a message for the user if the index's job built no address index.
void require_addresses(const index::Index& index);

}  // namespace windrow::search
