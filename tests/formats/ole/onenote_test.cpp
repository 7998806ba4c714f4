#include "ole_writer.h"

namespace windrow {
namespace {

std::string section() {
    const auto chunk = [](size_t offset, size_t size) { return u32(offset) + u32(0) + u32(size); };
    const auto node = [&](size_t id, size_t offset, size_t size) {
        return u32(id | 16 << 10 | 1 << 27) + chunk(offset, size);
    };
    const std::string object =
        u32(0x80000000) + u16(2) + u32(0x14001C01) + u32(0x1C001C22) + u32(7) + u32(8) + wide(u"nöte");
    const std::string file = zeros(16) + u32(5) + zeros(16) + "inner";
    const std::string list = *from_hex("c4f4f7f5b17a56a4") + zeros(8) + node(0xA4, 184, object.size()) +
                             node(0x94, 184 + object.size(), file.size()) + std::string(8, '\xFF') +
                             zeros(12);
    return *from_hex("e4525c7b8cd8a74d") + zeros(40) + u32(0x109ADD3F) + zeros(120) +
           chunk(184 + object.size() + file.size(), list.size()) + object + file + list;
}

TEST(OneNote, GivesTextAndFiles) {
    const Recorder found = parse(section());
    EXPECT_EQ(body(found), "nöte\n");
    EXPECT_THAT(found.listing(), ElementsAre("file-1=inner"));
    EXPECT_EQ(parse(section().substr(0, 250)).outcome.status, Status::corrupt);
}

TEST(OneNote, ReadsTheOnlinePackaging) {
    const auto sized = [](const std::string& bytes) {
        return static_cast<char>(bytes.size() << 1 | 1) + bytes;
    };
    const auto part = [](size_t type, const std::string& fields) {
        return u16(fields.size() << 9 | type << 3) + fields;
    };
    const auto declare = [&](char partition) { return part(0x18, "\x0C" + zeros(16) + partition); };
    const std::string object = u32(0x80000000) + u16(1) + u32(0x1C001C22) + u32(8) + wide(u"nöte");
    const std::string file = *from_hex("e4525c7b8cd8a74d") + zeros(60) + u32(0x7A << 3 | 6) + declare(9) +
                             declare(3) + part(0x16, zeros(2) + sized("type")) +
                             part(0x16, zeros(2) + sized(object)) + part(0x02, sized("inner")) +
                             u16(0x7A << 2 | 3) + zeros(100);
    const Recorder found = parse(file);
    EXPECT_EQ(body(found), "nöte\n");
    EXPECT_THAT(found.listing(), ElementsAre("file-1=inner"));
    EXPECT_TRUE(found.outcome.ok());
    std::mt19937 random(19);
    for (size_t at = 68; at + 100 < file.size(); ++at) {
        EXPECT_FALSE(parse(file.substr(0, at)).outcome.ok());
        EXPECT_NO_THROW(parse(std::string(file).replace(at, 1, 1, static_cast<char>(random()))));
    }
}

}  // namespace
}  // namespace windrow
