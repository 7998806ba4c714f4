#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/document.h"
#include "query/address_pattern.h"
#include "store/index.h"

namespace windrow {

/// A line of an item's text that holds an address.
struct Record {
    RowRef item;
    uint64_t number;
    /// Of the first address in it that fits the pattern.
    RowRef row;
    uint64_t offset;
};

/// One for each such line, in row order.
std::vector<Record> find_records(const Index& index, const AddressPattern& pattern);

/// Orders them by source, path and number, which is the same for any number of ranks.
void sort_records(const Index& index, std::vector<Record>& records);

class RecordReader {
  public:
    explicit RecordReader(const Index& index) : index_(index) {}

    struct Text {
        std::string address;
        std::string line;
    };

    Text read(const Record& record);

  private:
    const Index& index_;
    std::optional<RowRef> row_;
    std::string document_;
    std::vector<Span> spans_;
};

}  // namespace windrow
