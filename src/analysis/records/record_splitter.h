#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace windrow::analysis {

/// What the records of a text are.
enum class Layout : uint8_t {
    lines,  ///< Each with its line end.
    rows,   ///< As lines, but quoted cells may hold line breaks. analysis/records/rows.h reads their cells.
    json,   ///< Values in a series, or the objects and arrays in a list, under any wrapping objects.
    sql,    ///< The tuples of INSERT, with their brackets, and the rows of COPY, without their line ends.
};

/// The pieces of a text, end to end, are just that text.
struct TextPiece {
    enum class Kind : uint8_t {
        record,
        between,   ///< Commas, comments, other statements, and the members of a wrapping object.
        oversize,  ///< Some of what would be a record, were it not too long.
    };

    Kind kind;
    std::string_view text;
    /// Whether it is SQL in which a backslash starts an escape.
    bool has_sql_escapes = false;
};

/// Cuts UTF-8 into records in bounded memory. Broken syntax costs the bounds of the record that it is in,
/// and never any text. How the input is cut does not change the result. Lines end as LineDecoder ends them.
class RecordSplitter {
  public:
    using Take = std::function<void(const TextPiece&)>;
    static constexpr size_t usual_longest_record = size_t{4} << 20;

    RecordSplitter(Layout layout, Take take, size_t longest_record = usual_longest_record);
    ~RecordSplitter();

    void feed(std::string_view utf8);
    void finish();

    class Grammar;

  private:
    void split(size_t kept);

    std::unique_ptr<Grammar> grammar_;
    Take take_;
    size_t longest_record_;
    std::string pending_;
};

}  // namespace windrow::analysis
