#include <zlib.h>

#include "base/bytes.h"
#include "extract/identify/identify.h"
#include "formats/sdk/utf16.h"
#include "model/parse_settings.h"
#include "mutation.h"

namespace windrow {
namespace {

using namespace extract;
using namespace formats;

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string xmp = R"(<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:d="http://purl.org/dc/elements/1.1/">
    <about d:source="archive" d:format="machine"><d:title><li>Ängar &amp; sjö</li></d:title></about></x:xmpmeta>)";

std::string big(uint64_t number, size_t size) {
    const std::string_view bytes = bytes_of(number).substr(0, size);
    return {bytes.rbegin(), bytes.rend()};
}

std::string segment(char marker, const std::string& bytes) {
    return "\xFF"s + marker + big(bytes.size() + 2, 2) + bytes;
}

std::string chunk(const std::string& type, const std::string& bytes) {
    return big(bytes.size(), 4) + type + bytes + "sum.";
}

std::string png(uint64_t width, uint64_t height, const std::string& chunks = "") {
    return "\x89PNG\r\n\x1A\n" + chunk("IHDR", big(width, 4) + big(height, 4) + "\x08\2\0\0\0"s) + chunks +
           chunk("IEND", "");
}

/// One directory of byte values, which names itself as the next.
std::string tiff(const std::vector<std::pair<int, std::string>>& tags) {
    std::string directory = "MM\0*"s + big(8, 4) + big(tags.size(), 2);
    std::string values;
    for (const auto& [tag, value] : tags) {
        directory += big(tag, 2) + big(1, 2) + big(value.size(), 4);
        directory += value.size() <= 4 ? (value + big(0, 4)).substr(0, 4)
                                       : big(14 + 12 * tags.size() + values.size(), 4);
        values += value;
    }
    return directory + big(8, 4) + values;
}

std::string jpeg() {
    const std::string exif = tiff({{272, "Box Camera\0"s},
                                   {306, "2020:01:01 00:00:00"},
                                   {315, "Ann Lee"},
                                   {36867, "2001:06:30 12:00:00"},
                                   {36881, "+02:00"},
                                   {40092, "h\0i\0 \0\x16\4"s}});
    const std::string iptc = "\x1C\2\x19\0\6heron \x1C\2\x50\0\7Ann Lee"s;
    return "\xFF\xD8" + segment('\xE1', "Exif\0\0"s + exif) +
           segment('\xE1', "http://ns.adobe.com/xap/1.0/\0"s + xmp) +
           segment('\xED', "Photoshop 3.0\0"s + "8BIM\4\4\0\0"s + big(iptc.size(), 4) + iptc) +
           segment('\xFE', "remark") + segment('\xC0', "\x08\0\3\0\4\1"s) + "\xFF\xDA...\xFF\xD9";
}

Outcome outcome_in_mail(const std::string& bytes, const ParseSettings& settings) {
    Recorder recorder;
    try {
        parse_as_typed(
            {.content = Content(bytes), .type = "image/png", .settings = &settings, .is_in_message = true},
            recorder);
    } catch (const Trouble& trouble) {
        return trouble.outcome();
    }
    return {};
}

TEST(Images, MergesTheMetadataOfAJpeg) {
    const Recorder read = parse(jpeg());
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_THAT(read.of(Field::title), ElementsAre("Ängar & sjö"));
    EXPECT_THAT(read.of(Field::author), ElementsAre("Ann Lee"));
    EXPECT_THAT(read.of(Field::date), ElementsAre("2001-06-30T10:00:00Z"));
    EXPECT_THAT(read.of(Field::body), ElementsAre("hi Ж\nBox Camera\narchive\nremark\nheron\n4x3\n"));
}

TEST(Images, ReadsTheTextOfAPng) {
    std::string packed(100, '\0');
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>("packed"), 6);
    const Recorder read =
        parse(png(1, 1,
                  chunk("tEXt", "Author\0Bo"s) + chunk("zTXt", "Comment\0\0"s + packed.substr(0, size)) +
                      chunk("iTXt", "Title\0\0\0sv\0Titel\0Sjö"s)));
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_THAT(read.of(Field::title), ElementsAre("Sjö"));
    EXPECT_THAT(read.of(Field::author), ElementsAre("Bo"));
    EXPECT_THAT(read.of(Field::body), ElementsAre("packed\n1x1\n"));
}

TEST(Images, ReadsTheOtherFormats) {
    const auto body = [](const std::string& bytes) { return parse(bytes).of(Field::body); };
    EXPECT_THAT(body(tiff({{256, "\5"}, {257, "\6"}, {270, "looped"}})), ElementsAre("looped\n5x6\n"));
    EXPECT_THAT(body("GIF89a\5\0\6\0\0\0\0!\xFE\2no\2te\0,\0\0\0\0\5\0\6\0\0\2\1x\0;"s),
                ElementsAre("note\n5x6\n"));
    EXPECT_THAT(body("RIFF\x16\0\0\0WEBPVP8X\x0A\0\0\0\0\0\0\0\4\0\0\5\0\0"s), ElementsAre("5x6\n"));
    EXPECT_THAT(body("BM" + std::string(12, '\0') + "(\0\0\0\5\0\0\0\xFA\xFF\xFF\xFF"s),
                ElementsAre("5x6\n"));
    const Recorder other = parse("...." + xmp, "image/jxl");
    EXPECT_EQ(other.outcome.status, Status::unsupported);
    EXPECT_THAT(other.of(Field::title), ElementsAre("Ängar & sjö"));
}

TEST(Images, KnowsWindowsMetafiles) {
    const std::string zeros(36, '\0');
    EXPECT_EQ(identify(Content("\1\0\0\0"s + zeros + " EMF" + zeros)), "image/emf");
    EXPECT_EQ(identify(Content("\xD7\xCD\xC6\x9A" + zeros)), "image/wmf");
    EXPECT_EQ(identify(Content("\1\0\x09\0\0\3"s + zeros)), "image/wmf");
}

template <class Number>
std::string numbers(std::initializer_list<int> values) {
    std::string bytes;
    for (const int value : values) bytes += bytes_of(static_cast<Number>(value));
    return bytes;
}

TEST(Images, JoinsThePiecesOfTextInAMetafile) {
    const auto emf_text = [](int x, int y, const std::string& three_letters, int options = 0) {
        return numbers<int32_t>({84, 96, 0, 0, 0, 0, 1, 0, 0, x, y, 3, 76, options, 0, 0, 0, 0, 84}) +
               to_utf16(three_letters + " ") + numbers<int32_t>({10, 10, 10});
    };
    const std::string emf = numbers<int32_t>({1, 44, 0, 0, 0, 0, 0, 0, 0, 0}) + " EMF" +
                            emf_text(0, 5, "bad") + emf_text(30, 5, "ger") + emf_text(70, 5, "set") +
                            emf_text(0, 25, "дом");
    EXPECT_THAT(parse(emf).of(Field::body), ElementsAre("badger set\nдом\n\n"));
    EXPECT_TRUE(parse(emf).outcome.ok());
    EXPECT_EQ(parse(emf + emf_text(0, 0, "abc", 0x10)).outcome.status, Status::partial);
    EXPECT_EQ(parse(emf.substr(0, emf.size() - 4)).outcome.status, Status::partial);

    const std::string wmf = numbers<int16_t>({1, 9, 0x300, 0, 0, 0, 0, 0, 0}) +
                            numbers<int16_t>({9, 0, 0x521, 5}) + "heron " + numbers<int16_t>({5, 0}) +
                            numbers<int16_t>({9, 0, 0xA32, 25, 0, 4, 0}) + "lynx" +
                            numbers<int16_t>({3, 0, 0});
    EXPECT_THAT(parse(wmf).of(Field::body), ElementsAre("heron\nlynx\n\n"));
}

TEST(Images, ReportsEveryCut) {
    for (const std::string& whole : {jpeg(), png(1, 1)}) {
        for (size_t size = 8; size + 4 < whole.size(); ++size)
            EXPECT_THAT(parse(whole.substr(0, size)).outcome.status,
                        testing::AnyOf(Status::partial, Status::corrupt));
    }
}

TEST(Images, SaysWhyThereIsNoOcr) {
    const ParseSettings on{.ocr = {true, "eng", 10'000}};
    const auto is_pending_on = [](const char* setting) {
        return AllOf(testing::Field(&Outcome::status, Status::pending),
                     testing::Field(&Outcome::reason, HasSubstr(setting)));
    };
    EXPECT_THAT(outcome_in_mail(png(500, 500), no_settings), is_pending_on("ocr.enabled"));
    EXPECT_THAT(outcome_in_mail(png(99, 100), on), is_pending_on("ocr.least_pixels_in_mail"));
    EXPECT_TRUE(outcome_in_mail(png(500, 2), on).ok());
    EXPECT_EQ(outcome_in_mail(png(50'000, 50'000), on).status, Status::limit);
}

const std::string emf_header = numbers<int32_t>({1, 44, 0, 0, 0, 0, 0, 0, 0, 0}) + " EMF";

std::string emf_comment(const std::string& data) {
    const auto size = static_cast<int>(data.size());
    return numbers<int32_t>({70, 12 + size, size}) + data;
}

TEST(Images, JoinsLettersThatAreDrawnOneByOneWithWrongAdvances) {
    std::string emf = emf_header;
    int x = 0;
    for (const char letter : "a bold head"s) {
        emf += numbers<int32_t>({84, 84, 0, 0, 0, 0, 1, 0, 0, x, 5, 1, 76, 0, 0, 0, 0, 0, 80, letter, 10});
        x += x < 20 ? 10 : 17;
    }
    EXPECT_THAT(parse(emf).of(Field::body), ElementsAre("a bold head\n\n"));
}

TEST(Images, GivesTheFilesAndListsOfStringsInAMetafile) {
    const std::string pdf = emf_comment("GDIC" + numbers<int32_t>({0x40000004, 0, 0, 0, 0, 1}) + " FDP" +
                                        numbers<int32_t>({1, 4, 44}) + "%PDF");
    const std::string picture =
        emf_comment("EMF+" + numbers<int32_t>({0x05004008, 44, 32, 0, 1, 0, 0, 0, 0, 1}) + "JPEG");
    const std::string placed = emf_comment("EMF+" + numbers<int32_t>({0x4036, 48, 36, 0, 1, 0, 2}) +
                                           to_utf16("ox") + numbers<int32_t>({0, 7, 0, 7}));
    const std::string list =
        numbers<int32_t>({97, 88, 0, 0, 0, 0, 1, 0, 0, 1, 0, 50, 4, 80, 0, 0, 0, 0, 0, 0}) + to_utf16("wren");
    const std::string emf = emf_header + pdf + picture + placed + list;
    const Recorder read = parse(emf);
    EXPECT_THAT(read.listing(), ElementsAre("object-1=%PDF", "object-2=JPEG"));
    EXPECT_THAT(read.of(Field::body), ElementsAre("ox\nwren\n\n"));
    EXPECT_TRUE(read.outcome.ok());
    expect_damage_is_survived(emf);
}

}  // namespace
}  // namespace windrow
