#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/content.h"

// Rows that the SQLite library does not give: deleted ones, and those in a log without its database.
namespace windrow::formats {

/// A big-endian number of `size` bytes, or of as many as there are.
uint64_t number_at(std::string_view bytes, size_t at, size_t size);

/// Finds rows in the bytes of pages, by the agreement of their sizes.
class SqliteCarver {
  public:
    struct Cell {
        std::string text;
        bool is_number = false;
    };
    using Row = std::vector<Cell>;
    /// Also takes the readable strings between rows, each as a row of one cell.
    using Take = std::function<void(const Row&)>;

    struct Shape {
        /// That of a page, less any bytes that the database reserves at its end.
        size_t usable_size;
        std::string_view charset = "utf-8";
        /// Those of the tables. Without them, no row is found whose first bytes are overwritten.
        std::set<size_t> column_counts = {};
    };

    SqliteCarver(Shape shape, Take take) : shape_(std::move(shape)), take_(std::move(take)) {}

    /// For a part of a page of the given type.
    void carve(std::string_view bytes, char page_type);
    /// Whether a row had a blob that goes on in other pages.
    bool has_met_long_blob() const { return has_met_long_blob_; }

  private:
    /// A row's types, and those of its values that are in its own page.
    struct Record {
        std::vector<uint64_t> types;
        std::string_view values;
        size_t end = 0;
    };

    std::optional<Record> whole_record_at(std::string_view bytes, size_t at, bool has_row_id) const;
    std::optional<Record> freed_record_at(std::string_view bytes, size_t at) const;
    bool has_clean_text(const Record& record) const;
    void give(const Record& record);
    void give_strings(std::string_view bytes);

    Shape shape_;
    Take take_;
    bool has_met_long_blob_ = false;
};

/// Carves the free pages of a database, and the free space in the pages of its tables.
void carve_free_space(const Content& database, std::set<size_t> column_counts,
                      const SqliteCarver::Take& take);

}  // namespace windrow::formats
