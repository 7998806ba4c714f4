#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/huge_array.h"
#include "model/document.h"
#include "search/addresses/records.h"

namespace windrow::search {

/// Reads no more of the stored text than a record needs. It is quickest for records in their order.
class RecordReader {
  public:
    explicit RecordReader(const index::Index& index) : index_(index) {}

    struct Text {
        std::string address;
        /// Empty if the index stores no text.
        std::string record;
        /// Where the address starts in the record.
        size_t address_offset = 0;
    };

    Text read(const Record& record);

  private:
    void open(RowRef row);
    /// Makes a part of `document_` real, and returns it.
    std::string_view load(std::string_view part);
    const Span& span_at(uint64_t offset);
    /// The line in hand up to the end of `text`, and from its start with the line end.
    std::string_view line_ending(std::string_view text);
    std::string_view line_starting(std::string_view text);

    const index::Index& index_;
    std::optional<RowRef> row_;
    HugeArray<char> document_;
    std::vector<bool> has_page_;
    std::vector<Span> spans_;
    std::optional<DocumentReader> next_spans_;
};

}  // namespace windrow::search
