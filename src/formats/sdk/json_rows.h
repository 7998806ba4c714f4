#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"
#include "formats/sdk/dump_writer.h"

namespace windrow::formats {

/// Writes the rows of a binary format as JSON, and reads them as JSON Lines: each is a line of the body, or a
/// record of its own if the job splits JSON or tables.
class JsonRows {
  public:
    JsonRows(Sink& sink, const Schema& schema);

    /// Takes '{' or '[', and '}' or ']'.
    void open(char bracket);
    void close(char bracket);
    void key(std::string_view name);
    /// The text may be in any charset.
    void string(std::string_view text);
    /// A number, true, false or null.
    void literal(std::string_view text);
    /// JSON has no number for infinity or NaN, so those are strings.
    template <class Real>
    void real(Real number) {
        const std::string text = fmt::format("{}", number);
        std::isfinite(number) ? literal(text) : string(text);
    }
    /// A hash becomes hexadecimal, and a file a child. Other bytes give the text that they hold.
    void binary(std::string_view bytes);
    /// `ticks` count from 1970, and `ticks_per_second` is a power of ten.
    void time(int64_t ticks, int64_t ticks_per_second, bool is_utc = true);

    /// For taking back the end of the row.
    size_t row_size() const { return row_.size(); }
    void cut_row(size_t size) { row_.resize(size); }

    /// A heading, which says what the next rows are, is never a record.
    void end_row(bool is_heading = false);
    void finish() { lines_.finish(); }

  private:
    void begin_value();

    Sink& sink_;
    const Schema& schema_;
    /// Empty unless the job splits the rows.
    std::string_view record_type_;
    DumpWriter lines_;
    JsonWriter strings_;
    std::string row_;
    uint64_t records_ = 0;
};

/// As "12:00:00.5", for the ticks since midnight.
std::string time_of_day(int64_t ticks, int64_t ticks_per_second);

}  // namespace windrow::formats
