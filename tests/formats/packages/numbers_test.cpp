#include "formats/sdk/numbers.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "formats/sdk/number_code.h"

namespace windrow {
namespace {

using namespace formats;

std::string shown(std::string_view code, double value) {
    return NumberCode(code).show(value, false);
}

TEST(NumberCode, FillsPlacesAroundLiterals) {
    EXPECT_EQ(shown(R"(000\-00\-0000)", 12345678), "012-34-5678");
    EXPECT_EQ(shown(R"("INV-"00000)", 4471), "INV-04471");
    EXPECT_EQ(shown(R"("$"#,##0.00)", 1250000), "$1,250,000.00");
    EXPECT_EQ(shown(R"(#,##0.00\ [$€-407])", -29629.629), "-29,629.63 €");
    EXPECT_EQ(shown("000,000", 12), "000,012");
    EXPECT_EQ(shown("0.0#", 7300.5), "7300.5");
    EXPECT_EQ(shown(".00", 12.5), "12.50");
    EXPECT_EQ(shown(R"(General" kg")", 2.5), "2.5 kg");
}

TEST(NumberCode, ScalesAndRoundsInDecimal) {
    EXPECT_EQ(shown("0.00", 1.005), "1.01");
    EXPECT_EQ(shown("#,##0.00", 999.999), "1,000.00");
    EXPECT_EQ(shown("0.00", -0.001), "0.00");
    EXPECT_EQ(shown("0.0%", 0.07), "7.0%");
    EXPECT_EQ(shown(R"(0.0,,"M")", 1250000), "1.3M");
    EXPECT_EQ(shown("0.00E+00", 9.9996), "1.00E+01");
    EXPECT_EQ(shown("##0.0E+0", 0.00012345), "123.5E-6");
}

TEST(NumberCode, ChoosesASection) {
    const std::string_view accounting = R"x(_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"??_);_(@_))x";
    EXPECT_EQ(shown(accounting, 1500), "$1,500");
    EXPECT_EQ(shown(accounting, -1500), "$(1,500)");
    EXPECT_EQ(shown(accounting, 0), "$-");
    const std::string_view phone = R"([<=9999999]###\-####;\(###\)\ ###\-####)";
    EXPECT_EQ(shown(phone, 5551234), "555-1234");
    EXPECT_EQ(shown(phone, 7135551234), "(713) 555-1234");
    EXPECT_EQ(shown("[Red]0.0;@", -1), "-1.0");
    EXPECT_EQ(shown("0.0;;", -1), "");
}

TEST(NumberCode, ShowsFractions) {
    EXPECT_EQ(shown("# ?/?", 32.125), "32 1/8");
    EXPECT_EQ(shown("# ?/4", 0.5), "2/4");
    EXPECT_EQ(shown(R"(# ???/???)", M_PI), "3 16/113");
    EXPECT_EQ(shown("?/?", 1.5), "3/2");
    EXPECT_EQ(shown("# ?/?", 1.99), "2");
}

TEST(NumberCode, ShowsDatesAndTimes) {
    EXPECT_EQ(shown(R"([$-409]ddd\,\ mmmm\ d\,\ yyyy;@)", 43539), "Fri, March 15, 2019");
    EXPECT_EQ(shown("dd.mm.yy hh:mm:ss.0", 43539.6543), "15.03.19 15:42:11.5");
    EXPECT_EQ(shown("h:mm AM/PM", 0.5), "12:00 PM");
    EXPECT_EQ(shown("[h]:mm", 1.5), "36:00");
    EXPECT_EQ(shown("mm:ss", 0.001), "01:26");
    EXPECT_EQ(NumberCode("d-mmm-yyyy").show(0, true), "1-Jan-1904");
    for (const double no_date : {0.0, -1.0, 1e9}) EXPECT_EQ(shown("m/d/yyyy", no_date), "");
}

TEST(NumberCode, ShowsOnlyWhatASpreadsheetWould) {
    EXPECT_EQ(shown("B1mm/dd/yyyy", 43539), "03/15/2019");
    EXPECT_EQ(shown("0.0 kg", 12.5), "12.5 kg");
    EXPECT_EQ(shown("ggge/m/d", 43539), "2019/3/15");
    EXPECT_EQ(shown("[ss].00", 0.001), "86.40");
    EXPECT_EQ(shown(R"([<=0]\(0\);0)", -5), "(5)");
    EXPECT_EQ(shown("[<>0]0;0", -5), "-5");
    for (const char* code : {"#,##0.00 EUR", "0.00E00", "yyyy-mm-dd 00:00:00", "00/00/0000", "ggg"})
        EXPECT_EQ(shown(code, 43539), "") << code;
}

TEST(NumberCode, DropsOnlyTrailingZeros) {
    const std::string code = "0." + std::string(1000, '#');
    EXPECT_EQ(shown(code, 1.005), "1.005");
    EXPECT_EQ(shown(code, 1), "1.");
}

TEST(NumberCode, TakesAnyCodeAndValue) {
    const std::string_view signs = "00##?.,/%;\"\\[]<=>$-_*Ee+ymdhsAP@ 8";
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (int round = 0; round < 3000; ++round) {
        std::string code(random() % 12, ' ');
        for (char& c : code) c = signs[random() % signs.size()];
        for (const double value : {0.0, -0.5, 43539.6543, 5e-324, 9e20, 1e308, std::nan("")})
            EXPECT_LT(shown(code, value).size(), 100) << code;
    }
}

TEST(NumberStyle, GivesEachFormOnce) {
    EXPECT_EQ(format_number(7300.5, NumberStyle::built_in(4), false), "7,300.50\t7300.5");
    EXPECT_EQ(format_number(12, NumberStyle::built_in(3), false), "12");
    EXPECT_EQ(format_number(12, NumberStyle::from_code(";;;"), false), "12");
}

TEST(NumberStyle, AUnitMakesNoDate) {
    EXPECT_EQ(format_number(43000, NumberStyle::from_code("#,##0 USD"), false), "43000");
    EXPECT_EQ(format_number(43000, NumberStyle::from_code("Standard"), false), "43000");
    EXPECT_EQ(format_number(0.5, NumberStyle::from_code("0.0 h"), false), "0.5");
}

}  // namespace
}  // namespace windrow
