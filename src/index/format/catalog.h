#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/similarity/fingerprint.h"
#include "base/byte_source.h"
#include "base/huge_array.h"
#include "index/format/columns.h"
#include "model/item.h"

// One run's part of the item catalog: a row for each of its rows, in columns.
namespace windrow::index {

class CatalogWriter {
  public:
    CatalogWriter();

    void add(const Row& row, uint32_t words, const analysis::Likeness& likeness = {});
    size_t memory() const;
    /// They point into the writer.
    std::vector<Column> columns() const;

  private:
    std::vector<HugeArray<char>> columns_;
    uint64_t text_size_ = 0;
};

/// A part that is older than one of the optional columns reads as if that column held zeros or empty strings.
class CatalogReader {
  public:
    CatalogReader(const std::string& path, uint64_t rows);

    Item item(uint32_t row) const;
    ItemId id(uint32_t row) const;
    ItemId family(uint32_t row) const;
    analysis::Fingerprint fingerprint(uint32_t row) const;
    std::string_view sketch(uint32_t row) const;
    Status status(uint32_t row) const;
    bool is_text_chunk(uint32_t row) const;
    uint32_t words(uint32_t row) const;
    /// As index/read/thumbnails.h describes them.
    std::string_view thumbnails(uint32_t row) const;
    /// Where the row's document lies in the run's text store.
    std::pair<uint64_t, uint64_t> text_range(uint32_t row) const;

  private:
    struct Range {
        uint64_t offset = 0;
        uint64_t size = 0;
        bool is_absent = true;
    };

    template <class T>
    T cell(size_t column, uint32_t row) const;
    std::string_view string(size_t offsets_column, uint32_t row) const;
    [[noreturn]] void fail() const;

    ByteSource source_;
    std::vector<Range> columns_;
};

}  // namespace windrow::index
