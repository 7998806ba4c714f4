#include "base/bytes.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace std::string_literals;

std::string words(std::initializer_list<uint32_t> numbers) {
    std::string bytes;
    for (const uint32_t number : numbers) bytes += bytes_of(number);
    return bytes;
}

/// With one block of directory, and members that are small and not compressed.
std::string help_file(const std::vector<std::pair<std::string, std::string>>& members) {
    constexpr uint32_t none = UINT32_MAX;
    constexpr uint32_t header_size = 0x60;
    constexpr uint32_t directory_header_size = 0x54;
    std::string entries;
    std::string data;
    for (const auto& [path, bytes] : members) {
        append_counted(entries, path);
        entries += {'\0', static_cast<char>(data.size()), static_cast<char>(bytes.size())};
        data += bytes;
    }
    const std::string block = "PMGL" + words({0, 0, none, none}) + entries;
    const auto size = static_cast<uint32_t>(block.size());
    const uint32_t directory_size = directory_header_size + size;
    return "ITSF" + words({3, header_size, 1, 0, 0x409}) + std::string(48, '\0') +
           words({header_size, 0, directory_size, 0, header_size + directory_size, 0}) + "ITSP" +
           words({1, directory_header_size, 10, size, 2, 1, none, 0, 0, none, 1, 0x409}) +
           std::string(32, '\0') + block + data;
}

TEST(Chm, GivesItsTitleAndItsPages) {
    const std::string bytes =
        help_file({{"/#SYSTEM", "\3\0\0\0\3\0\6\0Guide\0"s}, {"/b/one.htm", "one"}, {"/two.htm", "two"}});
    const Recorder help = parse(bytes);
    EXPECT_EQ(help.of(Field::title), Strings{"Guide"});
    EXPECT_EQ(help.listing(), (Strings{"b/one.htm=one", "two.htm=two"}));
    EXPECT_EQ(help.declared_children, 2);

    const Recorder cut = parse(bytes.substr(0, bytes.size() - 1));
    EXPECT_EQ(cut.listing(), (Strings{"b/one.htm=one", "two.htm:partial"}));
    EXPECT_EQ(cut.outcome.status, Status::partial);
    EXPECT_EQ(parse(bytes.substr(0, 40)).outcome.status, Status::corrupt);
}

TEST(Chm, GivesTheEntriesOfItsContentsAndIndex) {
    const std::string contents =
        R"(<OBJECT><PARAM name="Name" value="Caf&eacute; rules"><param name=Local value=a.htm>)";
    const Recorder help =
        parse(help_file({{"/t.HHC", contents}, {"/i.hhk", "<param name=Keyword value=tea>"}}));
    EXPECT_EQ(help.of(Field::body), (Strings{"Café rules\n", "tea\n"}));
    EXPECT_EQ(help.children.at(0).bytes, contents);
}

TEST(Chm, GivesTheKeywordsOfACompiledIndex) {
    const Recorder help =
        parse(help_file({{"/$WWKeywordLinks/BTree", "\1\1s\0o\0r\0r\0e\0l\0\0\0"s}, {"/a.htm", "one"}}));
    EXPECT_EQ(help.of(Field::body), Strings{"sorrel\n"});
}

}  // namespace
}  // namespace windrow
