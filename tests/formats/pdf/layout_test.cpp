#include <cmath>
#include <numbers>
#include <utility>

#include "analysis/words/words.h"
#include "pdf_writer.h"

namespace windrow {
namespace {

using namespace analysis;

using testing::Contains;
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

TEST(PdfLayout, JoinsSpacedLettersDespiteKerningDigitsAndAnySpacing) {
    for (const char* spacing : {"2", "3", "12", "30"}) {
        EXPECT_THAT(readings({fmt::format("BT /F 12 Tf {} Tc 50 400 Td (THE DEAL) Tj ET", spacing)}),
                    Contains("the deal"))
            << spacing;
    }
    EXPECT_THAT(readings({"BT /F 12 Tf 2.4 Tc 50 400 Td [(T) 90 (AX W) 70 (AIVER 2019)] TJ ET"}),
                Contains("tax waiver 2019"));
    std::string spine;
    for (int y = 700; const char letter : std::string("DRAFT")) spine += typed(20, y -= 13, {letter});
    EXPECT_THAT(readings({spine}), ElementsAre("d r a f t", "draft"));
}

TEST(PdfLayout, ReadsOverprintedTextOnce) {
    const std::string title = "Little Mill Annual Review";
    for (const int degrees : {0, 30, 90}) {
        for (const double offset : {0.0, 0.3, -2.0, 2.0}) {
            EXPECT_THAT(readings({typed(200 + offset, 400 - offset, title, degrees, 18) +
                                  typed(200, 400, title, degrees, 18)}),
                        ElementsAre("little mill annual review"))
                << degrees << ' ' << offset;
        }
    }
    // Each letter is struck twice, and then one word is.
    EXPECT_THAT(readings({"BT /F 12 Tf 50 400 Td [(b) 530 (be) 530 (el) 200 (ll) 200 (l)] TJ ET"}),
                ElementsAre("bell"));
    EXPECT_THAT(readings({typed(50, 400, "one bold word") + typed(73.6, 400, "bold")}),
                ElementsAre("one bold word"));
}

TEST(PdfLayout, KeepsDifferentTextsInOnePlaceApart) {
    EXPECT_THAT(readings({typed(50, 400, "Text the first time") + typed(50, 400, "Text the second time")}),
                ElementsAre("text the first time text the second time"));
}

TEST(PdfLayout, OrdersTextThatIsDrawnOutOfOrder) {
    EXPECT_THAT(readings({typed(50, 400, "one") + typed(100, 400, "word") + typed(50, 300, "end") +
                          typed(73.6, 400, "bold")}),
                ElementsAre("one bold word end"));
    EXPECT_THAT(readings({typed(50, 372, "three") + typed(50, 386, "two") + typed(50, 400, "one")}),
                ElementsAre("one two three"));
    const std::string left = "the left column runs on and on";
    const std::string right = "while the right one does so too";
    EXPECT_THAT(readings({typed(50, 400, left) + typed(300, 400, right) + typed(50, 386, "to here") +
                          typed(300, 386, "as well")}),
                ElementsAre(left + " to here " + right + " as well"));
}

TEST(PdfLayout, ReadsAnyAmountOfTinyText) {
    std::string contents;
    for (int row = 0; row < 700; ++row)
        contents += typed(10, 780 - 1.1 * row, repeated("small print ", 10), 0, 1);
    EXPECT_THAT(readings({contents + typed(10, 5, "final clause", 0, 1)}),
                ElementsAre(repeated("small print ", 7000) + "final clause"));
}

TEST(PdfLayout, PutsSeparateAccentsOnTheirLetters) {
    const Pdf pdf{"BT /F 12 Tf 10 50 Td [(J) -110 (\\310) 444 (org Rene) 444 (\\302)] TJ ET"};
    EXPECT_EQ(body_of(parse(pdf.bytes())), "Jörg René\n\n");
}

TEST(PdfLayout, GivesPrintedWordsBesideAnActualTextThatDiffers) {
    EXPECT_THAT(readings({"/Span << /ActualText (nothing) >> BDC " + typed(50, 400, "the bribe") + "EMC"}),
                ElementsAre("nothing", "the bribe"));
}

/// Reads contents in which the font F maps the codes from `a` on to these characters, in UTF-16.
Strings readings_in(const Strings& characters, const std::string& contents,
                    const std::string& font = "/Subtype /Type1 /BaseFont /Courier") {
    const bool is_composite = font.find("/Type0") != std::string::npos;
    std::string map = fmt::format("{} beginbfchar ", characters.size());
    for (size_t at = 0; at < characters.size(); ++at)
        map += fmt::format("<{:0{}x}> <{}> ", 'a' + at, is_composite ? 4 : 2, characters[at]);
    return readings(
        {.contents = "/X Do",
         .resources = "/XObject << /X 5 0 R >>",
         .objects = {
             stream(contents, "/Subtype /Form /BBox [0 0 612 792] /Resources << /Font << /F 6 0 R >> >>"),
             "<< /Type /Font /ToUnicode 7 0 R " + font + " >>", stream(map + "endbfchar")}});
}

/// Meem, lam with alef, and seen: from the left, they spell a word.
const Strings arabic = {"0645", "06440627", "0633"};

TEST(PdfLayout, ReadsLigaturesAndMarksFromRightToLeft) {
    const auto word = [](const std::string& glyphs) { return readings_in(arabic, line(50, glyphs)); };
    EXPECT_THAT(word("abc"), ElementsAre("سلام"));
    EXPECT_THAT(word("abc " + small("1") + "abc"), ElementsAre("سلام 1 سلام", StartsWith("سلام سلام")));
    EXPECT_THAT(word("a) Tj /Span << /ActualText <FEFF06440627> >> BDC (x) Tj EMC (c"), ElementsAre("سلام"));
}

TEST(PdfLayout, KeepsNumbersAndLatinWordsInPlaceInARightToLeftLine) {
    EXPECT_THAT(readings_in(arabic, line(50, "ac 4521 abc")), ElementsAre("سلام 4521 سم"));
    EXPECT_THAT(readings_in(arabic, line(50, "ac NEW YORK abc")), ElementsAre("سلام new york سم"));
    EXPECT_THAT(readings_in(arabic, line(50, "2019 ac abc")), ElementsAre("سلام سم 2019"));
    EXPECT_THAT(readings_in(arabic, line(50, "THEY SAID ac abc TWICE")),
                ElementsAre("they said سلام سم twice"));
    // The pieces, and then the letters, are drawn in the order of reading.
    EXPECT_THAT(readings_in(arabic, typed(107.6, 50, "abc") + typed(71.6, 50, "4521") + typed(50, 50, "ac")),
                ElementsAre("سلام 4521 سم"));
    EXPECT_THAT(readings_in(arabic, typed(64.4, 50, "c") + typed(57.2, 50, "b") + typed(50, 50, "a")),
                ElementsAre("سلام"));
}

TEST(PdfLayout, ReadsVerticalTextDownEachColumn) {
    const Strings kanji = {"5927", "962A", "672C", "793E"};
    const Strings expected = readings_in(kanji, typed(50, 400, "ab") + typed(50, 300, "cd"));
    EXPECT_THAT(readings_in(kanji, typed(99, 400, "a") + typed(99, 388, "b") + typed(92, 400, "c") +
                                       typed(92, 388, "d")),
                expected);
    const std::string vertical =
        "/Subtype /Type0 /BaseFont /V /Encoding /Identity-V /DescendantFonts [<< /Subtype /CIDFontType2 "
        "/BaseFont /V "
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) >> /FontDescriptor << /FontName /V >> >>]";
    EXPECT_THAT(readings_in(kanji, "BT /F 12 Tf 99 400 Td <00610062> Tj -14 0 Td <00630064> Tj ET", vertical),
                expected);
    // Some writers set level text in a vertical font, letter by letter.
    EXPECT_THAT(
        readings_in({"004F", "004B"}, "BT /F 12 Tf 99 400 Td <0061> Tj 12 0 Td <0062> Tj ET", vertical),
        ElementsAre("ok"));
}

TEST(PdfLayout, FuriganaBreakNoPhrase) {
    const Strings characters = {"5927", "962A", "672C", "793E", "307B", "3093"};
    const std::string base = typed(50, 400, "ab") + typed(50, 380, "cd");
    const std::string with_reading = typed(50, 400, "ab") + typed(50, 391, "ef", 0, 6) + typed(50, 380, "cd");
    EXPECT_THAT(readings_in(characters, with_reading),
                ElementsAre(readings_in(characters, base).at(0),
                            readings_in(characters, typed(50, 400, "ef")).at(0)));
}

}  // namespace
}  // namespace windrow
