#include "formats/sdk/json_rows.h"

#include "base/bytes.h"
#include "base/quantity.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "extract/identify/record_types.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/sdk/blob.h"

namespace windrow::formats {
namespace {

constexpr int64_t seconds_per_day = 86'400;

}  // namespace

JsonRows::JsonRows(Sink& sink, const Schema& schema)
    : sink_(sink),
      schema_(schema),
      record_type_(schema.records.json   ? extract::types::json_record
                   : schema.records.rows ? extract::types::row_record
                                         : ""),
      lines_(sink, analysis::Layout::lines, schema) {}

void JsonRows::open(char bracket) {
    begin_value();
    row_ += bracket;
}

void JsonRows::close(char bracket) {
    row_ += bracket;
}

void JsonRows::key(std::string_view name) {
    string(name);
    row_ += ':';
}

void JsonRows::string(std::string_view text) {
    begin_value();
    row_ += (extract::is_utf8(text) ? strings_.string(text) : strings_.string(extract::to_utf8(text))).take();
}

void JsonRows::literal(std::string_view text) {
    begin_value();
    row_ += text;
}

void JsonRows::binary(std::string_view bytes) {
    constexpr size_t longest_hash = 64;
    const bool is_short = bytes.size() <= longest_hash;
    if (is_short && is_clean_text(bytes)) return string(bytes);
    if (is_short) {
        const std::string text = text_of_short_blob(bytes);
        return string(text.empty() ? to_hex(bytes) : text);
    }
    if (const std::optional<std::string> text = text_of_blob(bytes, schema_)) return string(*text);
    // MongoDB's way to write bytes in JSON, which the reader of JSON knows.
    literal(R"({"$binary":")");
    append_base64(row_, bytes);
    row_ += "\"}";
}

void JsonRows::time(int64_t ticks, int64_t ticks_per_second, bool is_utc) {
    constexpr int64_t start_of_year_0 = -62'167'219'200;
    constexpr int64_t start_of_year_10000 = 253'402'300'800;
    const int64_t rest = (ticks % ticks_per_second + ticks_per_second) % ticks_per_second;
    const int64_t seconds = ticks / ticks_per_second - (ticks % ticks_per_second < 0 ? 1 : 0);
    if (seconds < start_of_year_0 || seconds >= start_of_year_10000) return literal(std::to_string(ticks));
    const int64_t second_of_day = (seconds - start_of_year_0) % seconds_per_day;
    string(format_utc(seconds).substr(0, 11) +
           time_of_day(second_of_day * ticks_per_second + rest, ticks_per_second) + (is_utc ? "Z" : ""));
}

void JsonRows::end_row(bool is_heading) {
    if (record_type_.empty() || is_heading) {
        row_ += '\n';
        if (record_type_.empty()) {
            lines_.add({analysis::TextPiece::Kind::record, row_});
        } else if (schema_.records.other_text) {
            lines_.write(row_);
        }
    } else {
        ++records_;
        sink_.begin_child({.locator = records_,
                           .name = "record " + std::to_string(records_),
                           .name_is_made_up = true,
                           .declared_type = std::string(record_type_)});
        sink_.child_bytes(row_);
        sink_.end_child({});
    }
    row_.clear();
}

void JsonRows::begin_value() {
    if (row_.size() > longest_encoded_value)
        throw Trouble(Status::limit, "a row is over " + format_size(longest_encoded_value));
    if (!row_.empty() && row_.back() != '{' && row_.back() != '[' && row_.back() != ':') row_ += ',';
}

std::string time_of_day(int64_t ticks, int64_t ticks_per_second) {
    const int64_t seconds = ticks / ticks_per_second;
    std::string fraction = "." + std::to_string(ticks_per_second + ticks % ticks_per_second).substr(1);
    fraction.resize(fraction.find_last_not_of(".0") + 1);
    return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60, fraction);
}

}  // namespace windrow::formats
