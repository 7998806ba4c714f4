#pragma once

#include <string>
#include <vector>

#include "formats/parquet/encodings.h"
#include "model/content.h"

namespace windrow::formats::parquet {

/// Steps through one column of a row group. Each entry is a value, or stands for a null or an empty list.
/// It reads a page when it first needs it, and throws DamageError. It must not move once it has begun.
class ColumnCursor {
  public:
    ColumnCursor(const Content& content, const Node& column, const ColumnChunk& chunk)
        : content_(content), column_(column), chunk_(chunk) {}

    /// How many of the nodes above the next entry are there, counting those that may be absent.
    uint32_t definition_level();
    /// Which of the lists around the next entry it goes on with; 0 for a new row, and at the end.
    uint32_t repetition_level();
    /// Steps past the entry, and returns its value if it has one. That lasts until the next call.
    std::string_view take();

  private:
    void load_entry();
    PageHeader read_header();
    void read_page();
    void read_dictionary(const PageHeader& header, std::string_view packed);

    const Content& content_;
    const Node& column_;
    const ColumnChunk& chunk_;
    uint64_t offset_ = chunk_.offset;
    uint64_t left_in_chunk_ = chunk_.values;
    uint64_t left_in_page_ = 0;
    std::string dictionary_page_;
    std::vector<std::string_view> dictionary_;
    std::string page_;
    RunDecoder repetitions_;
    RunDecoder definitions_;
    ValueDecoder values_;
    bool has_entry_ = false;
    uint32_t definition_level_ = 0;
    uint32_t repetition_level_ = 0;
};

}  // namespace windrow::formats::parquet
