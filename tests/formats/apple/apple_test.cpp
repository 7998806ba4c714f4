#include <plist/plist.h>

#include <cstdlib>

#include "base/bytes.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace std::string_literals;

std::string as_xml(const std::string& inside) {
    return "<?xml version=\"1.0\"?><plist version=\"1.0\">" + inside + "</plist>";
}

std::string as_binary(const std::string& inside) {
    const std::string xml = as_xml(inside);
    plist_t root = nullptr;
    plist_from_xml(xml.data(), xml.size(), &root);
    char* bytes = nullptr;
    uint32_t size = 0;
    plist_to_bin(root, &bytes, &size);
    std::string binary(bytes, size);
    std::free(bytes);
    plist_free(root);
    return binary;
}

std::string big_endian(uint32_t number) {
    return std::string(bytes_of(__builtin_bswap32(number)));
}

std::string apple_file(const std::vector<std::pair<uint32_t, std::string>>& entries) {
    std::string directory = "\0\5\x16\0\0\2"s + std::string(19, '\0') + static_cast<char>(entries.size());
    std::string data;
    for (const auto& [id, bytes] : entries) {
        directory +=
            big_endian(id) + big_endian(26 + 12 * entries.size() + data.size()) + big_endian(bytes.size());
        data += bytes;
    }
    return directory + data;
}

TEST(Plist, GivesALineForEachValueInBothForms) {
    const std::string inside =
        "<dict><key>who</key><string>Zoë &amp; Ann</string><key>list</key><array><integer>-7</integer><true/>"
        "<date>2019-03-05T10:00:00Z</date></array><key>file</key><data>JVBERi0xLjQ=</data></dict>";
    for (const std::string& bytes : {as_xml(inside), as_binary(inside)}) {
        const Recorder plist = parse(bytes);
        EXPECT_EQ(plist.of(Field::body),
                  Strings{"who\tZoë & Ann\nlist\n-7\ntrue\n2019-03-05T10:00:00Z\nfile\n"});
        EXPECT_EQ(plist.listing(), Strings{"data-1=%PDF-1.4"});
    }
}

TEST(Plist, DamagedXmlKeepsItsText) {
    const std::string cut = "<?xml version=\"1.0\"?><plist><dict><key>kept</ke";
    EXPECT_EQ(parse(cut).outcome.status, Status::corrupt);
    EXPECT_EQ(parse(cut).of(Field::body), Strings{cut});
    EXPECT_EQ(parse(as_binary("<string>a</string>").substr(0, 20)).outcome.status, Status::corrupt);
}

TEST(Webarchive, GivesFramesAsTextAndResourcesAsChildren) {
    const std::string page =
        "<key>WebMainResource</key><dict><key>WebResourceData</key><data>PHA+aGk=</data>"
        "<key>WebResourceMIMEType</key><string>text/html</string>"
        "<key>WebResourceURL</key><string>http://x.example/</string></dict>";
    const Recorder archive = parse(as_binary(
        "<dict>" + page + "<key>WebSubframeArchives</key><array><dict>" + page +
        "</dict></array><key>WebSubresources</key><array><dict><key>WebResourceData</key><data>cHt9</data>"
        "<key>WebResourceURL</key><string>http://x.example/a.css</string></dict></array></dict>"));
    EXPECT_EQ(archive.of(Field::url), Strings{"http://x.example/"});
    EXPECT_EQ(archive.of(Field::body), (Strings{"hi", "hi"}));
    EXPECT_EQ(archive.listing(), Strings{"a.css=p{}"});
}

TEST(AppleFile, GivesTheDataForkUnderItsName) {
    const std::string bytes = apple_file({{3, "caf\x8E"}, {4, "a comment"}, {2, ""}, {1, "words"}});
    EXPECT_EQ(parse(bytes).listing(), Strings{"café=words"});
    EXPECT_EQ(parse(bytes).of(Field::body), Strings{"a comment"});
    EXPECT_EQ(parse(bytes.substr(0, bytes.size() - 1)).listing(), Strings{"café:partial"});
    EXPECT_EQ(parse(bytes.substr(0, 30)).outcome.status, Status::corrupt);
}

TEST(AppleFile, ReadsExtendedAttributes) {
    const std::string header = std::string(34, '\0') + "ATTR" + std::string(31, '\0') + "\2";
    const std::string first = big_endian(140) + big_endian(3) + "\0\0\2a\0\0\0\0"s;
    const std::string second = big_endian(143) + big_endian(3) + "\0\0\5note\0"s;
    EXPECT_EQ(parse(apple_file({{9, header + first + second + "onetwo"}})).of(Field::body),
              Strings{"a\tone\nnote\ttwo\n"});
}

}  // namespace
}  // namespace windrow
