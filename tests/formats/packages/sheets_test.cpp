#include <fmt/core.h>
#include <glib.h>

#include "base/bytes.h"
#include "formats/sdk/utf16.h"
#include "packages/documents.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

/// With one sheet, named S.
std::string xlsx(const std::string& sheet, Members others = {}) {
    others.insert(
        others.end(),
        {{"xl/workbook.xml", "<workbook><sheet name='S' id='a'/></workbook>"},
         {"xl/_rels/workbook.xml.rels", "<Relationship Id='a' Target='/xl/worksheets/sheet1.xml'/>"},
         {"xl/worksheets/sheet1.xml", "<worksheet" + excel + ">" + sheet + "</worksheet>"}});
    return package(others);
}

TEST(Xlsx, CellsKeepTheirPlaces) {
    const Recorder result =
        parse(xlsx("<cols><col min='4' max='5' hidden='1'/></cols><sheetData><row><c "
                   "r='B1'><v>1</v></c><c/><c><v>2</v></c>"
                   "<c r='F1'><v>3</v></c></row><row r='7' hidden='1'><c><v>4</v></c></row><row><c "
                   "r='AA8'><v>5</v></c></row>"
                   "</sheetData>"));
    EXPECT_EQ(body(result),
              "⟦sheet: S⟧\n\t1\t\t⟦hidden: 2⟧\t\t3\n\t\n⟦hidden: 4⟧\n" + repeated("\t", 26) + "5\n\n");
    EXPECT_EQ(result.of(Field::flag), Strings{"hidden"});
}

TEST(Xlsx, SheetsComeInTheOrderOfTheirTabsWithTheirComments) {
    Members parts = {
        {"xl/workbook.xml", "<workbook><sheet name='Late' id='b'/><sheet name='Early' id='a'/></workbook>"},
        {"xl/_rels/workbook.xml.rels",
         "<R><Relationship Id='a' Target='worksheets/sheet1.xml'/>"
         "<Relationship Id='b' Target='worksheets/sheet2.xml'/></R>"},
        {"xl/worksheets/_rels/sheet2.xml.rels",
         "<R><Relationship Id='a' Target='../comments1.xml'/>"
         "<Relationship Id='b' Target='../media/a.png'/></R>"},
        {"xl/comments1.xml", "<text><t>remark</t></text>"},
        {"xl/media/a.png", "picture"},
        {"xl/worksheets/sheet2.xml", "<sheetData><c><v>2</v></c></sheetData>"}};
    EXPECT_EQ(parse(package(parts)).outcome.reason, "its sheet Early is missing");
    parts.emplace_back("xl/worksheets/sheet1.xml", "<sheetData><c><v>1</v></c></sheetData>");
    const Recorder result = parse(package(parts));
    EXPECT_EQ(body(result), "⟦sheet: Late⟧\n2\n\nremark\n⟦sheet: Early⟧\n1\n\n");
    EXPECT_EQ(result.listing(), Strings{"xl/media/a.png=picture"});
}

TEST(Xlsx, ReadsTheBetaFormatAndReportsMissingStrings) {
    const auto read = [](const std::string& index) {
        return parse(xlsx("<sheetData><c t='s'><v>" + index + "</v></c></sheetData>",
                          {{"xl/sharedStrings.xml", "<sst><sstItem><t>word</t></sstItem></sst>"}}));
    };
    EXPECT_EQ(body(read("0")), "⟦sheet: S⟧\nword\n\n");
    EXPECT_EQ(read("1").outcome.status, Status::partial);
}

TEST(Xlsx, GivesTheStringsOfFormulasOnce) {
    const std::string cell = R"(<c><f>IF('a"b'!A1,"say ""late""","-")</f></c>)";
    EXPECT_EQ(body(parse(xlsx("<sheetData>" + cell + cell + "</sheetData><formula>A1=\"rule\"</formula>"))),
              "⟦sheet: S⟧\n\nrule\nsay \"late\"");
}

TEST(Xlsx, GivesConnectionsAndLinks) {
    EXPECT_EQ(body(parse(xlsx(
                  "", {{"xl/connections.xml",
                        "<connection name='n'><dbPr connection='Server=x' command='SELECT'/>"
                        "<webPr url='http://w'/><textPr sourceFile='t.csv'/></connection>"},
                       {"xl/externalLinks/externalLink1.xml",
                        "<e><ddeLink ddeService='cmd' ddeTopic='/c'/><sheetName val='Far'/><v>kept</v></e>"},
                       {"xl/externalLinks/_rels/externalLink1.xml.rels",
                        "<Relationship Target='other%20book.xlsx' TargetMode='External'/>"}}))),
              "⟦sheet: S⟧\n\nn\nServer=x\nSELECT\nhttp://w\nt.csv\ncmd\n/c\nFar\nkept\nother book.xlsx");
}

std::string number(uint32_t value) {
    return std::string(bytes_of(value));
}

TEST(Xlsx, GivesTheSourceOfPowerQuery) {
    const auto read = [](const std::string& zip) {
        const std::string bytes = number(0) + number(zip.size()) + zip + "permissions";
        const std::unique_ptr<char, decltype(&g_free)> base64(
            g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()), g_free);
        const std::string part = fmt::format(
            "<DataMashup xmlns='http://schemas.microsoft.com/DataMashup'>{}</DataMashup>", base64.get());
        return parse(xlsx("", {{"customXml/item1.xml", "\xFF\xFE" + to_utf16(part)}}));
    };
    const std::string zip = zip_of({{"Formulas/Section1.m", "let Source = Sql.Database(\"ledger\")"}});
    EXPECT_EQ(body(read(zip)), "⟦sheet: S⟧\n\nlet Source = Sql.Database(\"ledger\")");
    EXPECT_TRUE(read(zip).outcome.ok());
    EXPECT_EQ(read(zip.substr(0, 60)).outcome.status, Status::partial);
}

std::string record(unsigned type, const std::string& data) {
    const std::string head = type < 0x80
                                 ? std::string{static_cast<char>(type)}
                                 : std::string{static_cast<char>(type | 0x80), static_cast<char>(type >> 7)};
    return head + static_cast<char>(data.size()) + data;
}

std::string wide(const std::string& text) {
    return number(to_utf16(text).size() / 2) + to_utf16(text);
}

std::string cell_at(uint32_t column) {
    return number(column) + number(0);
}

Recorder xlsb(const std::string& sheet) {
    return parse(
        package({{"xl/workbook.bin", record(156, number(1) + number(1) + wide("a") + wide("S"))},
                 {"xl/_rels/workbook.bin.rels", "<Relationship Id='a' Target='worksheets/sheet1.bin'/>"},
                 {"xl/sharedStrings.bin", record(19, '\2' + wide("山") + wide("ヤマ") + number(0))},
                 {"xl/worksheets/sheet1.bin", sheet}}));
}

std::string binary_sheet() {
    const std::string tokens =
        "\x44"s + std::string(6, '\0') + "\x17\2\0n\0o\0"s + '\x60' + std::string(14, '\0');
    const std::string array = number(1) + number(1) + "\1\2\0u\0p\0"s;
    return record(60, number(2) + number(2) + std::string(8, '\0') + "\1\0"s) +
           record(0, number(1) + std::string(8, '\0')) + record(7, cell_at(1) + number(0)) +
           record(13, number(0) + number(1234 << 2 | 3)) +
           record(11,
                  cell_at(4) + "\7\0\0"s + number(tokens.size()) + tokens + number(array.size()) + array) +
           record(39, cell_at(0) + '\0' + wide("Name")) +
           record(494, std::string(16, '\0') + wide("") + wide("") + wide("tip")) +
           record(203, "\2\0\0\0\2"s + wide("Server=x") + wide("SELECT")) +
           record(371, number(0) + wide("kept"));
}

TEST(Xlsb, ReadsCellsFormulasAndLinks) {
    const Recorder result = xlsb(binary_sheet());
    EXPECT_EQ(
        body(result),
        "⟦sheet: ⟦hidden: S⟧⟧\n\t\n\t山\t⟦hidden: 12.34⟧\t\t#DIV/0!\n\nName\ntip\nServer=x\nSELECT\nkept\n"
        "no\nup\nヤマ");
    EXPECT_TRUE(result.outcome.ok());
    EXPECT_EQ(xlsb(record(6, cell_at(0) + number(99))).outcome.status, Status::partial);
}

TEST(Xlsb, SurvivesMutatedRecords) {
    std::mt19937 random(19);
    for (int round = 0; round < 200; ++round) {
        std::string sheet = binary_sheet();
        sheet[random() % sheet.size()] = static_cast<char>(random());
        sheet.resize(sheet.size() - random() % 20);
        const std::string text = body(xlsb(sheet));
        EXPECT_THAT(text, HasSubstr("山"));
        EXPECT_LT(text.size(), 5'000'000);
    }
}

TEST(Excel2003, CellsKeepTheirPlaces) {
    EXPECT_EQ(
        body(
            xml("<Workbook xmlns='urn:schemas-microsoft-com:office:spreadsheet'><Worksheet Name='S'><Table>"
                "<Column Index='3' Hidden='1'/><Row><Cell MergeAcross='1'><Data>a</Data><Comment><Data>note"
                "</Data></Comment></Cell><Cell Formula='=\"said\"'><Data>b</Data></Cell></Row><Row Index='4'>"
                "<Cell Index='2'><Data>c</Data></Cell></Row></Table><Visible>SheetHidden</Visible>"
                "<QuerySource><Connection>DSN=x</Connection></QuerySource></Worksheet></Workbook>")),
        "⟦sheet: ⟦hidden: S⟧⟧\na\t\t⟦hidden: b⟧\n\t\n\tc\n\nnote\nDSN=x\nsaid");
}

Recorder ods(const std::string& table) {
    return odt(
        "<automatic-styles><style name='t' family='table'><table-properties display='false'/></style>"
        "</automatic-styles><spreadsheet>" +
        table + "</spreadsheet>");
}

TEST(Ods, CellsKeepTheirPlaces) {
    EXPECT_EQ(
        body(ods(
            "<table name='S' style-name='t'><table-column number-columns-repeated='3'/>"
            "<table-column visibility='collapse'/><table-row number-rows-repeated='2'>"
            "<table-cell><annotation><p>note</p></annotation><p>a</p><p>b</p></table-cell>"
            "<covered-table-cell/><table-cell number-columns-repeated='2' value='5'><p>5.00</p></table-cell>"
            "</table-row><table-row number-rows-repeated='1000000'>"
            "<table-cell number-columns-repeated='1024'/></table-row>"
            "<table-row visibility='filter'><table-cell formula='of:=\"said\"' "
            "value='7'/></table-row></table>")),
        "⟦sheet: ⟦hidden: S⟧⟧\n" + repeated("a b\t\t5.00 5\t⟦hidden: 5.00 5⟧\n", 2) +
            "\t\n⟦hidden: 7⟧\n\nnote\nsaid");
}

TEST(Ods, RepeatsAreBoundedAndLoseNoWord) {
    const std::string text =
        body(ods("<table><table-row number-rows-repeated='4000000000'><table-cell "
                 "number-columns-repeated='4000000000'>"
                 "<p>many</p></table-cell><table-cell><p>last</p></table-cell></table-row></table>"));
    EXPECT_LT(text.size(), 25'000'000);
    EXPECT_NE(text.find("last"), std::string::npos);
}

}  // namespace
}  // namespace windrow
