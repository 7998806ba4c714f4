#include <gtest/gtest.h>

#include "analysis/records/record_splitter.h"
#include "analysis/records/rows.h"
#include "base/error.h"
#include "extract/charset/line_decoder.h"
#include "extract/charset/lists.h"
#include "support.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace extract;

using Strings = std::vector<std::string>;

/// Also checks that the pieces are the whole text.
Strings records_in(std::string_view text, Layout layout, size_t longest = 4096, size_t step = 7) {
    Strings records;
    std::string whole;
    const auto take = [&](const TextPiece& piece) {
        whole += piece.text;
        if (piece.kind == TextPiece::Kind::record) records.emplace_back(piece.text);
    };
    RecordSplitter splitter(layout, take, longest);
    for (size_t at = 0; at < text.size(); at += step) splitter.feed(text.substr(at, step));
    splitter.finish();
    EXPECT_EQ(whole, text);
    return records;
}

std::string join(const Strings& parts, std::string_view between = {}) {
    std::string text;
    for (const std::string& part : parts) (text += &part == parts.data() ? "" : between) += part;
    return text;
}

TEST(Rows, HoldQuotedLineBreaksButNotStrayQuotes) {
    const Strings rows = {"id;note\r\n", "1;\"one\r\n\"\"two\"\";\nthree\";x\n", "2;5\" disk\n", "3;\"open\n",
                          "4;\"a\" b\n", "5;\"say \\\"hi\nthere\\\"\"\n",        "\n",           "6;last"};
    EXPECT_EQ(records_in(join(rows), Layout::rows), rows);

    Strings dump(20, "a@example.org,secret\n");
    dump[2] = "b@example.org,\"starts\n";
    dump[17] = "c@example.org,ends\"\n";
    EXPECT_EQ(records_in(join(dump), Layout::rows), dump);
}

TEST(Rows, GiveBackTheCellsThatWereWritten) {
    for (uint64_t seed = 0; seed < rounds(300); ++seed) {
        Random random(seed);
        const char separator = cell_separators[random.below(cell_separators.size())];
        std::vector<Strings> table(5, Strings(3));
        Strings rows;
        for (Strings& cells : table) {
            Strings written;
            for (std::string& cell : cells) {
                cell = random.concatenate({"a", " ", "\"", "\n", ",", ";", "é"}, random.below(4));
                std::string& quoted = written.emplace_back("\"");
                for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
                quoted += '"';
            }
            rows.push_back(join(written, {&separator, 1}) + "\r\n");
        }
        ASSERT_EQ(records_in(join(rows), Layout::rows), rows);
        for (size_t row = 0; row < rows.size(); ++row)
            ASSERT_EQ(split_cells(rows[row], separator), table[row]);
    }
}

TEST(JsonRecords, AreTheObjectsInAListUnderAnyWrapper) {
    const Strings objects = {R"({"a":"}\"{","b":[{"c":1}]})", "{\n \"a\": \"x@y.org\"\n}", "[1, 2]"};
    const std::string list = "[" + join(objects, ",\n") + "]";
    for (const size_t longest : {32, 4096}) {
        for (const std::string& text : {list, join(objects), join(objects, "\n"),
                                        R"({"meta":{"n":3},"keys":["a"],"users":)" + list + "}",
                                        R"({"by":"it@y.org","hits":{"total":3,"hits":)" + list + "}}"}) {
            EXPECT_EQ(records_in(text, Layout::json, longest), objects) << text;
        }
    }
    const std::string person = R"({"email":"x@y.org","orders":[{"n":1},{"n":2}]})";
    EXPECT_EQ(records_in(person, Layout::json), Strings{person});
    EXPECT_EQ(records_in(R"({"x@y.org": {"n":1}})", Layout::json), Strings{R"("x@y.org": {"n":1})"});
}

TEST(JsonRecords, OutliveABrokenOne) {
    const Strings objects = {R"({"a":1)", R"({"a":"5" disk"x"})", R"({"a":2})", R"({"a":"cu)"};
    const Strings found = records_in("[" + join(objects, ","), Layout::json);
    EXPECT_EQ(found, objects);
}

TEST(SqlRecords, AreTuplesAndCopiedRows) {
    EXPECT_EQ(
        records_in("-- it's a dump\nCREATE TABLE `t` (\n `values` int\n);\n"
                   "INSERT INTO `t` (`values`) VALUES (1,'o\\'n),(e'),\n(2,'it''s\n;',f(3));"
                   "insert into t values(3,'C:\\','x');\nCOPY t (a) FROM stdin;\r\n4\tx\r\n\\.\nSET a=1;",
                   Layout::sql),
        (Strings{"(1,'o\\'n),(e')", "(2,'it''s\n;',f(3))", "(3,'C:\\','x')", "4\tx"}));
    EXPECT_EQ(records_in("INSERT INTO t VALUES (1,'o'n'),(2,'" + std::string(99, 'x') + "'),(3,'b');",
                         Layout::sql, 32),
              (Strings{"(1,'o'n')", "(3,'b')"}));
}

TEST(Splitters, LoseNothingOfAnyTextHoweverItIsCut) {
    const Strings atoms = {"{",
                           "}",
                           "[",
                           "]",
                           "\"",
                           "'",
                           "\\",
                           ",",
                           ":",
                           ";",
                           "(",
                           ")",
                           " ",
                           "\n",
                           "\r",
                           "a@b.c",
                           "INSERT t VALUES ",
                           "\\.",
                           "é",
                           "COPY t FROM stdin;\n"};
    for (uint64_t seed = 0; seed < rounds(500); ++seed) {
        Random random(seed);
        const std::string text = random.concatenate(atoms, random.below(200));
        for (const Layout layout : {Layout::lines, Layout::rows, Layout::json, Layout::sql})
            ASSERT_EQ(records_in(text, layout, 40, 1), records_in(text, layout, 40, 1000)) << text;
    }
}

TEST(LineEnds, CountOnce) {
    // The decoder's blocks end at each of these places in turn.
    for (size_t padding = 65'520; padding < 65'540; ++padding) {
        std::string text;
        LineDecoder decoder({}, [&](std::string_view utf8) { text += utf8; });
        decoder.feed(std::string(padding, 'x') + "\r\r\ra\r\r\nb\r\nc\r");
        decoder.finish();
        ASSERT_EQ(text.substr(padding), "\n\n\na\r\nb\r\nc\n");
    }
}

Strings list_of(std::string_view bytes) {
    const TemporaryFolder folder;
    replace_file(folder / "list", bytes);
    Strings rows;
    for_each_list_row(folder / "list", [&](const ListRow& row) {
        rows.push_back(std::to_string(row.line) + " " + join(row.cells(), "/"));
    });
    return rows;
}

TEST(Lists, KeepWhatWasTypedAndUndoWhatASpreadsheetAdded) {
    EXPECT_EQ(
        list_of("\xEF\xBB\xBF\"a b\" w/5 c\r\r\"a b\"\rSmith, John\r\"\"\"a b\"\" w/5 c\"\r\"open\rshut\""),
        (Strings{"1 \"a b\" w/5 c", "3 \"a b\"", "4 Smith, John", "5 \"a b\" w/5 c", "6 \"open",
                 "7 shut\""}));
    EXPECT_EQ(list_of("sep=;\nStaff, 2020\n\nName;Note\n;\n\"Lee; Ann\";\"a\nb\"\nJosé; x\n"),
              (Strings{"2 Staff, 2020", "4 Name/Note", "6 Lee; Ann/a\nb", "8 José/x"}));
    EXPECT_EQ(list_of({"\xFF\xFE"
                       "a\0\t\0b\0\n\0\t\0d\0",
                       14}),
              (Strings{"1 a/b", "2 /d"}));
    EXPECT_THROW(list_of({"PK\3\4\0\0\0\1", 8}), Error);
}

}  // namespace
}  // namespace windrow
