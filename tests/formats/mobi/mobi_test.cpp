#include "mutation.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string text_header(const std::string& text, uint64_t encryption = 0) {
    return big_endian(1, 2) + big_endian(text.size(), 6) + big_endian(1, 2) + big_endian(4096, 2) +
           big_endian(encryption << 16, 4);
}

/// In Windows-1252, with one picture.
std::string book(const std::string& html, uint64_t encryption = 0) {
    std::string header = text_header(html, encryption) + "MOBI";
    for (const uint64_t number : {116, 2, 1252, 1, 6}) header += big_endian(number, 4);
    header += std::string(40, '\xFF');
    for (const uint64_t number : {2, 132, 7, 9, 0, 0, 6, 2, 0, 0, 0, 0, 0}) header += big_endian(number, 4);
    return palm_database("BOOKMOBI", {header + "Almanac\0"s, html, "GIF89a picture"});
}

TEST(Mobi, GivesItsTextPropertiesAndPictures) {
    const std::string file = book("<html><body><p>Caf\xE9 <b>ru</b>les</p></body></html>");
    const Recorder plain = parse(file);
    EXPECT_THAT(plain.of(Field::title), ElementsAre("Almanac"));
    EXPECT_THAT(whole_body(plain), HasSubstr("Café rules"));
    EXPECT_THAT(plain.listing(), ElementsAre("part-1.gif=GIF89a picture"));
    EXPECT_TRUE(plain.outcome.ok());
    expect_damage_is_survived(file);
}

TEST(Mobi, DrmIsEncrypted) {
    const Recorder locked = parse(book("scrambled", 2));
    EXPECT_EQ(locked.outcome.status, Status::encrypted);
    EXPECT_THAT(locked.of(Field::title), ElementsAre("Almanac"));
}

TEST(PalmDoc, GivesItsText) {
    const std::string text = "if a <b then\nsell";
    const std::string file = palm_database("TEXtREAd", {text_header(text), text});
    EXPECT_THAT(parse(file).of(Field::body), ElementsAre(text));
    EXPECT_FALSE(parse(file.substr(0, file.size() - 4)).outcome.ok());
    expect_damage_is_survived(file);
}

}  // namespace
}  // namespace windrow
