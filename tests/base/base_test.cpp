#include <fmt/core.h>
#include <gtest/gtest.h>

#include <vector>

#include "base/json.h"
#include "base/quantity.h"
#include "base/time.h"
#include "base/utf8.h"

namespace windrow {
namespace {

TEST(Printable, SpellsOutAllThatSteersATerminal) {
    EXPECT_EQ(printable_text("a\033[2J\a\x7F\u009B\xFF\u202Eé\tb\r\nc\rd"),
              "a\\x1b[2J\\x07\\u007f\\u009b\\xff\\u202eé\tb\r\nc\\x0dd");
    EXPECT_EQ(printable_line("a\tb\r\n"), "a\\x09b\\x0d\\x0a");
}

TEST(Json, IsValidAndHarmlessForAnyBytes) {
    using namespace std::string_view_literals;
    EXPECT_EQ(JsonWriter().string("\"\0\033\x7F\u009Bé\xE9\xED\xA0\x80"sv).take(),
              R"("\"\u0000\u001B\u007f\u009bé\\xe9\\xed\\xa0\\x80")");
}

TEST(Json, SpellsEachByteTheSameAtAnyPlace) {
    const std::vector<std::pair<std::string, std::string>> spellings = {
        {"é", "é"}, {"\"", "\\\""}, {"\\", "\\\\"}, {"\x1F", "\\u001F"}, {"\n", "\\n"}, {"\xE9", "\\\\xe9"}};
    for (const auto& [bytes, spelling] : spellings) {
        for (size_t place = 0; place < 40; ++place) {
            const std::string before(place, ' ');
            const std::string after(place * 7 % 40, '~');
            EXPECT_EQ(JsonWriter().string(fmt::format("{}{}{}", before, bytes, after)).take(),
                      fmt::format("\"{}{}{}\"", before, spelling, after));
        }
    }
}

TEST(Sizes, AreReadAsPeopleWriteThem) {
    for (const char* text : {"1536M", "1.5g", " 1.5 GB", "1536MiB", "1610612736"})
        EXPECT_EQ(parse_size(text), 1536U << 20) << text;
    for (const char* text : {"", "M", "-1", "1.5", "1,5G", "1e3", "12X", "99999999P"})
        EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

TEST(Periods, CoverTheirWholeUnit) {
    const auto ends = [](const char* text) {
        const std::optional<Period> period = parse_period(text);
        return period ? format_utc(period->first) + ' ' + format_utc(period->last) : "none";
    };
    EXPECT_EQ(ends("1969"), "1969-01-01T00:00:00Z 1969-12-31T23:59:59Z");
    EXPECT_EQ(ends("2000-2"), "2000-02-01T00:00:00Z 2000-02-29T23:59:59Z");
    EXPECT_EQ(ends("2001.12.31"), "2001-12-31T00:00:00Z 2001-12-31T23:59:59Z");
    EXPECT_EQ(ends("2001-06-30T12:05Z"), "2001-06-30T12:05:00Z 2001-06-30T12:05:59Z");
    for (const char* text : {"", "01-02-03", "2001-13", "2001-02-29", "2001-06-", "2001-06-30T24"})
        EXPECT_EQ(ends(text), "none") << text;
}

}  // namespace
}  // namespace windrow
