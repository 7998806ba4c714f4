#include "extract/charset/load_table.h"

#include <gmock/gmock.h>

#include <array>

namespace windrow::extract {
namespace {

using Rows = std::vector<std::vector<std::string>>;
constexpr std::array<std::string_view, 1> keys = {"begbates"};

/// A row's fault follows its cells.
Rows rows_of(std::string_view bytes, size_t piece = SIZE_MAX) {
    Rows rows;
    LoadTableReader reader("the file", keys, [&](const LoadRow& row) {
        rows.push_back(row.cells);
        if (!row.fault.empty()) rows.back().push_back(row.fault);
    });
    for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size())))
        reader.feed(bytes.substr(0, piece));
    reader.finish();
    return rows;
}

TEST(LoadTable, GivesTheSameRowsWithAnyDelimiters) {
    const Rows expected = {{"A1", "caf\u00E9, \"x\"\ny"}, {"A2", ""}};
    for (const std::string_view file : {
             "\xEF\xBB\xBFþBEGBATESþ\x14þTextþ\r\nþA1þ\x14þcafé, \"x\"®yþ\r\nþA2þ\x14þþ\r\n\x1A",
             "\xFE"
             "Beg Bates\xFE\x14\xFEText\xFE\r\xFE"
             "A1\xFE\x14\xFE"
             "caf\xE9, \"x\"\xAEy\xFE\r\xFE"
             "A2\xFE\x14\xFE\xFE",
             "þBEGBATESþ¶þTextþ\nþA1þ¶þcafé, \"x\"\nyþ\nþBEGBATESþ¶þTextþ\nþA2þ¶þþ\n",
             "^BEG_BATES^|^Text^\n^A1^|^café, \"x\"®y^\n\n^A2^|^^\n",
             "Volume 1, May;\n\nBegBates;Text\nA1 ; \"café, \"\"x\"\"\ny\"\n;\nA2\n",
             "{\"BEGBATES\":\"A1\",\"Text\":\"caf\\u00e9, "
             "\\\"x\\\"\\ny\"}\n\n{\"Text\":null,\"BEGBATES\":\"A2\"}",
         })
        EXPECT_EQ(rows_of(file), expected) << file;
}

TEST(LoadTable, KeepsThornsAndDropsASpreadsheetsGuard) {
    EXPECT_EQ(rows_of("þBEGBATESþ\x14þAþ\x14þBþ\x14þCþ\nþ1þ\x14þaþþþ\x14þaþbþ\x14þaþþ\n"),
              (Rows{{"1", "aþ", "aþb", "aþ"}}));
    EXPECT_EQ(rows_of("BEGBATES,A,B\n1,\"'+09:00\",'tis\n"), (Rows{{"1", "+09:00", "'tis"}}));
}

TEST(LoadTable, AStrayQuoteCostsNoRow) {
    EXPECT_EQ(rows_of("BEGBATES|A|B\n1|\"up|x\n2|5\"|y\n3|\"a\" b|z\n"),
              (Rows{{"1", "\"up", "x"}, {"2", "5\"", "y"}, {"3", "\"a\" b", "z"}}));
    EXPECT_EQ(rows_of("þBEGBATESþ\x14þAþ\nþ1þ\x14þcut\nþ2þ\x14þbþ\nþ3þ\n"),
              (Rows{{"1", "þcut"}, {"2", "b"}, {"3", "", "has 1 cell under 2 headings"}}));
}

TEST(LoadTable, RowsDoNotDependOnWhereTheBytesAreCut) {
    std::string file = "BEGBATES,Text\n";
    Rows expected;
    for (size_t number = 0; number < 2000; ++number) {
        const std::string filler(number * 7 % 500, 'x');
        expected.push_back({std::to_string(number), "a\n" + filler + "\""});
        file += std::to_string(number) + ",\"a\n" + filler + "\"\"\"\r\n";
    }
    EXPECT_EQ(rows_of(file, 1021), expected);
}

TEST(LoadTable, RefusesAFileWithoutTheHeading) {
    EXPECT_THROW(rows_of("a,b\n1,2\n"), NoHeadingError);
    EXPECT_THROW(rows_of("{\"a\":1}\n"), NoHeadingError);
    EXPECT_THROW(rows_of(""), NoHeadingError);
}

}  // namespace
}  // namespace windrow::extract
