#include <gtest/gtest.h>

#include <algorithm>

#include "formats/sdk/marked_text.h"
#include "formats/sdk/sheet_text.h"

namespace windrow::formats {
namespace {

std::string text_of(std::initializer_list<std::pair<std::string_view, Mark>> runs) {
    MarkedText text;
    for (const auto& [words, mark] : runs) text.add(words, mark);
    return text.str();
}

using enum Mark;

TEST(MarkedText, SplitsNoWordOrAddress) {
    EXPECT_EQ(text_of({{"to ann@", none}, {"exämple", hidden}, {".org now", none}}),
              "to ⟦hidden: ann@exämple.org⟧ now");
    EXPECT_EQ(text_of({{"a", none}, {" b ", deleted}, {"c", none}}), "a ⟦deleted: b⟧ c");
    EXPECT_EQ(text_of({{"a", none}, {" ", hidden}, {"c", none}}), "a c");
    EXPECT_EQ(text_of({{"東京", none}, {"都庁", hidden}, {"前", none}}), "東京⟦hidden: 都庁⟧前");
}

TEST(MarkedText, MergesNeighboursOfAKind) {
    EXPECT_EQ(text_of({{"a", hidden}, {" ", none}, {"b ", hidden}, {"c", deleted}, {"d e", hidden}}),
              "⟦hidden: a b⟧ ⟦deleted: cd⟧ ⟦hidden: e⟧");
}

TEST(MarkedText, ClosesWithinLinesAndCells) {
    EXPECT_EQ(marked(" a b\t\tc \nd\n", hidden), " ⟦hidden: a b⟧\t\t⟦hidden: c⟧ \n⟦hidden: d⟧\n");
}

struct Sheets : testing::Test {
    std::string text;
    SheetText sheets{[this](std::string_view piece) { text += piece; }};
};

TEST_F(Sheets, KeepTheirColumnsUnderTheirNames) {
    sheets.begin("Ledger");
    sheets.cell(0, 0, "Item");
    sheets.cell(0, 1, "Debit");
    sheets.cell(0, 2, "Credit");
    sheets.cell(1, 0, "two\nlines");
    sheets.cell(1, 2, "5\t6", hidden);
    sheets.cell(1, 3, " ");
    sheets.cell(9, 1, "7");
    sheets.cell(9, 0, "late");
    sheets.begin("Old", true);
    sheets.end();
    sheets.end();
    EXPECT_EQ(text,
              "⟦sheet: Ledger⟧\nItem\tDebit\tCredit\ntwo lines\t\t⟦hidden: 5 6⟧\n\t\n\t7\nlate\n\n"
              "⟦sheet: ⟦hidden: Old⟧⟧\n\n");
}

TEST_F(Sheets, GrowNoFasterThanTheirCells) {
    for (uint64_t row = 0; row < 20'000; ++row) sheets.cell(row, 16'383, "x");
    EXPECT_LT(text.size(), 6'000'000);
    EXPECT_EQ(std::count(text.begin(), text.end(), 'x'), 20'000);
}

}  // namespace
}  // namespace windrow::formats
