#include <snappy.h>

#include "base/bytes.h"
#include "formats/sdk/utf16.h"
#include "mutation.h"
#include "packages/zip_of.h"
#include "workshop.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

/// WordPerfect 5.1: a header that points at the text and holds the checksum of any password.
std::string wordperfect(const std::string& text, const std::string& key = "\0\0"s) {
    return "\xFFWPC\x10\0\0\0\1\x0A\0\1"s + key + "\0\0"s + text;
}

TEST(WordPerfect, GivesParagraphs) {
    const Recorder result = parse(wordperfect("Dear Ann\nThe barn is sold"));
    EXPECT_EQ(result.of(Field::body), Strings{"Dear Ann\nThe barn is sold"});
    EXPECT_TRUE(result.outcome.ok());
}

TEST(WordPerfect, NoTextAndNoPasswordAreTrouble) {
    EXPECT_EQ(parse(wordperfect(repeated(" ", 20))).outcome.status, Status::partial);
    EXPECT_EQ(parse(wordperfect("scrambled", "ab")).outcome.status, Status::encrypted);
}

TEST(WordPerfect, Version4IsToldByItsCodes) {
    const std::string file =
        "\xC0\x0A\x4A\x09\x4A\xC0The \x9D"
        "barn\x9C is\rsold\n";
    EXPECT_EQ(parse(file).of(Field::body), Strings{"The barn is sold"});
    expect_damage_is_survived(file);
}

TEST(Lotus, KeepsItsColumnsUnderItsName) {
    const auto record = [](uint16_t type, const std::string& data) {
        return std::string(bytes_of(type)) + std::string(bytes_of(static_cast<uint16_t>(data.size()))) + data;
    };
    const std::string number(bytes_of(std::bit_cast<uint64_t>(1234.56789)));
    const Recorder result =
        parse(record(0, "\6\4") + record(6, "\0\0\0\0\2\0\1\0"s) + record(15, "\xFF\0\0\0\0'Barley\0"s) +
              record(14, "\xFF\2\0\0\0"s + number) + record(15, "\xFF\1\0\1\0'Oats\0"s) + record(1, ""));
    EXPECT_THAT(result.of(Field::body), ElementsAre("⟦sheet: Sheet1⟧\nBarley\t\t1234.56789\n\tOats\n\n"));
    EXPECT_TRUE(result.outcome.ok());
}

std::string field(uint64_t number, const std::string& bytes) {
    std::string encoded;
    append_varint(encoded, number << 3 | 2);
    append_counted(encoded, bytes);
    return encoded;
}

std::string iwa(uint64_t type, const std::string& message) {
    std::string description = "\x08";
    append_varint(description, type);
    description += '\x18';
    append_varint(description, message.size());
    std::string stream;
    append_counted(stream, field(2, description));
    stream += message;
    std::string block;
    snappy::Compress(stream.data(), stream.size(), &block);
    return std::string(bytes_of(static_cast<uint32_t>(block.size() << 8))) + block;
}

TEST(IWork, TextSurvivesAnUnknownLayout) {
    const Recorder result = parse(
        zip_of({{"Index/Document.iwa", iwa(2001, field(3, "one\ntwo\none")) + iwa(3056, field(1, "remark"))},
                {"Index/Tables/DataList.iwa", iwa(6005, field(3, field(3, "cell")))},
                {"Data/photo.png", "picture"},
                {"preview.jpg", "copy"}}));
    EXPECT_EQ(result.of(Field::body), Strings{"one\ntwo\nremark\ncell"});
    EXPECT_EQ(result.listing(), Strings{"Data/photo.png=picture"});
    EXPECT_EQ(result.outcome.status, Status::partial);
}

TEST(IWork, GivesTheLabelsOfChartsAndSheets) {
    const std::string objects = iwa(2, field(1, "Budget")) + iwa(2, field(1, "\x08\x41")) +
                                iwa(5023, field(10000, field(23, "Yield"))) +
                                iwa(5027, field(10000, field(16, "Tons"))) +
                                iwa(5021, field(10000, field(7, field(1, "Rye"))));
    EXPECT_EQ(parse(zip_of({{"Index/Document.iwa", objects}})).of(Field::body),
              Strings{"Budget\nYield\nTons\nRye"});
}

TEST(IWork, XmlThatTheLibraryCannotFollowIsReadWithoutItsTemplates) {
    const std::string xml =
        R"(<d xmlns:sf="f" xmlns:sfa="a"><section-prototypes><sf:p>Lorem</sf:p></section-prototypes>
        <sf:p>late <sf:span>har</sf:span>vest<sf:tab/>home</sf:p><sf:chart-name sfa:string="Yield"/>
        <sf:ct sfa:s="Rye"/><sf:n sf:v="42"/><sf:d sf:cell-date="86400"/></d>)";
    const auto file_of = [](const std::string& text) {
        return zip_of({{"index.xml", text}, {"buildVersionHistory.plist", ""}});
    };
    const Recorder result = parse(file_of(xml));
    EXPECT_EQ(result.of(Field::body), Strings{"late harvest home\nYield\nRye\n42\n2001-01-02"});
    EXPECT_TRUE(result.outcome.ok());
    EXPECT_EQ(parse(file_of(xml.substr(0, xml.size() - 9))).outcome.status, Status::partial);
    expect_damage_is_survived(file_of(xml));
}

TEST(Publisher, TextSurvivesALayoutThatTheLibraryCannotFollow) {
    const Workshop workshop;
    const std::string text = to_utf16("Open daily\rFree entry\r");
    const std::string entry =
        "\x18\0TEXT\0\0\1\0\0\0TEXT\x40\0\0\0"s + std::string(bytes_of(static_cast<uint32_t>(text.size())));
    workshop.run(
        "mkdir -p Quill/QuillSub Escher; printf '\\350\\254\\054\\000' > Contents; echo art > "
        "Escher/EscherDelayStm");
    workshop.write("Quill/QuillSub/CONTENTS",
                   "CHNKINK " + std::string(24, '\0') + entry + std::string(8, '\0') + text);
    workshop.run("echo shapes > Escher/EscherStm; gsf createole a.pub Contents Quill Escher");
    const Recorder result = workshop.parse("a.pub");
    EXPECT_EQ(result.of(Field::body), Strings{"Open daily\nFree entry"});
    EXPECT_EQ(result.listing(), Strings{"pictures=art\n"});
    EXPECT_TRUE(result.outcome.ok());
}

TEST(IWork, UnreadXmlBecomesAChildAndAPasswordIsReported) {
    EXPECT_EQ(parse(zip_of({{"index.apxl", "<a>text</a>"}})).listing(), Strings{"index.apxl=<a>text</a>"});
    EXPECT_EQ(parse(zip_of({{"Index/Document.iwa", "noise"}, {".iwpv2", "salt"}})).outcome.status,
              Status::encrypted);
}

TEST(Revenge, OtherBytesAreNeverAnEmptyDocument) {
    for (const char* type :
         {"application/vnd.visio", "application/vnd.ms-publisher", "application/vnd.ms-works"})
        EXPECT_FALSE(parse(random_bytes(2000), type).outcome.ok()) << type;
}

}  // namespace
}  // namespace windrow
