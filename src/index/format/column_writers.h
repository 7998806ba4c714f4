#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/huge_array.h"
#include "base/simd.h"
#include "index/format/columns.h"

// Columns that grow a row at a time, and take no more room than their values need. Each `list` adds the
// column's datasets, which point into it. A dataset whose values are all empty is left out.
namespace windrow::index {

/// The fewest bytes, of 0, 1, 2, 4 and 8, that hold a number.
size_t narrowest_size(uint64_t number);

class NumberWriter {
  public:
    void add(uint64_t number) {
        if (number > largest_) [[unlikely]] {
            widen(number);
        }
        ++rows_;
        if (element_size_ == 0) return;
        store(bytes_.room_for(sizeof number), number);
        bytes_.extend(element_size_);
    }

    uint64_t rows() const { return rows_; }
    uint64_t at(uint64_t row) const;
    size_t memory() const { return bytes_.size(); }
    void list(Column column, std::vector<Column>& columns);

  private:
    void widen(uint64_t number);

    HugeArray<char> bytes_;
    uint64_t rows_ = 0;
    size_t element_size_ = 0;
    uint64_t largest_ = 0;
};

/// Values of one size, which only some rows may have.
class FixedWriter {
  public:
    /// The rows without a value are filled with `blank`.
    explicit FixedWriter(char blank = 0) : blank_(blank) {}

    /// Rows must rise.
    void set(uint64_t row, std::string_view value);
    size_t memory() const { return bytes_.size(); }
    void list(Column column, uint64_t rows, std::vector<Column>& columns);

  private:
    void fill_to(size_t size);

    HugeArray<char> bytes_;
    char blank_;
};

/// NAME_bytes, cut at NAME_offsets.
class StringWriter {
  public:
    StringWriter() { offsets_.add(0); }

    void add(std::string_view text);
    uint64_t rows() const { return offsets_.rows() - 1; }
    std::string_view at(uint64_t row) const;
    size_t memory() const { return offsets_.memory() + bytes_.size(); }
    void list(const std::string& name, std::vector<Column>& columns);

  private:
    NumberWriter offsets_;
    HugeArray<char> bytes_;
};

/// Strings that repeat: NAME_codes gives each row's place among the strings NAME_values.
class DictionaryWriter {
  public:
    void add(std::string_view text);
    size_t memory() const { return codes_.memory() + values_.memory(); }
    void list(const std::string& name, std::vector<Column>& columns);

  private:
    NumberWriter codes_;
    StringWriter values_;
    uint32_t last_code_ = 0;
    std::string last_;
    /// By hash, the code of a recent value. A value that has been forgotten is stored again.
    std::array<uint32_t, 4096> recent_{};
};

}  // namespace windrow::index
