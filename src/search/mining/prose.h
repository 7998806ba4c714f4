#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"
#include "model/document.h"

// An item's prose is its body, title and subject, and its job's own fields of words. Names, addresses and
// headers are no part of it.
namespace windrow::search {

bool is_prose(Field field, const Schema& schema);
std::vector<Field> prose_fields(const Schema& schema);

/// Gives each stretch of prose until `take` returns false. Throws Error if the index stores no text.
void for_each_prose_span(const index::Index& index, RowRef item,
                         const std::function<bool(const Span&)>& take);

/// At most so many bytes, without Windrow's own marks, and with a blank line between two fields.
std::string start_of_prose(const index::Index& index, RowRef item, size_t most_bytes);

/// The text of one or more rows of an item, and where each indexed word lies in it.
class WordedText {
  public:
    struct Place {
        /// In the whole item, as postings have it.
        uint64_t position;
        size_t begin;
        size_t end;
    };

    /// The rows are neighbours, in order. Unless `only_prose`, it has all fields of words.
    WordedText(const index::Index& index, std::span<const RowRef> rows, bool only_prose);

    /// A blank line parts two values.
    const std::string& text() const { return text_; }
    /// In order.
    const std::vector<Place>& words() const { return words_; }
    /// The offsets at which the values start.
    const std::vector<size_t>& value_starts() const { return value_starts_; }

  private:
    std::string text_;
    std::vector<Place> words_;
    std::vector<size_t> value_starts_;
};

}  // namespace windrow::search
