#include "ole_writer.h"

namespace windrow {
namespace {

TEST(Excel, GivesCellsAndTheTextAroundThem) {
    const Recorder found = parse(compound({{"Workbook", workbook()}}));
    EXPECT_EQ(body(found),
              "⟦sheet: ⟦hidden: Secret⟧⟧\ncafé日本\t0.3\n6/30/2001 2001-06-30\t\t15%\n\nLeft Up\nremark\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden"));
    EXPECT_TRUE(found.outcome.ok());
}

TEST(Excel, GivesNamesTooltipsAndAllowedValues) {
    const auto name = [](size_t options, const std::string& text) {
        return biff(0x18, u16(options) + u16(text.size() << 8) + zeros(11) + text);
    };
    const std::string validation = zeros(4) + repeated(u16(1) + zeros(2), 4) + u32(9) + "\x17\6\0no\0yes"s;
    EXPECT_EQ(body(parse(compound(
                  {{"Workbook", begin_8 + name(0, "Bonus") + name(0x20, "A") + biff(0x1BE, validation) +
                                    biff(0x800, zeros(10) + wide(u"tip") + u16(0)) + end_of_sheet}}))),
              "Bonus\nno\nyes\ntip\n");
}

TEST(Excel, ReadsOldVersions) {
    const std::string sheet = biff(0x42, u16(1251)) + cell(0x204, 0, 0, u16(2) + "\xDF\xED") + end_of_sheet;
    EXPECT_EQ(body(parse(compound({{"Book", biff(0x809, u16(0x500) + zeros(6)) + sheet}}))), "Ян\n");
    EXPECT_EQ(body(parse(biff(0x409, zeros(6)) + sheet)), "Ян\n");
}

TEST(Excel, ACutWorkbookKeepsItsText) {
    const Recorder found = parse(compound({{"Workbook", workbook().substr(0, workbook().size() - 8)}}));
    EXPECT_THAT(body(found), HasSubstr("15%"));
    EXPECT_EQ(found.outcome.status, Status::partial);
}

TEST(Excel, TheDefaultPasswordIsAlwaysTried) {
    const std::string head = begin_8 + biff(0x2F, u16(1) + rc4_header(u"VelvetSweatshop"));
    const std::string label = cell(0x204, 0, 0, u16(4) + "\0open"s);
    const std::string data = crypto_api_rc4(u"VelvetSweatshop", 0, head + label).substr(head.size() + 4);
    EXPECT_EQ(body(parse(compound({{"Workbook", head + biff(0x204, data) + end_of_sheet}}))), "open\n");
}

TEST(Excel, EncryptedPropertiesAreReadToo) {
    const auto lock = [](size_t block, const std::string& bytes) {
        return crypto_api_rc4(u"VelvetSweatshop", block, bytes);
    };
    const std::string summary = u16(0xFFFE) + zeros(22) + u32(1) + zeros(16) + u32(48) + u32(28) + u32(1) +
                                u32(2) + u32(16) + u32(30) + u32(4) + "Plan";
    const std::string directory = u32(1) + u32(8) + u32(summary.size()) + u16(7) + "\x13\1" + zeros(4) +
                                  wide(u"\5SummaryInformation") + u16(0);
    const Streams streams = {
        {"Workbook", begin_8 + biff(0x2F, u16(1) + rc4_header(u"VelvetSweatshop")) + end_of_sheet},
        {"encryption",
         lock(0, u32(8 + summary.size()) + u32(directory.size())) + lock(7, summary) + lock(0, directory)}};
    EXPECT_THAT(parse(compound(streams)).of(Field::title), ElementsAre("Plan"));
    read_cut_and_mutated(streams);
}

std::string text(const std::string& ascii) {
    return u16(ascii.size()) + '\0' + ascii;
}

std::string book(const std::string& globals, const std::string& sheet) {
    return begin_8 + biff(0x85, zeros(6) + "\1\0S"s) + globals + end_of_sheet + begin_8 + sheet +
           end_of_sheet;
}

/// It also reads damaged copies.
std::string read(const Streams& streams) {
    const Recorder found = parse(compound(streams));
    EXPECT_TRUE(found.outcome.ok()) << found.outcome.reason;
    read_cut_and_mutated(streams);
    return body(found);
}

TEST(Excel, CellsKeepTheirColumnsAndHiddenOnesAreMarked) {
    const std::string packed =
        biff(0xBD, u16(0) + u16(1) + u16(0) + u32(4 << 2 | 2) + u16(0) + u32(5 << 2 | 2) + u16(2));
    const std::string chart = begin_8 + cell(0x203, 0, 0, real(9)) + end_of_sheet;
    EXPECT_EQ(read({{"Workbook", book("", biff(0x7D, u16(2) + u16(2) + zeros(4) + u16(1)) +
                                              biff(0x208, u16(1) + zeros(10) + u32(0x20)) + packed +
                                              cell(0x204, 1, 0, text("row")) + chart)}}),
              "⟦sheet: S⟧\n\t4\t⟦hidden: 5⟧\n⟦hidden: row⟧\n\n9\n");
}

TEST(Excel, FormulasGiveTheirResultsAndStrings) {
    const std::string tokens =
        "\x44" + zeros(4) + "\x19\2" + u16(0) + "\x17\4\0late\x60"s + zeros(7) + "\x42\3\1\0"s;
    const std::string formula =
        zeros(6) + u16(0xFFFF) + zeros(6) + u16(tokens.size()) + tokens + zeros(3) + "\2" + text("listed");
    EXPECT_EQ(read({{"Workbook", book("", cell(0x06, 0, 1, formula) + biff(0x207, text("paid")))}}),
              "⟦sheet: S⟧\n\tpaid\n\nlate\nlisted\n");
}

TEST(Excel, FuriganaComesAfterTheSheet) {
    const std::string reading = zeros(10) + u16(3) + counted(u"やまだ");
    const std::string strings =
        u32(1) + u32(1) + u16(2) + "\5" + u32(reading.size()) + wide(u"山田") + reading;
    EXPECT_EQ(read({{"Workbook", book(biff(0xFC, strings), cell(0xFD, 0, 0, u32(0)))}}),
              "⟦sheet: S⟧\n山田\n\nやまだ\n");
}

TEST(Excel, GivesWhatItKeepsOfLinkedWorkbooks) {
    const std::string path = "\1\1@srv\3pay.xls";
    const auto row = [](const std::string& string) {
        return biff(0x5A, "\2\1" + u16(0) + "\2" + string + "\1" + real(7));
    };
    EXPECT_EQ(read({{"Workbook", book(biff(0x1AE, u16(1) + u16(0x401)) +
                                          biff(0x1AE, u16(1) + text(path) + text("Rates")) +
                                          biff(0x59, u16(1) + u16(0)) + row(text("Smith")),
                                      "")}}),
              "⟦sheet: S⟧\n\n⟦sheet: ⟦hidden: Rates⟧⟧\n\tSmith\t7\n\n\\\\srv\\pay.xls\nRates\n");
    EXPECT_EQ(body(parse(biff(0x409, zeros(6)) + biff(0x17, "\x08\1\1Ca.xls") + biff(0x59, u16(1)) +
                         row("\5Smith") + end_of_sheet)),
              "⟦sheet: ⟦hidden: C:\\a.xls⟧⟧\n\tSmith\t7\n\nC:\\a.xls\n");
}

TEST(Excel, GivesQueriesAndPivotCaches) {
    const std::string start = "SELECT " + std::string(245, 'x') + " sa";
    const std::string cache =
        biff(0xC7, zeros(14) + text("Payee")) + biff(0xCD, text("Acme")) + biff(0xC9, real(12.5));
    EXPECT_EQ(read({{"Workbook", book("", biff(0xCD, text(start)) + biff(0xCD, text("lary")) +
                                              biff(0xCD, text("DSN=pay")))},
                    {"_SX_DB_CUR/0001", cache}}),
              "⟦sheet: S⟧\n\n" + start + "lary\nDSN=pay\nPayee\nAcme\n12.5\n");
}

TEST(Excel, OldTextBoxesAndFontsFollowTheirVersion) {
    const std::string box = zeros(4) + u16(6) + zeros(34) + u16(4) + zeros(20) + "note";
    const Recorder found = parse(biff(0x409, zeros(6)) + biff(0x5D, box) + end_of_sheet);
    EXPECT_EQ(body(found), "note\n");
    EXPECT_TRUE(found.outcome.ok());
    EXPECT_EQ(read({{"Book", biff(0x809, u16(0x500) + zeros(6)) + biff(0x42, u16(1252)) +
                                 biff(0x31, zeros(12) + u16(204)) + biff(0xE0, zeros(4)) +
                                 cell(0x204, 0, 0, u16(2) + "\xDF\xED") + end_of_sheet}}),
              "Ян\n");
}

TEST(Excel, UndoesXorObfuscation) {
    // Excel's own numbers for its default password.
    const std::string head = biff(0x809, u16(0x500) + zeros(6)) + biff(0x2F, u16(0xB359) + u16(0x9A0A));
    std::string label = cell(0x204, 0, 0, u16(4) + "open");
    for (size_t at = 4; at < label.size(); ++at) {
        const size_t index = (head.size() + at + label.size() - 4) % 16;
        const auto pad = static_cast<uint8_t>("VelvetSweatshop\xBB"[index] ^ "\x59\xB3"[index % 2]);
        label[at] = static_cast<char>(std::rotl(static_cast<uint8_t>(label[at] ^ std::rotl(pad, 2)), 5));
    }
    EXPECT_EQ(read({{"Book", head + label + end_of_sheet}}), "open\n");
    EXPECT_EQ(parse(compound({{"Book", head.substr(0, head.size() - 1) + "?" + label}})).outcome.status,
              Status::encrypted);
}

}  // namespace
}  // namespace windrow
