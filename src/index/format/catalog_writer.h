#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "analysis/keys/facts.h"
#include "analysis/similarity/fingerprint.h"
#include "index/format/catalog_columns.h"
#include "index/format/column_writers.h"
#include "model/item.h"

namespace windrow::index {

/// Gathers one run's part of the catalog in memory: a row for each of its rows, in columns.
class CatalogWriter {
  public:
    CatalogWriter() { numbers_[catalog::text_offsets].add(0); }

    void add(const Row& row, uint32_t words, const analysis::Likeness& likeness = {},
             std::span<const analysis::SlotValue> values = {});
    size_t memory() const;
    /// They point into the writer. No row may be added afterwards.
    std::vector<Column> columns();

  private:
    std::array<FixedWriter, catalog::hash_names.size()> hashes_;
    std::array<NumberWriter, catalog::number_names.size()> numbers_;
    std::array<StringWriter, catalog::string_names.size()> strings_;
    std::array<DictionaryWriter, catalog::dictionary_names.size()> dictionaries_;
    std::map<uint8_t, FixedWriter> values_;
    uint64_t rows_ = 0;
    uint64_t text_size_ = 0;
};

}  // namespace windrow::index
