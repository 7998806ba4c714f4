#include "ole_writer.h"

namespace windrow {
namespace {

TEST(PowerPoint, ReadsLiveSlidesAndTheirObjects) {
    const std::string object = compound({{"\1Ole10Native", packaged("a.txt", "inner")}});
    const Recorder found = parse(presentation(
        {slide(record(0x0FA0, wide(u"één\rtwee")) + record(0x03F9, zeros(10) + u16(4) + zeros(4)) +
               record(0x138B, record(0x2EE0, record(0x0FBA, wide(u"remark"), 0x10), 0xF))),
         record(0x1011, compressed(object), 0x10), record(0x1011, u32(99) + "not deflated", 0x10)},
        slide(record(0x0FA8, "stale"))));
    EXPECT_EQ(body(found), "⟦hidden: één⟧\n⟦hidden: twee⟧\n⟦hidden: remark⟧\n");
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

std::string container(size_t type, const std::string& records) {
    return record(type, records, 0xF);
}

std::string shape_with(size_t property, size_t value, const std::string& data = {}) {
    return container(0xF004, record(0xF122, u16(property) + u32(value) + data, 0x13));
}

TEST(PowerPoint, TheZipOfTableStylesIsNoDamage) {
    EXPECT_TRUE(parse(presentation({slide(container(0x0428, "PK\3\4\x14\0\6\0rest"s))})).outcome.ok());
}

TEST(PowerPoint, TablesKeepEmptyCells) {
    const auto box = [](size_t row, size_t column, const std::string& text) {
        return container(0xF004, record(0xF00F, u32(column) + u32(row) + u32(column + 1) + u32(row + 1)) +
                                     container(0xF00D, record(0x0FA8, text)));
    };
    const std::string table = container(0xF003, shape_with(0x039F, 1) + box(1, 1, "40") + box(1, 0, "") +
                                                    box(0, 0, "Debit") + box(0, 1, "Credit\rnote"));
    EXPECT_EQ(body(parse(presentation({slide(table)}))), "Debit\tCredit note\n\t40\n");
    read_cut_and_mutated({{"PowerPoint Document", slide(table)}});
}

/// A ZIP of one stored member.
std::string zip_of(const std::string& name, const std::string& bytes) {
    const std::string fields = u16(10) + zeros(8) +
                               u32(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())) +
                               u32(bytes.size()) + u32(bytes.size()) + u16(name.size()) + u16(0);
    const std::string member = "PK\3\4" + fields + name + bytes;
    const std::string entry = "PK\1\2" + u16(10) + fields + zeros(14) + name;
    return member + entry + "PK\5\6" + zeros(4) + u16(1) + u16(1) + u32(entry.size()) + u32(member.size()) +
           u16(0);
}

TEST(PowerPoint, GivesSmartArtAndEquationsButNoShapeTwice) {
    std::string shapes;
    for (const std::string& zip :
         {zip_of("drs/diagrams/data1.xml",
                 "<a:p><a:t>R&amp;</a:t><a:t>D</a:t></a:p><a:p><a:t>Sales</a:t></a:p>"),
          zip_of("drs/shapexml.xml", "<a:p><a:t>copy</a:t></a:p>"),
          zip_of("drs/shapexml.xml",
                 "<m:oMath><m:num><m:t>net</m:t></m:num><m:den><m:t>cost</m:t></m:den></m:oMath>")})
        shapes += shape_with(0xC3A9, zip.size(), zip);
    EXPECT_EQ(body(parse(presentation({slide(shapes)}))), "R&D\nSales\nnet cost\n");
    read_cut_and_mutated({{"PowerPoint Document", slide(shapes)}});
}

TEST(PowerPoint, WhatAFastSaveHasReplacedIsMarkedAsDeleted) {
    std::string stream;
    size_t last_edit = 0;
    const auto save = [&](const Strings& records) {
        std::string directory = u32(1 | records.size() << 20);
        for (const std::string& top : records) {
            directory += u32(stream.size());
            stream += top;
        }
        const std::string edit = record(0x0FF5, zeros(8) + u32(last_edit) + u32(stream.size()) + zeros(12));
        stream += record(0x1772, directory);
        last_edit = stream.size();
        stream += edit;
    };
    const std::string list = container(0x03E8, record(0x03F3, u32(2)));
    save({list, slide(record(0x0FA8, "Forecast\rloss")), slide(record(0x0FA8, "Layoffs"))});
    save({list, slide(record(0x0FA8, "Forecast\rgain"))});
    const Streams streams = {{"PowerPoint Document", stream}, {"Current User", zeros(16) + u32(last_edit)}};
    const Recorder found = parse(compound(streams));
    EXPECT_EQ(body(found), "Forecast\ngain\n⟦deleted: loss⟧\n⟦deleted: Layoffs⟧\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("revisions"));
    read_cut_and_mutated(streams);
}

}  // namespace
}  // namespace windrow
