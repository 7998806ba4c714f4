#include "ole_writer.h"

namespace windrow {
namespace {

std::string hwp_record(size_t tag, const std::string& data) {
    return u32(tag | data.size() << 20) + data;
}

/// Without the size, and zlib's header and checksum.
std::string deflated(const std::string& bytes) {
    const std::string framed = compressed(bytes);
    return framed.substr(6, framed.size() - 10);
}

std::string header(size_t options) {
    return "HWP Document File" + zeros(19) + u32(options);
}

const std::string paragraph = hwp_record(67, wide(u"\2\x6364\x7365wxyz\2계약\x18서\r"));

TEST(Hwp, GivesItsSectionsInOrderAndItsPictures) {
    const Streams streams = {{"FileHeader", header(1)},
                             {"DocInfo", deflated(hwp_record(18, u16(0x21) + u16(2)))},
                             {"BodyText/Section10", deflated(hwp_record(88, u32(0) + counted(u"a over b")))},
                             {"BodyText/Section2", deflated(paragraph)},
                             {"BinData/BIN0001.png", deflated("packed")},
                             {"BinData/BIN0002.jpg", "stored"},
                             {"BinData/BIN0003.OLE", deflated("sizeobject")}};
    const Recorder found = parse(compound(streams));
    EXPECT_EQ(body(found), "계약-서\na over b\n");
    EXPECT_THAT(found.listing(), ElementsAre("picture-1=packed", "picture-2=stored", "object-3=object"));
    EXPECT_TRUE(found.outcome.ok());
    read_cut_and_mutated(streams);
    read_cut_and_mutated({{"FileHeader", header(0)}, {"BodyText/Section0", paragraph}});
}

TEST(Hwp, ADocumentForDistributionHoldsItsOwnKey) {
    // With the seed 1, Microsoft's rand gives 41, 18467, 6334, 26500, 19169, 15724, 11478 and 29358.
    const std::string key = std::string(4, '\xBE') + std::string(12, '\xE1');
    const Streams streams = {
        {"FileHeader", header(5)},
        {"ViewText/Section0", hwp_record(28, u32(1) + zeros(252)) + aes(key, "", deflated(paragraph))}};
    EXPECT_EQ(body(parse(compound(streams))), "계약-서\n");
    read_cut_and_mutated(streams);
}

TEST(Hwp, APasswordMakesItEncrypted) {
    EXPECT_EQ(parse(compound({{"FileHeader", header(3)}, {"BodyText/Section0", "?"}})).outcome.status,
              Status::encrypted);
}

}  // namespace
}  // namespace windrow
