#include "ole_writer.h"

namespace windrow {
namespace {

TEST(Word, ChangedTextReadsAsItIsAndAsItWas) {
    const Recorder found = parse(compound(word_streams(
        {{u"pay "}, {u"ten", deleted}, {u"six", inserted}, {u" €\r"}, {u"aside\r", u16(0x083C) + "\1"}})));
    EXPECT_EQ(body(found), "pay ⟦deleted: ten⟧ €\npay six €\n⟦hidden: aside⟧\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("hidden", "revisions"));
    EXPECT_TRUE(found.outcome.ok());
}

TEST(Word, FieldInstructionsBreakNoPhrase) {
    EXPECT_EQ(body(parse(compound(word_streams({{u"see \023HYPERLINK \"mailto:a@b.org\"\024this\025 page "
                                                 u"\023PAGE\0241\025\r\023never closed\rrest"}})))),
              "see this page 1\n\nrest\nmailto:a@b.org\nnever closed\n");
}

void add_table(Streams& streams, size_t header_offset, const std::string& table) {
    streams["WordDocument"].replace(header_offset, 8, u32(streams["0Table"].size()) + u32(table.size()));
    streams["0Table"] += table;
}

/// Gives paragraphs their styles and modifiers, by the number of characters up to the end of each.
void format_paragraphs(Streams& streams, const std::map<size_t, std::string>& formats) {
    std::string page = u32(1536);
    std::string entries;
    std::string stored;
    for (const auto& [end, format] : formats) {
        page += u32(1536 + 2 * end);
        entries += static_cast<char>((256 + stored.size()) / 2) + zeros(12);
        stored += zeros(1) + static_cast<char>((format.size() + 1) / 2) + format + zeros(format.size() % 2);
    }
    (page += entries).resize(256);
    (page += stored).resize(511);
    streams["WordDocument"].resize(2048);
    streams["WordDocument"] += page + static_cast<char>(formats.size());
    add_table(streams, 0x102, u32(1536) + u32(2048) + u32(4));
}

void format_paragraph(Streams& streams, size_t length, const std::string& format) {
    format_paragraphs(streams, {{length, format}});
}

TEST(Word, TablesKeepTheirRowsAndEmptyCells) {
    auto streams = word_streams({{u"a\rb\a\ac\a\a\ad\a\a\aend\r"}});
    const std::string cells = u16(0) + u16(0x2416) + "\1";
    const std::string row_end = cells + u16(0x2417) + "\1";
    format_paragraphs(streams, {{7, cells}, {8, row_end}, {12, cells}, {13, row_end}});
    EXPECT_EQ(body(parse(compound(streams))), "a b\t\tc\n\td\nend\n");
    read_cut_and_mutated(streams);
}

TEST(Word, TheTextUnderFuriganaStaysInPlace) {
    EXPECT_EQ(body(parse(compound(
                  word_streams({{u"\023EQ \\* jc2 \\* hps10 \\o\\ad(\\s\\up 9(やまだ),山田)\025商店\r"}})))),
              "山田商店\nやまだ\n");
}

TEST(Word, WhatAFastSaveHasDroppedIsMarkedAsDeleted) {
    auto streams = word_streams({{u"pay ten euros\rsecret\r"}});
    streams["WordDocument"].replace(0x0A, 2, u16(4)).replace(0x18, 4, u32(1536));
    add_table(streams, 0x1A2,
              "\2" + u32(28) + u32(0) + u32(4) + u32(10) + u16(0) + u32(1536) + u32(0) + u32(1552) + u16(0));
    const Recorder found = parse(compound(streams));
    EXPECT_EQ(body(found), "pay euros\npay ⟦deleted: ten⟧ euros\n⟦deleted: secret⟧\n");
    EXPECT_THAT(found.of(Field::flag), ElementsAre("revisions"));
    read_cut_and_mutated(streams);
}

TEST(Word, GivesItsTemplateMergeSourceVariablesAndAltText) {
    auto streams = word_streams({{u"x"}, {u"\1", u16(0x6A03) + u32(0)}});
    const std::string shape = record(0xF004, record(0xF00B, u16(0x8381) + u32(8) + wide(u"quay"), 0x13), 0xF);
    streams["Data"] = u32(68 + shape.size()) + u16(68) + zeros(62) + shape;
    add_table(
        streams, 0x19A,
        u16(0xFFFF) + u32(9) + u16(0) + counted(u"S:\\firm.dot") + zeros(12) + counted(u"S:\\debtors.xls"));
    add_table(streams, 0x1FA, zeros(28) + u16(12) + wide(u"SELECT"));
    add_table(streams, 0x27A,
              u16(0xFFFF) + u16(1) + u16(4) + counted(u"client") + zeros(4) + counted(u"Acme"));
    EXPECT_EQ(body(parse(compound(streams))),
              "x \nquay\nS:\\firm.dot\nS:\\debtors.xls\nSELECT\nclient Acme\n");
    read_cut_and_mutated(streams);
}

/// The header of Word 95 and a table of fonts, and then the text.
std::string old_document(size_t options, const std::string& text, const std::string& font = {}) {
    std::string document =
        u16(0xA5DC) + u16(104) + zeros(6) + u16(options) + zeros(12) + u32(768) + u32(768 + text.size());
    document.resize(0xD0);
    (document += u32(700) + u32(3 + font.size())).resize(702);
    (document += static_cast<char>(font.size()) + font).resize(768);
    return document + text;
}

std::string read_old(const std::string& document) {
    return body(parse(compound({{"WordDocument", document}})));
}

TEST(Word, Version95FollowsItsFontsOrIsInUtf16) {
    EXPECT_EQ(read_old(old_document(0, "\xDF\xED", zeros(3) + u16(204) + "Arial")), "Ян\n");
    EXPECT_EQ(read_old(old_document(0, "\xDF\xED", zeros(5) + "Arial Cyr")), "Ян\n");
    EXPECT_EQ(read_old(old_document(0x1000, wide(u"傳真 fax"))), "傳真 fax\n");
}

TEST(Word, Version95GivesItsRowsAndTheWordsInItsNumbering) {
    std::string document = old_document(0, "a\a\ab\r").replace(0xC0, 8, u32(720) + u32(10));
    document.replace(720, 10, u32(768) + u32(773) + u16(2)).resize(1024);
    std::string page = u32(770) + u32(771) + u32(773) + "\x20" + zeros(6) + "\x28";
    page.resize(64);
    (page += "\3" + u16(0) + "\x18\1\x19\1").resize(80);
    (page += "\x1C" + u16(0) + "\x0C\x34\0\x08\x08"s + zeros(17) + "Article ").resize(511);
    EXPECT_EQ(read_old(document + page + '\2'), "a\nb\nArticle\n");
}

TEST(Word, UndoesXorObfuscation) {
    std::string document = old_document(0x100, "open").replace(0x0E, 4, u16(0x9A0A) + u16(0xB359));
    for (size_t at = 0x34; at < document.size(); ++at) {
        const auto pad =
            std::rotl(static_cast<uint8_t>("VelvetSweatshop\xBB"[at % 16] ^ "\x59\xB3"[at % 2]), 7);
        if (document[at] != 0) document[at] = static_cast<char>(document[at] ^ pad);
    }
    EXPECT_EQ(read_old(document), "open\n");
}

TEST(Word, OldPicturesAreChildrenAndOldMacrosAreReported) {
    const std::string metafile = u16(1) + u16(9) + u16(0x300) + u32(12) + zeros(8) + u32(3) + u16(0);
    const std::string document =
        old_document(0, "x").replace(0x118, 8, u32(769) + u32(4)) + "\xFF\1" + u16(1) + metafile;
    const Recorder found = parse(compound({{"WordDocument", document}}));
    EXPECT_THAT(found.listing(), ElementsAre("picture-1=" + metafile));
    EXPECT_EQ(found.outcome.status, Status::partial);
    read_cut_and_mutated({{"WordDocument", document}});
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
    EXPECT_EQ(read(u16(2)), "⟦hidden: x⟧\nhidden");
    EXPECT_EQ(read(u16(0), u16(0x4A30) + u16(3)), "⟦hidden: x⟧\nhidden");
    EXPECT_EQ(read(u16(2), u16(0x083C) + "\x81"), "x\n");
    EXPECT_EQ(read(u16(4)), "x\nRequest\n");
    EXPECT_EQ(read(u16(0) + u16(0x460B) + u16(2)), "x\nExhibit\n");
}

TEST(Word, ADroppedCapitalStaysInItsWord) {
    auto streams = word_streams({{u"O\rnce\rupon"}});
    format_paragraph(streams, 2, u16(0) + u16(0x442C) + u16(3 << 3 | 1));
    EXPECT_EQ(body(parse(compound(streams))), "Once\nupon\n");
}

TEST(Word, ADroppedWordStaysApart) {
    auto streams = word_streams({{u"Once\rupon"}});
    format_paragraph(streams, 5, u16(0) + u16(0x442C) + u16(3 << 3 | 1));
    EXPECT_EQ(body(parse(compound(streams))), "Once\nupon\n");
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

    const std::string cut = u32(0xFFFFFFFF) + zeros(6) + u16(999) + wide(u"granted");
    streams["Data"] = "junk" + u32(68 + cut.size()) + u16(68) + zeros(62) + cut;
    EXPECT_THAT(body(parse(compound(streams))), testing::HasSubstr("granted"));
}

TEST(Word, Version6TakesItsCharsetFromItsLanguage) {
    std::string document = u16(0xA5DC) + u16(101) + u16(0) + u16(0x415) + zeros(16) + u32(768) + u32(772);
    document.resize(768);
    EXPECT_EQ(body(parse(compound({{"WordDocument", document + "\xA3\xF3\x64\x9F"}}))), "Łódź\n");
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
