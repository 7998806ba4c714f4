#include <zlib.h>

#include "base/bytes.h"
#include "mutation.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string words = repeated("a line of plain words\n", 200);

std::string type_of(const std::string& bytes) {
    start_formats();
    const Content content(bytes);
    return refine_type(content, identify(content));
}

TEST(BinaryTypes, AreNotTextThoughMostlyText) {
    const std::pair<std::string, std::string> heads[] = {
        {"image/jxl", "\xFF\x0A\xFA\x7F"},
        {"image/jxl", "\0\0\0\x0CJXL \r\n\x87\n"s},
        {"image/x-pict", std::string(522, '\0') + "\0\x11\2\xFF"s},
        {"image/x-xcf", "gimp xcf file\0"s},
        {"audio/midi", "MThd\0\0\0\6"s},
        {"audio/basic", ".snd\0\0\0\x20\0\0\x20\0\0\0\0\1"s},
        {"video/x-flv", "FLV\1\5\0\0\0\x09"s},
        {"application/wasm", "\0asm\1\0\0\0"s},
        {"application/x-hdf5", "\x89HDF\r\n\x1A\n\0"s}};
    for (const auto& [type, head] : heads) {
        EXPECT_EQ(type_of(head + words), type);
        EXPECT_FALSE(is_own_text(identify(Content(head + words)), head + words, {})) << type;
    }
}

TEST(BinaryTypes, TextWithStrayBytesStaysText) {
    for (const std::string& head : {std::string(600, '\0'), "one\0two\1"s, "x^2 \xE9t\xE9 "s,
                                    "\xBFλ\1λέ εντολές"s, "\xE9\1\xE9 d\xE0 vu "s})
        EXPECT_EQ(type_of(head + words), "text/plain") << head;
}

TEST(BinaryTypes, BinaryDataBehindTextIsReported) {
    const Recorder script = parse(words + random_bytes(9000));
    EXPECT_THAT(whole_body(script), HasSubstr("plain words"));
    EXPECT_EQ(script.outcome.status, Status::partial);
    EXPECT_TRUE(parse(words + std::string(9000, '\0')).outcome.ok());
}

std::string deflated(const std::string& bytes, int level) {
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
              bytes.size(), level);
    return packed.substr(0, size);
}

TEST(Zlib, GivesOneChild) {
    for (const int level : {0, 1, 4, 6, 9}) {
        for (const std::string& bytes : {"rye"s, words, random_bytes(600'000)}) {
            const Recorder stream = parse(deflated(bytes, level), {}, "a.txt.zlib");
            EXPECT_TRUE(stream.listing() == Strings{"a.txt=" + bytes}) << level << ' ' << bytes.size();
            EXPECT_TRUE(stream.outcome.ok());
        }
    }
}

TEST(Zlib, ReportsDamage) {
    const std::string whole = deflated(random_bytes(9000), 6);
    EXPECT_THAT(parse(whole.substr(0, 8000)).listing(), ElementsAre("data:partial"));
    EXPECT_THAT(parse(whole.substr(0, whole.size() - 4) + "sum!").listing(), ElementsAre("data:corrupt"));
    EXPECT_EQ(parse(whole + "more").outcome.status, Status::partial);
    EXPECT_EQ(type_of("\x78\x9C\xFF" + random_bytes(3000)), "application/octet-stream");
    expect_damage_is_survived(deflated(words, 6));
}

TEST(SplitSet, ItsListOfVolumesNamesNothingOutsideItsFolder) {
    const TemporaryFolder scratch;
    const ParseSettings settings{.scratch = scratch.path()};
    const auto set_of = [&](const std::string& name, const std::string& bytes) {
        std::string set = "Windrow split set\0"s;
        for (const uint64_t size : {name.size(), bytes.size()}) set += bytes_of(size);
        return set + name + bytes;
    };
    EXPECT_THAT(parse(set_of(".z01", "oats"), {}, {}, settings).of(Field::body), ElementsAre("oats"));
    for (const std::string& set :
         {set_of("/../a", "oats"), set_of(".z01", set_of(".z01", "oats")), set_of(".z01", "").substr(0, 25)})
        EXPECT_EQ(parse(set, {}, {}, settings).outcome.status, Status::corrupt);
}

}  // namespace
}  // namespace windrow
