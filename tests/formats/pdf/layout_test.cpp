#include <cmath>
#include <numbers>
#include <utility>

#include "analysis/words/words.h"
#include "pdf_writer.h"

namespace windrow {
namespace {

using namespace analysis;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// Each body value, as the words that a search sees.
Strings readings(Pdf pdf) {
    pdf.page += " /MediaBox [0 0 612 792]";
    Strings values = parse(pdf.bytes()).of(Field::body);
    for (std::string& value : values) {
        for (const std::string& word : split_words(std::exchange(value, {})))
            value.append(value.empty() ? "" : " ").append(word);
    }
    return values;
}

std::string typed(double x, double y, const std::string& text, double degrees = 0, int size = 12) {
    const double angle = degrees * std::numbers::pi / 180;
    return fmt::format("BT /F {0} Tf {1:f} {2:f} {3:f} {1:f} {4:f} {5:f} Tm ({6}) Tj ET\n", size,
                       std::cos(angle), std::sin(angle), -std::sin(angle), x, y, text);
}

/// For the middle of a string.
std::string small(const std::string& text, int rise = 4) {
    return fmt::format(") Tj /F 8 Tf {} Ts ({}) Tj /F 12 Tf 0 Ts (", rise, text);
}

TEST(PdfLayout, ANoteMarkEndsItsWordAndBreaksNoPhrase) {
    for (const int degrees : {0, 2, 45, 90, 180, 270}) {
        EXPECT_THAT(
            readings({typed(300, 400, "so they made the payment" + small("12") + " late in the long year",
                            degrees)}),
            ElementsAre("so they made the payment 12 late in the long year",
                        "they made the payment late in the long"))
            << degrees;
    }
    EXPECT_THAT(readings({typed(50, 400, "in 2019" + small("3") + " and today" + small("i"))}),
                ElementsAre("in 2019 3 and today i", "in 2019 and today"));
    EXPECT_THAT(readings({typed(50, 400, small("1") + "See below")}),
                ElementsAre("1 see below", "1see below"));
}

TEST(PdfLayout, OrdinalsUnitsAndFormulasStayWords) {
    EXPECT_THAT(readings({typed(50, 400, "the 21" + small("st") + " drop of H" + small("2", -2) + "O")}),
                ElementsAre("the 21st drop of h2o"));
    EXPECT_THAT(readings({typed(50, 400, "20 m" + small("2") + " for M" + small("c") + "Donald")}),
                ElementsAre("20 m 2 for m c donald", "20 m2 for mcdonald"));
}

TEST(PdfLayout, ARaisedPartMayBelongToItsWord) {
    EXPECT_THAT(readings({typed(50, 400, "the Open" + small("Text") + " file")}),
                ElementsAre("the open text file", "the open file the opentext file"));
    EXPECT_THAT(readings({typed(50, 400, "by " + small("14") + "C or " + small("99m") + "Tc")}),
                ElementsAre("by 14 c or 99m tc", HasSubstr("by 14c or 99mtc")));
}

TEST(PdfLayout, SlantedTextIsWholeAndLeavesTheRestSo) {
    const std::string page =
        typed(250, 400, "first line of the page") + typed(250, 386, "and its second line");
    for (const int degrees : {10, 30, 45, 60, 135, 200, -45}) {
        for (const char* turn : {"", "/Rotate 90"}) {
            EXPECT_THAT(readings({.contents = page + typed(300, 390, "PRIVILEGED and secret", degrees, 20),
                                  .page = turn}),
                        ElementsAre("first line of the page and its second line privileged and secret"))
                << degrees << turn;
        }
    }
    EXPECT_THAT(readings({typed(99, 99, "con) Tj /Span << /ActualText (fi) >> BDC (x) Tj EMC (dential", 45)}),
                ElementsAre("confidential"));
}

TEST(PdfLayout, LevelTextAfterASlantedWordKeepsItsPlace) {
    EXPECT_THAT(readings({typed(72, 600, "Paid", 8) + typed(98, 603, "words on this line") +
                          typed(72, 586, "and on the next")}),
                ElementsAre("words on this line and on the next paid"));
}

TEST(PdfLayout, FollowsTextAlongACurve) {
    // From 55 degrees, one letter is level.
    for (double degrees : {60, 55}) {
        std::string seal;
        // These letters are equally wide, so each turns as far on a circle.
        for (const char letter : std::string("headphone")) {
            const double angle = degrees * std::numbers::pi / 180;
            seal += typed(300 - 38 * std::sin(angle), 300 + 38 * std::cos(angle), {letter}, degrees - 5);
            degrees -= 10;
        }
        EXPECT_THAT(readings({seal}), ElementsAre("headphone"));
    }
}

TEST(PdfLayout, KeepsTheLinesOfASkewedPageInOrder) {
    const std::string words = repeated("some ordinary words ", 4);
    EXPECT_THAT(readings({typed(50, 700, words + "one", 3) + typed(50, 686, "two") +
                          typed(50, 672, words + "three", 2.8)}),
                ElementsAre(words + "one two " + words + "three"));
}

TEST(PdfLayout, MovesLineNumbersBehindThePage) {
    const auto page = [](int lines, int number_x, int text_x, int spacing) {
        std::string contents;
        for (int number = 1; number <= lines; ++number) {
            const int y = 780 - number * spacing;
            contents +=
                typed(number_x, y, std::to_string(number)) + typed(text_x, y, "payment to the walrus");
        }
        return readings({contents});
    };
    const auto moved = ElementsAre(repeated("payment to the walrus ", 12) + "1 2 3 4 5 6 7 8 9 10 11 12");
    EXPECT_THAT(page(12, 30, 90, 24), moved);
    EXPECT_THAT(page(12, 30, 53, 14), moved);
    // A short list, numbered paragraphs, and a column of a table.
    EXPECT_THAT(page(5, 30, 53, 24), ElementsAre(HasSubstr("3 payment")));
    EXPECT_THAT(page(12, 30, 53, 60), ElementsAre(HasSubstr("11 payment")));
    EXPECT_THAT(page(12, 300, 30, 24), ElementsAre(HasSubstr("walrus 3 payment")));
}

TEST(PdfLayout, KeepsNumbersThatAreOneSpaceFromTheirWords) {
    std::string contents;
    for (int day = 1; day <= 12; ++day)
        contents += typed(72, 700 - 15 * day, fmt::format("{} March 2021", day));
    EXPECT_THAT(readings({contents}), ElementsAre(HasSubstr("9 march 2021 10 march 2021")));
}

TEST(PdfLayout, JoinsSpacedLettersAndDropCaps) {
    EXPECT_THAT(readings({"6 Tc " + typed(50, 400, "TERMS OF SALE")}),
                ElementsAre(StartsWith("t e r"), "terms of sale"));
    EXPECT_THAT(readings({typed(50, 400, "now B E  I T  K N O W N that")}),
                ElementsAre(StartsWith("now b e"), "now be it known that"));
    EXPECT_THAT(readings({typed(50, 400, "plan A B or C")}), ElementsAre("plan a b or c"));
    EXPECT_THAT(readings({typed(50, 372, "W", 0, 50) + typed(99, 400, "hereas the parties") +
                          typed(99, 386, "have met") + typed(99, 372, "and agreed")}),
                ElementsAre(HasSubstr("hereas"), HasSubstr("whereas the parties")));
}

TEST(PdfLayout, ReadsLigaturesAndMarksFromRightToLeft) {
    // From the left: meem, lam with alef, seen.
    const auto word = [](const std::string& glyphs) {
        return readings(
            {.contents = "/X Do",
             .resources = "/XObject << /X 5 0 R >>",
             .objects = {stream(line(50, glyphs),
                                "/Subtype /Form /BBox [0 0 200 100] /Resources << /Font << /F 6 0 R >> >>"),
                         "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 7 0 R >>",
                         stream("3 beginbfchar <61> <0645> <62> <06440627> <63> <0633> endbfchar")}});
    };
    EXPECT_THAT(word("abc"), ElementsAre("سلام"));
    EXPECT_THAT(word("abc " + small("1") + "abc"), ElementsAre("سلام 1 سلام"));
    EXPECT_THAT(word("a) Tj /Span << /ActualText <FEFF06440627> >> BDC (x) Tj EMC (c"), ElementsAre("سلام"));
}

}  // namespace
}  // namespace windrow
