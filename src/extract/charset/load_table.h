#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// Load files as tables: Concordance DAT, CSV with any usual separator, and JSON Lines, in any charset.
namespace windrow::extract {

/// A heading's letters and digits in lower case, so that "Beg Bates" and "BEG_BATES" are "begbates".
std::string heading_key(std::string_view heading);

struct LoadRow {
    /// As written. In JSON Lines, a later row may add to them.
    std::vector<std::string> headings;
    /// UTF-8, unquoted and trimmed, and at least one for each heading. "; " joins the values of a JSON array.
    std::vector<std::string> cells;
    /// Where it starts, from 1.
    uint64_t line = 0;
    /// Unless empty, why its cells cannot be trusted, as the rest of a sentence about the row.
    std::string fault;

    /// The cell under the first of the heading keys that the table has, or else nothing.
    std::string_view find(std::span<const std::string_view> keys) const;
};

/// None of a file's first rows has any of the headings asked for.
class NoHeadingError : public UsageError {
  public:
    using UsageError::UsageError;
};

using TakeLoadRow = std::function<void(const LoadRow&)>;

/// Gives the rows that hold anything, however the bytes are cut.
class LoadTableReader {
  public:
    /// The headings are the first row that has one of `keys`, and any rows above it are titles. With no keys,
    /// the table has no headings. `name` is for messages. Both must outlive the reader.
    LoadTableReader(std::string_view name, std::span<const std::string_view> keys, TakeLoadRow take);
    ~LoadTableReader();

    /// These throw NoHeadingError before they have given any row.
    void feed(std::string_view bytes);
    void finish();

  private:
    class State;
    std::unique_ptr<State> state_;
};

/// Whether a file starts as a DAT or JSON Lines file does. A pipe cannot be tested, and never counts.
bool is_dat_or_json(const std::string& path);

/// Reads a whole file, which may be a pipe.
void for_each_load_row(const std::string& path, std::span<const std::string_view> keys,
                       const TakeLoadRow& take);

}  // namespace windrow::extract
