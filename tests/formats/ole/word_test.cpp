#include "ole_writer.h"

namespace windrow {
namespace {

TEST(Word, ChangedTextReadsAsItIsAndAsItWas) {
    const Recorder found = parse(compound(word_streams(
        {{u"pay "}, {u"ten", deleted}, {u"six", inserted}, {u" €\r"}, {u"aside\r", u16(0x083C) + "\1"}})));
    EXPECT_EQ(body(found), "pay six €\naside\npay ten €\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden", "revisions"));
    EXPECT_TRUE(found.outcome.ok());
}

TEST(Word, FieldInstructionsBreakNoPhrase) {
    EXPECT_EQ(body(parse(compound(word_streams({{u"see \023HYPERLINK \"mailto:a@b.org\"\024this\025 page "
                                                 u"\023PAGE\0241\025\r\023never closed\rrest"}})))),
              "see this page 1\n\nrest\nHYPERLINK \"mailto:a@b.org\"\nnever closed\n");
}

std::string counted(std::u16string_view text) {
    return u16(text.size()) + wide(text);
}

using Streams = std::map<std::string, std::string>;

void add_table(Streams& streams, size_t header_offset, const std::string& table) {
    streams["WordDocument"].replace(header_offset, 8, u32(streams["0Table"].size()) + u32(table.size()));
    streams["0Table"] += table;
}

/// Gives the first `length` characters a paragraph's style and modifiers.
void format_paragraph(Streams& streams, size_t length, const std::string& format) {
    std::string page = u32(1536) + u32(1536 + 2 * length) + '\x20';
    page.resize(64);
    page += zeros(1) + static_cast<char>((format.size() + 1) / 2) + format;
    page.resize(511);
    streams["WordDocument"].resize(2048);
    streams["WordDocument"] += page + '\1';
    add_table(streams, 0x102, u32(1536) + u32(1536 + 2 * length) + u32(4));
}

TEST(Word, OnlyStylesAndListsInUseCount) {
    const auto sized = [](const std::string& bytes) {
        return u16(bytes.size()) + bytes + zeros(bytes.size() % 2);
    };
    const auto style = [&](size_t kind, size_t base, const std::string& formats) {
        return sized(u16(0) + u16(base << 4 | kind) + zeros(6) + counted(u"n") + u16(0) + formats);
    };
    const std::string hidden = sized(u16(0x083C) + "\1");
    const std::string styles = sized(u16(5) + u16(10)) + sized("") + style(1, 0xFFF, sized(u16(1)) + hidden) +
                               style(1, 1, sized(u16(2)) + sized("")) + style(2, 0xFFF, hidden) +
                               style(1, 0, sized(u16(4) + u16(0x460B) + u16(1)) + sized(""));
    const auto level = [](const std::u16string& words) { return zeros(28) + counted(words + u'\0'); };
    const auto read = [&](const std::string& paragraph, const std::string& characters = {}) {
        auto streams = word_streams({{u"x\r", characters}});
        format_paragraph(streams, 2, paragraph);
        add_table(streams, 0xA2, styles);
        add_table(streams, 0x2E2, u16(1) + u32(77) + zeros(22) + u16(1));
        streams["0Table"] += level(u"Request ");
        add_table(streams, 0x2EA,
                  u32(2) + u32(77) + zeros(12) + u32(77) + zeros(8) + u32(1) + zeros(12) + u32(0x20) +
                      level(u"Exhibit "));
        const Recorder found = parse(compound(streams));
        return body(found) + (found.of(Field::flag).empty() ? "" : found.of(Field::flag)[0]);
    };
    EXPECT_EQ(read(u16(0)), "x\n");
    EXPECT_EQ(read(u16(2)), "x\nhidden");
    EXPECT_EQ(read(u16(0), u16(0x4A30) + u16(3)), "x\nhidden");
    EXPECT_EQ(read(u16(4)), "x\nRequest\n");
    EXPECT_EQ(read(u16(0) + u16(0x460B) + u16(2)), "x\nExhibit\n");
}

TEST(Word, ADroppedCapitalStaysInItsWord) {
    auto streams = word_streams({{u"O\rnce\rupon"}});
    format_paragraph(streams, 2, u16(0) + u16(0x442C) + u16(3 << 3 | 1));
    EXPECT_EQ(body(parse(compound(streams))), "Once\nupon");
}

TEST(Word, ADroppedWordStaysApart) {
    auto streams = word_streams({{u"Once\rupon"}});
    format_paragraph(streams, 5, u16(0) + u16(0x442C) + u16(3 << 3 | 1));
    EXPECT_EQ(body(parse(compound(streams))), "Once\nupon");
}

TEST(Word, GivesDropDownsAndRevisers) {
    const auto strings = [](std::u16string_view first, std::u16string_view second) {
        return u16(0xFFFF) + u16(2) + u16(0) + counted(first) + counted(second);
    };
    auto streams = word_streams(
        {{u"say \023FORMDROPDOWN"}, {u"\1", u16(0x6A03) + u32(4) + u16(0x0806) + "\1"}, {u"\025 now\r"}});
    const std::string form =
        u32(0xFFFFFFFF) + u16(1 << 2 | 2) + zeros(4) + counted(u"n") + zeros(24) + strings(u"no", u"yes");
    streams["Data"] = "junk" + u32(68 + form.size()) + u16(68) + zeros(62) + form;
    add_table(streams, 0x232, strings(u"Unknown", u"Zoë"));
    EXPECT_EQ(body(parse(compound(streams))), "say yes now\nno\nyes\nZoë\n");
}

TEST(Word, Version6TakesItsCharsetFromItsLanguage) {
    std::string document = u16(0xA5DC) + u16(101) + u16(0) + u16(0x415) + zeros(16) + u32(768) + u32(772);
    document.resize(768);
    EXPECT_EQ(body(parse(compound({{"WordDocument", document + "\xA3\xF3\x64\x9F"}}))), "Łódź");
}

TEST(Word, ObjectsAndPicturesAreChildren) {
    auto streams = word_streams({{u"x"}});
    streams["ObjectPool/_1/Workbook"] = workbook();
    streams["Data"] = "junk" + record(0xF01E, zeros(17) + "\x89PNG.", 0x6E00);
    const Recorder found = parse(compound(streams));
    ASSERT_EQ(found.children.size(), 2);
    EXPECT_EQ(found.declared_children, 2);
    EXPECT_THAT(body(parse(found.children[0].bytes)), HasSubstr("café日本"));
    EXPECT_EQ(found.children[1].bytes, "\x89PNG.");
}

}  // namespace
}  // namespace windrow
