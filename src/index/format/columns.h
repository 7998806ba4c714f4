#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/file.h"

// Runs and catalogs are HDF5 files of contiguous datasets. The file's user block says where each lies,
// so that reading needs no HDF5 library.
namespace windrow::index {

constexpr size_t user_block_size = 4096;

/// A dataset to write.
struct Column {
    std::string name;
    std::string_view bytes;
    /// Of an unsigned integer: 1, 2, 4 or 8.
    size_t element_size = 1;
    /// Above 0 for a table with this many elements a row.
    size_t width = 0;
    /// For one-byte elements that are an enumeration.
    std::span<const std::string_view> labels = {};
    /// For bytes that start a page of memory, and would only crowd the page cache.
    bool is_uncached = false;
    /// For eight-byte elements that are floating-point numbers.
    bool is_real = false;

    /// In place of `bytes`, for a column that is too large to hold: gives `produced_size` bytes in pieces.
    std::function<void(const std::function<void(std::string_view)>&)> produce = {};
    uint64_t produced_size = 0;

    uint64_t size() const { return produce ? produced_size : bytes.size(); }
};

struct ColumnPlace {
    std::string name;
    uint64_t offset = 0;
    uint64_t size = 0;
    /// 0 in a file of version 2, which does not state it.
    uint64_t element_size = 0;

    auto members() { return std::tie(name, offset, size, element_size); }
};

class ColumnDirectory {
  public:
    /// Reads the user block from the start of a file of `file_size` bytes. Throws DamageError.
    ColumnDirectory(std::string_view start, uint64_t file_size, std::string path);

    static std::string encode(const std::vector<ColumnPlace>& places);

    uint32_t version() const { return version_; }
    const std::vector<ColumnPlace>& places() const { return places_; }
    /// Null if the file has no such column.
    const ColumnPlace* find(std::string_view name) const;
    /// Throws DamageError if the file has no such column.
    const ColumnPlace& require(std::string_view name) const;

  private:
    std::vector<ColumnPlace> places_;
    std::string path_;
    uint32_t version_ = 0;
};

/// Throws DamageError.
ColumnDirectory read_column_directory(const File& file);

}  // namespace windrow::index
