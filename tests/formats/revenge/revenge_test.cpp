#include <snappy.h>

#include "base/bytes.h"
#include "packages/zip_of.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::EndsWith;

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

TEST(Lotus, GivesLabelsAndNumbers) {
    const auto record = [](uint16_t type, const std::string& data) {
        return std::string(bytes_of(type)) + std::string(bytes_of(static_cast<uint16_t>(data.size()))) + data;
    };
    const Recorder result =
        parse(record(0, "\6\4") + record(6, "\0\0\0\0\1\0\0\0"s) + record(15, "\xFF\0\0\0\0'Barley\0"s) +
              record(14, "\xFF\1\0\0\0"s + std::string(bytes_of(std::bit_cast<uint64_t>(1234.56789)))) +
              record(1, ""));
    EXPECT_THAT(result.of(Field::body), ElementsAre(EndsWith("Barley\t1234.56789")));
    EXPECT_TRUE(result.outcome.ok());
}

std::string field(char number, const std::string& bytes) {
    std::string encoded(1, static_cast<char>(number << 3 | 2));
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
