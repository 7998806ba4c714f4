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
}

TEST(Excel, GivesCellsAndTheTextAroundThem) {
    const Recorder found = parse(compound({{"Workbook", workbook()}}));
    EXPECT_EQ(body(found), "Secret\nLeft Up\ncafé日本\t0.3\n6/30/2001\t2001-06-30\t15%\nremark\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden"));
    EXPECT_TRUE(found.outcome.ok());
}

TEST(Excel, GivesNamesTooltipsAndAllowedValues) {
    const auto name = [](size_t options, const std::string& text) {
        return biff(0x18, u16(options) + u16(text.size() << 8) + zeros(11) + text);
    };
    const std::string validation = zeros(4) + repeated(u16(1) + zeros(2), 4) + u32(9) + "\x17\6\0no\0yes"s;
    EXPECT_EQ(body(parse(compound(
                  {{"Workbook", begin_8 + name(0, "Bonus") + name(0x20, "A") + biff(0x1BE, validation) +
                                    biff(0x800, zeros(10) + wide(u"tip") + u16(0)) + end_of_sheet}}))),
              "Bonus\nno\nyes\ntip\n");
}

TEST(Excel, ReadsOldVersions) {
    const std::string sheet = biff(0x42, u16(1251)) + cell(0x204, 0, 0, u16(2) + "\xDF\xED") + end_of_sheet;
    EXPECT_EQ(body(parse(compound({{"Book", biff(0x809, u16(0x500) + zeros(6)) + sheet}}))), "Ян");
    EXPECT_EQ(body(parse(biff(0x409, zeros(6)) + sheet)), "Ян");
}

TEST(Excel, ACutWorkbookKeepsItsText) {
    const Recorder found = parse(compound({{"Workbook", workbook().substr(0, workbook().size() - 8)}}));
    EXPECT_THAT(body(found), HasSubstr("15%"));
    EXPECT_EQ(found.outcome.status, Status::partial);
}

TEST(Excel, TheDefaultPasswordIsAlwaysTried) {
    const std::string head = begin_8 + biff(0x2F, u16(1) + rc4_header(u"VelvetSweatshop"));
    const std::string label = cell(0x204, 0, 0, u16(4) + "\0open"s);
    const std::string data = crypto_api_rc4(u"VelvetSweatshop", 0, head + label).substr(head.size() + 4);
    EXPECT_EQ(body(parse(compound({{"Workbook", head + biff(0x204, data) + end_of_sheet}}))), "open");
}

std::string metafile_description(size_t size) {
    return u32(size) + zeros(28) + "\0\xFE"s;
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

TEST(PowerPoint, ReadsLiveSlidesAndTheirObjects) {
    const std::string object = compound({{"\1Ole10Native", packaged("a.txt", "inner")}});
    const Recorder found = parse(presentation(
        {slide(record(0x0FA0, wide(u"één\rtwee")) + record(0x03F9, zeros(10) + u16(4) + zeros(4)) +
               record(0x138B, record(0x2EE0, record(0x0FBA, wide(u"remark"), 0x10), 0xF))),
         record(0x1011, compressed(object), 0x10), record(0x1011, u32(99) + "not deflated", 0x10)},
        slide(record(0x0FA8, "stale"))));
    EXPECT_EQ(body(found), "één\ntwee\nremark\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden"));
    EXPECT_THAT(found.listing(), ElementsAre("a.txt=inner", "object-2:corrupt"));
}

TEST(PowerPoint, WithoutItsDirectoryAllRecordsAreRead) {
    const Recorder found = parse(compound({{"PowerPoint Document", slide(record(0x0FA8, "kept"))}}));
    EXPECT_EQ(body(found), "kept\n");
    EXPECT_EQ(found.outcome.status, Status::partial);
}

TEST(PowerPoint, NeedsItsPassword) {
    const std::string file = presentation({crypto_api_rc4(u"sésame", 1, slide(record(0x0FA8, "open"))),
                                           record(0x2F14, rc4_header(u"sésame"), 0xF)},
                                          {}, true);
    EXPECT_EQ(parse(file, {}, {}, with_passwords({"wrong"})).outcome.status, Status::encrypted);
    EXPECT_EQ(body(parse(file, {}, {}, with_passwords({"wrong", "sésame"}))), "open\n");
}

TEST(PowerPoint, DecryptsEachFieldOfAMetafile) {
    const std::string drawn = repeated("drawn ", 20);
    const std::string packed = compressed(drawn).substr(4);
    std::string pictures;
    for (const std::string& field : {u16(0x3D40) + u16(0xF01A) + u32(50 + packed.size()), zeros(16),
                                     metafile_description(drawn.size()), packed})
        pictures += crypto_api_rc4(u"key", 0, field);
    const std::string file = presentation({record(0x2F14, rc4_header(u"key"), 0xF)}, {}, true, pictures);
    EXPECT_THAT(parse(file, {}, {}, with_passwords({"key"})).listing(), ElementsAre("picture-1=" + drawn));
}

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

TEST(Ole, ACutFileIsNeverOk) {
    for (const std::string& file : {compound(word_streams({{u"x"}})), compound({{"Workbook", workbook()}})}) {
        for (size_t size = 8; size + 512 < file.size(); size += 250)
            EXPECT_FALSE(parse(file.substr(0, size)).outcome.ok()) << size;
    }
}

}  // namespace
}  // namespace windrow
