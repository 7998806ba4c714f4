#include "mutation.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string numbers(std::initializer_list<uint64_t> values) {
    std::string bytes;
    for (const uint64_t value : values) bytes += big_endian(value, 2);
    return bytes;
}

std::string pict(const std::string& operations) {
    return std::string(512, '\0') +
           numbers({0, 0, 0, 100, 200, 0x11, 0x2FF, 0xC00, 0xFFFE, 0, 72, 0, 72, 0, 0, 0, 100, 200, 0, 0}) +
           numbers({1, 10, 0, 0, 100, 200}) + operations + numbers({0xFF});
}

TEST(Pict, GivesTheTextThatItDraws) {
    const std::string file = pict(numbers({0x28, 20, 10}) + "\x09north lot");
    const Recorder read = parse(file);
    EXPECT_THAT(read.of(Field::body), ElementsAre("north lot"));
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_TRUE(parse(pict(numbers({0x30, 5, 5, 50, 50}))).outcome.ok());
    expect_damage_is_survived(file);
}

TEST(OldEbooks, TealDocGivesItsText) {
    const std::string text = "The barn is sold\n";
    const std::string file =
        palm_database("TEXtTlDc", {numbers({1, 0, 0, text.size(), 1, 4096, 0, 0}), text});
    EXPECT_THAT(whole_body(parse(file)), HasSubstr("The barn is sold"));
    expect_damage_is_survived(file);
}

TEST(IbmDca, GivesItsTextWithoutTheControls) {
    const auto field = [](const std::string& kind, const std::string& data) {
        return big_endian(5 + data.size(), 2) + kind + '\0' + data;
    };
    // "Hay", with a change to bold before its last letter, a new line, and "sold", with a soft hyphen.
    const std::string text = "\xC8\x81\x2B\xD1\x03\x8A\x01\xA8\x15\xA2\x96\xCA\x15\x93\x84";
    const std::string file = field("\xE1\3", "") + field("\xE2\5", "\xC1\xC1") + field("\xE8\7", text);
    EXPECT_THAT(parse(file + "\x1A").of(Field::body), ElementsAre("Hay\nsold"));
    EXPECT_TRUE(parse(file + "\x1A").outcome.ok());
    EXPECT_EQ(parse(file.substr(0, file.size() - 2)).outcome.status, Status::partial);
    expect_damage_is_survived(file);
}

TEST(Vintage, ASignatureAloneIsNeverAnEmptyDocument) {
    for (const std::string& signature :
         {"\xED\xDE\xAD\x0B"s, "\xFE\x37\0\x23"s, "\5\0\0\0BOBO"s, "RIFF\0\0\0\0CDR9"s, "RIFF\0\0\0\0CMX1"s,
          "\0\0MMXPR3"s, "L\0R\0F\0\0\0"s}) {
        const Recorder read = parse(signature + random_bytes(2000));
        EXPECT_NE(find_format(read.type), nullptr) << read.type;
        EXPECT_FALSE(read.outcome.ok()) << read.type;
    }
    EXPECT_FALSE(parse(random_bytes(2000), "application/x-staroffice").outcome.ok());
}

}  // namespace
}  // namespace windrow
