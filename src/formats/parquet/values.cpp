#include "formats/parquet/values.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "base/time.h"

namespace windrow::formats::parquet {
namespace {

constexpr int64_t seconds_per_day = 86'400;
constexpr size_t longest_decimal = 64;

/// For a number of any size, in two's complement with its highest byte first.
std::string decimal_text(std::string bytes, int64_t scale) {
    const bool is_negative = !bytes.empty() && (bytes[0] & 0x80) != 0;
    unsigned carry = 1;
    for (auto byte = bytes.rbegin(); is_negative && byte != bytes.rend(); ++byte) {
        carry += static_cast<uint8_t>(~*byte);
        *byte = static_cast<char>(carry);
        carry >>= 8;
    }
    // The digits come lowest first.
    std::string text;
    for (int64_t place = 0; place <= scale || bytes.find_first_not_of('\0') != std::string::npos; ++place) {
        if (place == scale && scale > 0) text += '.';
        unsigned rest = 0;
        for (char& byte : bytes) {
            rest = rest << 8 | static_cast<uint8_t>(byte);
            byte = static_cast<char>(rest / 10);
            rest %= 10;
        }
        text += static_cast<char>('0' + rest);
    }
    if (is_negative) text += '-';
    return {text.rbegin(), text.rend()};
}

bool is_decimal(const Node& column, std::string_view bytes) {
    constexpr int64_t largest_scale = 160;
    return column.logical == Logical::decimal && bytes.size() <= longest_decimal && column.scale >= 0 &&
           column.scale <= largest_scale;
}

float from_float16(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) return fraction == 0 ? INFINITY : NAN;
    const float size = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                                  std::max(exponent, 1) - 25);
    return bits >> 15 != 0 ? -size : size;
}

void write_integer(JsonRows& rows, const Node& column, std::string_view bytes) {
    constexpr int64_t first_day = -719'528;
    constexpr int64_t last_day = 2'932'896;
    const bool is_wide = bytes.size() == sizeof(int64_t);
    const int64_t number = is_wide ? load<int64_t>(bytes.data()) : load<int32_t>(bytes.data());
    if (is_decimal(column, bytes))
        return rows.literal(decimal_text({bytes.rbegin(), bytes.rend()}, column.scale));
    if (column.logical == Logical::timestamp)
        return rows.time(number, column.ticks_per_second, column.is_utc);
    if (column.logical == Logical::time && number >= 0)
        return rows.string(time_of_day(number, column.ticks_per_second));
    if (column.logical == Logical::date && number >= first_day && number <= last_day)
        return rows.string(format_utc(number * seconds_per_day).substr(0, 10));
    if (column.logical != Logical::natural) return rows.literal(std::to_string(number));
    rows.literal(std::to_string(is_wide ? load<uint64_t>(bytes.data()) : load<uint32_t>(bytes.data())));
}

/// Impala and Spark write a time as its nanoseconds since midnight and its Julian day.
void write_int96(JsonRows& rows, std::string_view bytes) {
    constexpr int64_t day_of_1970 = 2'440'588;
    constexpr int64_t micros_per_second = 1'000'000;
    constexpr int64_t farthest_day = 100'000'000;
    const int64_t day = std::clamp(load<int32_t>(&bytes[8]) - day_of_1970, -farthest_day, farthest_day);
    rows.time(day * seconds_per_day * micros_per_second + load<int64_t>(bytes.data()) / 1000,
              micros_per_second, false);
}

void write_bytes(JsonRows& rows, const Node& column, std::string_view bytes) {
    if (column.logical == Logical::text) return rows.string(bytes);
    if (is_decimal(column, bytes)) return rows.literal(decimal_text(std::string(bytes), column.scale));
    if (column.logical == Logical::float16 && bytes.size() == 2)
        return rows.real(from_float16(load<uint16_t>(bytes.data())));
    if (column.logical != Logical::uuid || bytes.size() != 16) return rows.binary(bytes);
    std::string text = to_hex(bytes);
    for (const size_t at : {20, 16, 12, 8}) text.insert(at, "-");
    rows.string(text);
}

}  // namespace

void write_value(JsonRows& rows, const Node& column, std::string_view bytes) {
    switch (column.physical.value()) {
        case Physical::boolean: return rows.literal(bytes[0] != 0 ? "true" : "false");
        case Physical::int32:
        case Physical::int64: return write_integer(rows, column, bytes);
        case Physical::int96: return write_int96(rows, bytes);
        case Physical::float32: return rows.real(load<float>(bytes.data()));
        case Physical::float64: return rows.real(load<double>(bytes.data()));
        default: return write_bytes(rows, column, bytes);
    }
}

}  // namespace windrow::formats::parquet
