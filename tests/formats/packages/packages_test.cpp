#include "packages/documents.h"

namespace windrow {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

TEST(Word, ARevisedParagraphReadsAsItWasAndAsItIs) {
    const Recorder result =
        parse(docx("<p>" + run("a wind") + run("fall ") + "<del><r><delText>bribe</delText></r></del><ins>" +
                   run("fee") + "</ins>" + run(" paid") + "</p>"));
    EXPECT_EQ(body(result), "a windfall ⟦deleted: bribe⟧ paid\na windfall fee paid");
    EXPECT_EQ(result.of(Field::flag), Strings{"revisions"});
}

TEST(Word, ATextBoxComesOnceAndOutsideItsSentence) {
    const std::string box = "<posOffset>99</posOffset><p>" + run("box") + "</p>";
    EXPECT_EQ(body(parse(docx("<p>" + run("one ") + "<Choice>" + box + "</Choice><Fallback>" + box +
                              "</Fallback>" + run("two") + "</p>"))),
              "box\none two");
}

TEST(Word, GivesTablesPropertiesLinksAndChildren) {
    const Recorder result = parse(
        docx("<tr><tc><p>" + run("a") + "</p></tc><tc><p><r><rPr><vanish/></rPr><t>b</t></r></p></tc></tr>",
             {{"docProps/core.xml", "<coreProperties" + word +
                                        "><title>T</title><creator>Ann</creator><revision>7</revision>"
                                        "<modified>2020-01-02T03:04:05.6+01:00</modified></coreProperties>"},
              {"word/_rels/document.xml.rels",
               "<R><Relationship Target='mailto:a%40b.org?x&amp;y' TargetMode='External'/></R>"},
              {"word/header1.xml", "<hdr><p>" + run("head") + "</p></hdr>"},
              {"word/media/image1.png", "picture"},
              {"stowaway.txt", "secret"}}));
    EXPECT_EQ(body(result), "a\t⟦hidden: b⟧\nhead\nmailto:a@b.org?x&y");
    EXPECT_EQ(result.of(Field::title), Strings{"T"});
    EXPECT_EQ(result.of(Field::author), Strings{"Ann"});
    EXPECT_EQ(result.of(Field::date), Strings{"2020-01-02T02:04:05Z"});
    EXPECT_EQ(result.of(Field::flag), Strings{"hidden"});
    EXPECT_EQ(result.listing(), (Strings{"stowaway.txt=secret", "word/media/image1.png=picture"}));
    EXPECT_EQ(result.declared_children, 2);
}

TEST(Word, GivesEachReviserOnce) {
    const std::string change = "<ins author='Ann Lee'>" + run("a") + "</ins>";
    EXPECT_EQ(body(parse(docx("<p>" + change + change + "<rPrChange author='Bo'/></p>"))), "aa\nAnn Lee\nBo");
}

TEST(Word, WordsAreJoinedAndPartedAsOnThePage) {
    EXPECT_EQ(
        body(parse(docx("<p><framePr dropCap='drop'/>" + run("O") + "</p><p>" + run("nce") +
                        "<sym char='F0E0'/>" + run("up") + "<sym typeface='Symbol'/>" + run("on") +
                        "</p><p><framePr dropCap='none'/>" + run("a") + "</p><p>" + run("time") + "</p>"))),
        "Once upon\na\ntime");
}

TEST(Word, JoinsOnlyADroppedLetter) {
    const auto read = [](const std::string& settings, const std::string& first) {
        return body(parse(docx("<p>" + settings + run(first) + "</p><p>" + run("x") + "</p>")));
    };
    const std::string frame = "<framePr dropCap='drop'/>";
    EXPECT_EQ(read(frame, "“É"), "“Éx");
    EXPECT_EQ(read(frame, "Once"), "Once\nx");
    EXPECT_EQ(read(frame, "1"), "1\nx");
    EXPECT_EQ(read("<pPrChange><pPr>" + frame + "</pPr></pPrChange>", "A"), "A\nx");
}

TEST(Word, GivesWhatButtonsAndDropDownsShow) {
    const auto field = [](const std::string& data, const std::string& code) {
        return "<fldChar fldCharType='begin'>" + data + "</fldChar><instrText>" + code +
               "</instrText><fldChar fldCharType='end'/>";
    };
    const std::string list = "<ddList><result val='1'/><listEntry val='no'/><listEntry val='yes'/></ddList>";
    EXPECT_EQ(body(parse(docx("<p>" + field("", " MACROBUTTON NoMacro Sign here") + "</p><p>" + run("say ") +
                              field(list, "FORMDROPDOWN") + "</p>"))),
              "Sign here\nsay yes\nno\nyes");
}

TEST(Word, OnlyStylesAndListsInUseCount) {
    const std::string styles =
        "<styles" + word +
        "><style styleId='Note'><vanish/></style><style styleId='Aside'><basedOn val='Note'/></style>"
        "<style styleId='Open'><basedOn val='Note'/><vanish val='0'/><numId val='3'/></style>"
        "<style styleId='Loop'><basedOn val='Loop'/></style></styles>";
    const std::string numbering =
        "<numbering" + word +
        "><abstractNum abstractNumId='1'><styleLink val='S'/><lvl ilvl='0'><lvlText val='Article %1'/></lvl>"
        "<lvl ilvl='1'><lvlText val='Clause %1.%2'/></lvl><lvl ilvl='2'><lvlText val='(%3)'/></lvl>"
        "<lvl ilvl='3'><numFmt val='bullet'/><lvlText val='o'/></lvl></abstractNum>"
        "<abstractNum abstractNumId='2'><numStyleLink val='S'/></abstractNum>"
        "<num numId='2'><abstractNumId val='1'/><lvl ilvl='0'><lvlText val='Exhibit %1'/></lvl></num>"
        "<num numId='3'><abstractNumId val='2'/></num></numbering>";
    const auto expect = [&](const std::string& settings, const std::string& text, const Strings& flags = {}) {
        const std::string paragraph = "<p>" + settings + run("x") + "</p>";
        for (const Recorder& result :
             {parse(docx(paragraph, {{"word/styles.xml", styles}, {"word/numbering.xml", numbering}})),
              xml("<package xmlns='http://schemas.microsoft.com/office/2006/xmlPackage'>" + styles +
                  numbering + paragraph + "</package>")}) {
            EXPECT_EQ(body(result), text) << settings;
            EXPECT_EQ(result.of(Field::flag), flags) << settings;
            EXPECT_TRUE(result.children.empty());
        }
    };
    expect("<pStyle val='Loop'/>", "x");
    expect("<pStyle val='Aside'/>", "⟦hidden: x⟧", {"hidden"});
    expect("<pStyle val='Open'/>", "x\nArticle");
    expect("<ilvl val='0'/><numId val='2'/>", "x\nExhibit");
    expect("<ilvl val='1'/><numId val='2'/>", "x\nClause   .");
    expect("<ilvl val='2'/><numId val='2'/><ilvl val='3'/><numId val='2'/>", "x");
}

TEST(Word, AFlawInItsStylesIsNoDamage) {
    const Recorder result = parse(docx("<p><pStyle val='N'/>" + run("x") + "</p>",
                                       {{"word/styles.xml", "<styles><name val='R&D'/></styles>"}}));
    EXPECT_EQ(body(result), "x");
    EXPECT_TRUE(result.outcome.ok());
}

TEST(Word, AFlawThatMayCostLabelsOrMarksIsDamage) {
    const auto status = [](const std::string& settings, const std::string& part, const std::string& after) {
        return parse(docx("<p>" + settings + run("x") + "</p>",
                          {{part, "<a><name val='R&D'/>" + after + "</a>"}}))
            .outcome.status;
    };
    EXPECT_EQ(status("<numId val='1'/>", "word/numbering.xml", ""), Status::partial);
    EXPECT_EQ(status("<pStyle val='N'/>", "word/numbering.xml", ""), Status::ok);
    EXPECT_EQ(status("<pStyle val='N'/>", "word/styles.xml", "<numId val='1'/>"), Status::partial);
    EXPECT_EQ(status("<pStyle val='N'/>", "word/styles.xml", "<vanish/>"), Status::partial);
}

TEST(Package, TheMainPartGivesTheTypeWhateverItsName) {
    const Recorder result =
        parse(package({{"theme.xml", "<d><p>" + run("text") + "</p></d>"}},
                      "<Override PartName='/theme.xml' "
                      "ContentType='application/vnd.ms-word.template.macroEnabledTemplate.main+xml'/>"));
    EXPECT_EQ(result.type, "application/vnd.ms-word.template.macroenabled.12");
    EXPECT_EQ(body(result), "text");
    EXPECT_TRUE(result.outcome.ok());
}

TEST(Package, DamageIsReportedAndCostsNoOtherText) {
    const Recorder malformed =
        parse(docx("<p>" + run("one") + "</p><p>" + run("R & D") + run("two") + "</p>"));
    EXPECT_EQ(malformed.outcome.status, Status::partial);
    for (const char* text : {"one", "R", "D", "two"}) EXPECT_THAT(body(malformed), HasSubstr(text));

    const std::string whole = docx("<p>" + run("kept") + "</p>");
    const Recorder cut = parse(whole.substr(0, whole.find("[Content") - 30));
    EXPECT_EQ(cut.outcome.status, Status::partial);
    EXPECT_EQ(body(cut), "kept");
    for (size_t size = 0; size < whole.size(); size += 7)
        EXPECT_FALSE(parse(whole.substr(0, size), cut.type).outcome.ok());

    std::string altered = zip_of({{"word/document.xml", "<t>right</t>"}}, "zip:compression=store");
    altered.replace(altered.find("right"), 5, "wrong");
    EXPECT_THAT(parse(altered, cut.type).outcome.reason, HasSubstr("checksum"));
}

TEST(Package, ACutArchiveOfDocumentsIsStillAnArchive) {
    const std::string archive = zip_of({{"a.docx", docx("")}, {"b.txt", "text"}}, "zip:compression=store");
    EXPECT_EQ(parse(archive.substr(0, archive.find("b.txt"))).type, "application/zip");
}

TEST(Package, ReadsZip64) {
    const Recorder result =
        parse(zip_of({{"[Content_Types].xml", "<T/>"}, {"word/document.xml", "<t>wide</t>"}}, "zip:zip64"));
    EXPECT_EQ(body(result), "wide");
    EXPECT_TRUE(result.outcome.ok());
}

TEST(Excel, CellsReadAsShownAndAsTyped) {
    const Recorder result = parse(package(
        {{"xl/workbook.xml", "<workbook><sheet name='Secret' state='veryHidden' id='a'/></workbook>"},
         {"xl/_rels/workbook.xml.rels", "<Relationship Id='a' Target='worksheets/sheet1.xml'/>"},
         {"xl/styles.xml",
          "<s><numFmt numFmtId='164' formatCode='00000'/><cellXfs><xf/><xf numFmtId='14'/>"
          "<xf numFmtId='9'/><xf numFmtId='164'/></cellXfs></s>"},
         {"xl/sharedStrings.xml", "<sst><si>" + run("jo") + run("in_x000D_ed") +
                                      "<rPh><t>no</t></rPh></si><si><t>orphan</t></si></sst>"},
         {"xl/worksheets/sheet1.xml",
          "<worksheet" + excel +
              "><sheetData><row><c t='s'><v>0</v></c><c><f>A1</f><v>1.23456789012E11</v></c>"
              "<c><v>4.4000000000000004</v></c></row><row><c s='1'><v>43831</v></c><c s='2'><v>0.07</v></c>"
              "<c s='3'><v>2139</v></c><c t='inlineStr'><is><t>own</t></is></c></row></sheetData>"
              "<oddHeader>&amp;L&amp;\"Arial\"&amp;12left&amp;Rright</oddHeader></worksheet>"}}));
    EXPECT_EQ(
        body(result),
        "⟦sheet: ⟦hidden: Secret⟧⟧\njoin ed\t123456789012\t4.4\n1/1/2020 2020-01-01\t7%\t02139 2139\town\n\n"
        "left right\norphan\nno");
    EXPECT_EQ(result.of(Field::flag), Strings{"hidden"});
}

TEST(Excel, ALongNumberKeepsItsStoredDigits) {
    EXPECT_EQ(body(parse(package(
                  {{"xl/styles.xml", "<cellXfs><xf numFmtId='1'/></cellXfs>"},
                   {"xl/worksheets/sheet1.xml", "<sheetData><c><v>4111111111111111</v></c></sheetData>"}}))),
              "⟦sheet: sheet1⟧\n4111111111111110 4111111111111111\n\n");
}

TEST(Excel, GivesNamesAndTooltips) {
    EXPECT_EQ(body(parse(package({{"xl/workbook.xml",
                                   "<workbook" + excel +
                                       "><definedName name='Bonus'>A1</definedName>"
                                       "<definedName name='_xlnm.Print_Area'>A1</definedName></workbook>"},
                                  {"xl/worksheets/sheet1.xml", "<hyperlink tooltip='our site'/>"}}))),
              "Bonus\n⟦sheet: sheet1⟧\n\nour site");
}

TEST(PowerPoint, SlidesComeInOrderWithoutTheLayoutsPrompts) {
    const auto shape = [](const std::string& inside, const std::string& text) {
        return "<sp>" + inside + "<p>" + run(text) + "</p></sp>";
    };
    const Recorder result =
        parse(package({{"ppt/presentation.xml", "<presentation/>"},
                       {"ppt/slides/slide10.xml", "<sld show='0'>" + shape("<ph/>", "ten") + "</sld>"},
                       {"ppt/slides/slide2.xml", "<sld>" + shape("", "two") + "</sld>"},
                       {"ppt/slideLayouts/slideLayout1.xml",
                        "<sldLayout>" + shape("<ph/>", "Click") + shape("", "motto") + "</sldLayout>"}}));
    EXPECT_EQ(body(result), "two\n⟦hidden: ten⟧\nmotto");
    EXPECT_EQ(result.of(Field::flag), Strings{"hidden"});
}

TEST(Xps, JoinsPiecesAndAdjacentRuns) {
    const auto glyphs = [](const std::string& text, int x, int y) {
        return "<Glyphs FontRenderingEmSize='10' Indices=',50;,50' UnicodeString='" + text + "' OriginX='" +
               std::to_string(x) + "' OriginY='" + std::to_string(y) + "'/>";
    };
    const Recorder result = parse(zip_of(
        {{"_rels/.rels", "<R/>"},
         {"Documents/1/Pages/1.fpage/[1].last.piece",
          glyphs("to", 24, 9) + glyphs("me", 0, 30) + "</FixedPage>"},
         {"Documents/1/Pages/1.fpage/[0].piece", "<FixedPage>" + glyphs("ta", 0, 9) + glyphs("lk", 10, 9)}}));
    EXPECT_EQ(body(result), "talk to\nme");
    EXPECT_TRUE(result.outcome.ok());
}

TEST(Xps, GivesBothReadingsOfAGapThatOnlyTheFontCouldSettle) {
    const Recorder result = parse(
        zip_of({{"_rels/.rels", "<R/>"},
                {"Documents/1/Pages/1.fpage",
                 "<FixedPage><Glyphs FontRenderingEmSize='10' Indices=',50;' UnicodeString='to' OriginX='0'/>"
                 "<Glyphs FontRenderingEmSize='10' UnicodeString='me' OriginX='12'/></FixedPage>"}}));
    EXPECT_EQ(body(result), "tome\nto me");
}

TEST(OpenDocument, ReadsNotesChangesAndNumbers) {
    const std::string content =
        "<document xmlns='urn:oasis:names:tc:opendocument:xmlns:office:1.0'><meta><title>T</title></meta>"
        "<change-info/><p>a<s/>wo<span>rd</span><note><note-citation>1</note-citation><p>note</p></note> "
        "on</p>"
        "<table-row visibility='collapse'><table-cell value='1234.5'><p>1,234.50</p></table-cell>"
        "<table-cell value='7'><p>7</p></table-cell></table-row><binary-data>aGk=</binary-data></document>";
    for (const Recorder& result :
         {xml(content), parse(zip_of({{"mimetype", "application/vnd.oasis.opendocument.text"},
                                      {"content.xml", content}}))}) {
        EXPECT_EQ(body(result), "note\na word on\n⟦hidden: 1,234.50⟧\t⟦hidden: 7⟧\n⟦hidden: 1234.5⟧");
        EXPECT_EQ(result.of(Field::title), Strings{"T"});
        EXPECT_EQ(result.of(Field::flag), (Strings{"hidden", "revisions"}));
        EXPECT_EQ(result.listing(), Strings{"object-1=hi"});
    }
}

TEST(OpenDocument, OnlyStylesAndListsInUseCount) {
    const std::string styles =
        "<style name='Note' family='paragraph'><text-properties display='none'/></style>"
        "<list-style name='L'><list-level-style-number level='1' num-prefix='Request' num-suffix=':'/>"
        "<list-level-style-number level='2' num-prefix='Part'/></list-style>"
        "<outline-style><outline-level-style level='1' num-prefix='Chapter'/></outline-style>"
        "<binary-data>aGk=</binary-data>";
    const Recorder listed = odt("<list style-name='L'><p>x</p></list><h outline-level='1'>y</h>", styles);
    EXPECT_EQ(body(listed), "x\ny\nChapter\nRequest :");
    EXPECT_TRUE(listed.of(Field::flag).empty() && listed.children.empty());
    const Recorder hidden = odt(
        "<automatic-styles><style name='P1' family='paragraph' parent-style-name='Note'/></automatic-styles>"
        "<p style-name='P1'>x</p>",
        styles);
    EXPECT_EQ(body(hidden), "⟦hidden: x⟧");
    EXPECT_EQ(hidden.of(Field::flag), Strings{"hidden"});
}

TEST(OpenDocument, GivesChoicesAndNames) {
    EXPECT_EQ(
        body(odt("<p>say <fieldmark><param name='Dropdown_ListEntry' value='no'/>"
                 "<param name='Dropdown_ListEntry' value='yes'/><param name='Dropdown_Selected' value='1'/>"
                 "</fieldmark></p>")),
        "say yes\nno\nyes");
    EXPECT_EQ(body(odt("<content-validation condition='of:cell-content-is-in-list(\"a\";\"b\")'>"
                       "<help-message title='Pick'/></content-validation><named-range name='Bonus'/>")),
              "\"a\";\"b\"\nPick\nBonus");
}

TEST(OpenDocument, AnEncryptedOneSaysSo) {
    EXPECT_EQ(parse(zip_of({{"content.xml", "noise"},
                            {"META-INF/manifest.xml",
                             "<m type='application/vnd.sun.xml.writer'><encryption-data/></m>"}}))
                  .outcome.status,
              Status::encrypted);
}

TEST(Epub, FollowsTheSpineAndReportsLockedChapters) {
    Members book = {{"mimetype", "application/epub+zip"},
                    {"b/book.opf",
                     "<package><title xmlns='http://purl.org/dc/elements/1.1/'>T</title>"
                     "<item id='a' href='a.html' media-type='application/xhtml+xml'/>"
                     "<item id='z' href='../z%201.html' media-type='application/xhtml+xml'/><itemref "
                     "idref='z'/></package>"},
                    {"b/a.html", "<p>last</p>"},
                    {"z 1.html", "<html><head><title/><script src='a.js'/></head><p>first</p></html>"}};
    EXPECT_THAT(body(parse(zip_of(book))), testing::MatchesRegex("first\\s*\\|last\\s*"));
    EXPECT_EQ(parse(zip_of(book)).of(Field::title), Strings{"T"});
    book.emplace_back("META-INF/encryption.xml", "<e><CipherReference URI='b/a.html'/></e>");
    EXPECT_EQ(parse(zip_of(book)).outcome.status, Status::encrypted);
}

TEST(Epub, AMissingChapterIsReported) {
    const auto book = [](const std::string& root) {
        const std::string items =
            "<p><item id='a' href='a.html' media-type='text/html'/><item id='b' href='b.html'/>";
        return parse(zip_of({{"mimetype", "application/epub+zip"},
                             {"META-INF/container.xml", "<rootfile full-path='" + root + "'/>"},
                             {"new.opf", items + "<itemref idref='a'/></p>"},
                             {"old.opf", items + "<itemref idref='b'/></p>"},
                             {"a.html", "<p>kept</p>"}}));
    };
    EXPECT_TRUE(book("new.opf").outcome.ok());
    EXPECT_EQ(book("old.opf").outcome.status, Status::partial);
    EXPECT_EQ(book("old.opf").outcome.reason, "its chapter b.html is missing");
}

TEST(Epub, AChapterUnderAnotherSpellingIsNotMissing) {
    const auto is_whole = [](const std::string& url, const std::string& name) {
        const Recorder result =
            parse(zip_of({{"mimetype", "application/epub+zip"},
                          {"b/book.opf", "<p><item id='a' href='" + url + "'/><itemref idref='a'/></p>"},
                          {name, "<p>kept</p>"}}));
        EXPECT_EQ(result.listing(), Strings{name + "=<p>kept</p>"});
        return result.outcome.ok();
    };
    EXPECT_TRUE(is_whole("caf\u00e9.html", "b/cafe\u0301.html"));
    EXPECT_TRUE(is_whole("a%20b.html", "b/a%20b.html"));
    for (const char* url : {"/b/c/a.html", "c\\a.html", "c/a.html?x=1"})
        EXPECT_TRUE(is_whole(url, "b/c/a.html")) << url;
    EXPECT_FALSE(is_whole("a.html", "b/stray.html"));
    EXPECT_FALSE(is_whole("caf\u00e9.html", "b/caf\u00e9.png"));
}

TEST(Xml, Office2003ReadsAsADocument) {
    EXPECT_EQ(body(xml("<wordDocument xmlns='http://schemas.microsoft.com/office/word/2003/wordml'><p>" +
                       run("jo") + run("in") + "</p></wordDocument>")),
              "join");
    EXPECT_EQ(body(xml("<Workbook xmlns='urn:schemas-microsoft-com:office:spreadsheet'><Worksheet "
                       "Name='S'><Row><Cell><Data>a<B>b</B></Data></Cell>"
                       "<Cell><Data "
                       "Type='DateTime'>2020-01-02T00:00:00.000</Data></Cell></Row></Worksheet></Workbook>")),
              "⟦sheet: S⟧\nab\t2020-01-02\n\n");
}

}  // namespace
}  // namespace windrow
