#include "ole_writer.h"

namespace windrow {
namespace {

TEST(Ole, TypesComeFromStreamNamesInAnyCase) {
    const std::map<std::string, std::string> types = {
        {"worddocument", "application/msword"},
        {"Book", "application/vnd.ms-excel"},
        {"VisioDocument", "application/vnd.visio"},
        {"__properties_version1.0", "application/vnd.ms-outlook"},
        {"PP40", "application/x-powerpoint-legacy"},
        {"PersistentStorage Directory", "application/x-powerpoint-legacy"},
        {"StarCalcDocument", "application/x-staroffice"},
        {"Other", "application/x-ole-storage"}};
    for (const auto& [name, type] : types)
        EXPECT_EQ(refine_type(Content(compound({{name, "x"}})), "application/x-ole-storage"), type);
    EXPECT_EQ(parse(compound({{"Other", "x"}})).outcome.status, Status::unsupported);
}

TEST(Ole, AWrapperYieldsItsFile) {
    EXPECT_THAT(parse(compound({{"\1Ole10Native", packaged("D:\\a\\note.txt", "hello")}})).listing(),
                ElementsAre("note.txt=hello"));
    EXPECT_THAT(parse(compound({{"CONTENTS", "%PDF-1.4"}})).listing(), ElementsAre("object-1=%PDF-1.4"));
    EXPECT_THAT(parse(compound({{"_1", compressed(compound({{"Package", "inner"}}))}})).listing(),
                ElementsAre("object-1=inner"));
    const std::string whole = packaged("a", "hello");
    EXPECT_THAT(parse(compound({{"\1Ole10Native", whole.substr(0, whole.size() - 1)}})).listing(),
                ElementsAre("a:partial"));
}

TEST(Ole, SummaryPropertiesFollowTheirCodePage) {
    auto streams = word_streams({{u"x"}});
    streams["\5SummaryInformation"] = u16(0xFFFE) + zeros(22) + u32(1) + zeros(16) + u32(48) + u32(64) +
                                      u32(3) + u32(1) + u32(32) + u32(4) + u32(40) + u32(13) + u32(52) +
                                      u32(2) + u32(1251) + u32(30) + u32(4) + "\xDF\xED\0\0"s + u32(64) +
                                      std::string(bytes_of(uint64_t{126'444'736'000'000'000}));
    const Recorder found = parse(compound(streams));
    EXPECT_THAT(found.of(Field::author), ElementsAre("Ян"));
    EXPECT_THAT(found.of(Field::date), ElementsAre("2001-09-09T01:46:40Z"));
    EXPECT_EQ(found.of(Field::document_modified), found.of(Field::date));
    EXPECT_THAT(found.of(Field::document_created), ElementsAre());
}

TEST(Ole, PicturesComeInTheOrderOfTheirRecords) {
    const std::string drawn = repeated("drawn ", 20'000);
    const std::string packed = compressed(drawn).substr(4);
    const auto emf = [&](size_t cut) {
        return record(0xF01A,
                      zeros(16) + metafile_description(drawn.size()) + packed.substr(0, packed.size() - cut),
                      0x3D40);
    };
    const std::string pictures = emf(0) + record(0xF01B, zeros(64) + "\xFE\xFEwmf", 0x2170) +
                                 record(0xF01E, zeros(17) + "\x89PNG.", 0x6E00) + emf(4) + emf(40);
    const Recorder excel = parse(
        compound({{"Workbook", begin_8 + biff(0xEB, pictures) + end_of_sheet}, {"MBD1/CONTENTS", "%PDF"}}));
    EXPECT_THAT(excel.listing(), ElementsAre("picture-1=" + drawn, "picture-2=wmf", "picture-3=\x89PNG.",
                                             "picture-4=" + drawn, "picture-5:partial", "object-6=%PDF"));

    auto streams = word_streams({{u"x"}});
    streams["WordDocument"] += emf(0);
    streams["Data"] = record(0xF01E, zeros(17) + "\x89PNG.", 0x6E00);
    EXPECT_THAT(parse(compound(streams)).listing(), ElementsAre("picture-1=" + drawn, "picture-2=\x89PNG."));
}

TEST(Ole, BitmapsAndMacintoshPicturesComeLastAsFiles) {
    const std::string bitmap = u32(40) + u32(1) + u32(1) + u16(1) + u16(1) + zeros(24) + zeros(8) + "bits";
    auto streams = word_streams({{u"x"}});
    streams["Data"] = record(0xF01F, zeros(17) + bitmap, 0x7A80) +
                      record(0xF01C, zeros(48) + "\xFE\xFEpict", 0x5420) +
                      record(0xF01E, zeros(17) + "\x89PNG.", 0x6E00);
    EXPECT_THAT(parse(compound(streams)).listing(),
                ElementsAre("picture-1=\x89PNG.", "picture-2=BM" + u32(66) + u32(0) + u32(62) + bitmap,
                            "picture-3=" + zeros(512) + "pict"));
}

TEST(Ole, AnMsoFileYieldsItsStorage) {
    const std::string storage = compound({{"_1", "x"}});
    const std::string active_mime = "ActiveMime" + zeros(20) + u32(4) + zeros(12);
    for (const std::string& header : {""s, active_mime}) {
        const std::string file = header + compressed(storage);
        EXPECT_THAT(parse(file).listing(), ElementsAre("storage-1=" + storage));
        EXPECT_THAT(parse(file.substr(0, file.size() - 20)).listing(), ElementsAre("storage-1:partial"));
    }
    EXPECT_NE(parse(compressed(zeros(512))).type, "application/x-mso");
}

TEST(Ole, ALinkedObjectGivesItsPath) {
    const std::string path = "\3\3" + zeros(6) + "\xC0" + zeros(6) + "F" + u16(0) + u32(6) + "?.xls" +
                             zeros(25) + u32(16) + u32(10) + u16(3) + wide(u"я.xls");
    const Streams streams = {{"\1Ole", u32(0x02000001) + u32(1) + zeros(16) + path}};
    EXPECT_EQ(body(parse(compound(streams))), "я.xls\n");
    read_cut_and_mutated(streams);
}

TEST(Ole, CustomXmlGivesItsText) {
    auto streams = word_streams({{u"x"}});
    streams["MsoDataStore/A/Item"] = "<?xml version='1.0'?><p><client>A &amp; B</client><no>7</no></p>";
    EXPECT_EQ(body(parse(compound(streams))), "x\nA & B\n7\n");
}

TEST(Ole, AnUnknownFileThatHasGivenAChildStillGivesItsStrings) {
    const Recorder found =
        parse(compound({{"Tasks", wide(u"Order the marquee")}, {"Part/Workbook", workbook()}}));
    EXPECT_EQ(found.outcome.status, Status::unsupported);
    EXPECT_THAT(body(found), HasSubstr("Order the marquee"));
}

TEST(Equation, GivesEachPartThatLibreOfficeWrote) {
    const Streams streams = {{"Equation Native", *from_hex("1c0000000200c6c13f0100000000000090f61400b4eb14000"
                                                           "000000003010103000a010a010281700002817200028169"
                                                           "00028163000281650002833d00030e00000a0102816100028"
                                                           "1640002816a000281750002817300028174000281650002"
                                                           "8164000281200002816500028161000281720002816e00028"
                                                           "1690002816e000281670002817300000a01028173000281"
                                                           "680002816100028172000281650002817300000002832b002"
                                                           "283780006090000030f01000b01028131000011000a0283"
                                                           "2b00030100000105000000020200000102836100000102836"
                                                           "20000010283630000010283640000000002962800029629"
                                                           "000002832b00031d010001030d0000010283b103001100000"
                                                           "b010283690002833d0002813100000102836e00000d0286"
                                                           "1122000a02832b00040201010281750002817000000102816"
                                                           "40002816f000281770002816e00000002832b0002816200"
                                                           "0281690002816700000000")}};
    const Recorder found = parse(compound(streams));
    EXPECT_EQ(body(found), "price= adjusted earnings shares +x 1 + a b c d () + α i=1 n ∑ + up down +big\n");
    EXPECT_TRUE(found.outcome.ok());
    read_cut_and_mutated(streams);
}

TEST(Equation, SkipsTheSettingsOfMathType) {
    const auto line = [](std::u16string_view text) {
        std::string records = "\1\0"s;
        for (const char16_t c : text) records += "\2\0\x83"s + u16(c);
        return records + '\0';
    };
    const std::string settings =
        "\x13"
        "Latin\0\x11\5Times\0\x12\0\2\x21\x2F\x45\xF0\0\2\1\0\0\x0A"s;
    const Streams streams = {{"Equation Native", u16(28) + zeros(26) + "\5\1\0\6\0DSMT6\0\0"s + settings +
                                                     "\1\0\3\0\x0B\0\0"s + line(u"net") + line(u"cost") +
                                                     zeros(3)}};
    const Recorder found = parse(compound(streams));
    EXPECT_EQ(body(found), "net cost\n");
    EXPECT_TRUE(found.outcome.ok());
    read_cut_and_mutated(streams);
}

TEST(Ole, ACutFileIsNeverOk) {
    for (const std::string& file : {compound(word_streams({{u"x"}})), compound({{"Workbook", workbook()}})}) {
        for (size_t size = 8; size + 512 < file.size(); size += 250)
            EXPECT_FALSE(parse(file.substr(0, size)).outcome.ok()) << size;
    }
}

}  // namespace
}  // namespace windrow
