// Tables, changes, hidden text, equations, furigana and links in running text.
#include "packages/documents.h"

namespace windrow {
namespace {

std::string word_text(const std::string& content, Members others = {}) {
    return body(parse(docx(content, std::move(others))));
}

std::string paragraph(const std::string& text) {
    return "<p>" + run(text) + "</p>";
}

std::string field(const std::string& code) {
    return "<fldChar fldCharType='begin'/><instrText>" + code + "</instrText><fldChar fldCharType='end'/>";
}

TEST(Word, TablesKeepTheirColumns) {
    const auto cell = [](const std::string& inside) { return "<tc>" + inside + "</tc>"; };
    EXPECT_EQ(word_text("<tr>" + cell("<tcPr><gridSpan val='2'/></tcPr>" + paragraph("a\tb")) + cell("<p/>") +
                        cell(paragraph("c") + "<p>" + field("HYPERLINK x.org") + run("d") + "</p>") +
                        cell("") + "</tr><tr><trPr><gridBefore val='1'/></trPr>" +
                        cell("<tr>" + cell(paragraph("e")) + cell(paragraph("f")) + "</tr>") +
                        cell(paragraph("g")) + "</tr>" + paragraph("h")),
              "a b\t\t\tc\n\t\t\td\nx.org\n\te\tf\n\t\tg\nh");
}

TEST(Word, HiddenTextBreaksNoPhrase) {
    const std::string hidden = "<r><rPr><rStyle val='H'/></rPr><t>not </t></r>";
    const Members styles = {{"word/styles.xml", "<styles><style styleId='H'><vanish/></style></styles>"}};
    EXPECT_EQ(word_text("<p>" + run("is ") + hidden + run("paid") + "</p>", styles),
              "is ⟦hidden: not⟧ paid\nis paid");
    EXPECT_EQ(word_text("<p>" + hidden + run("paid") + "</p>", styles), "⟦hidden: not⟧ paid");
    EXPECT_EQ(word_text("<p><pPr><rPr><vanish/></rPr></pPr><r><rPr><rStyle val='H'/><vanish val='0'/></rPr>"
                        "<t>shown</t></r></p>",
                        styles),
              "shown");
    EXPECT_EQ(word_text("<p><moveFrom>" + run("moved") + "</moveFrom></p>"), "⟦deleted: moved⟧");
}

TEST(Word, AFlatPackageKnowsItsStylesBeforeItsText) {
    EXPECT_EQ(body(xml("<package xmlns='http://schemas.microsoft.com/office/2006/xmlPackage'><part><p>"
                       "<pStyle val='H'/>" +
                       run("x") +
                       "</p></part><part name='/word/styles.xml'><styles>"
                       "<style styleId='H'><vanish/></style></styles></part></package>")),
              "⟦hidden: x⟧");
}

TEST(Word, PartsOfAnEquationDoNotRunTogether) {
    EXPECT_EQ(word_text("<p>" + run("so") +
                        "<oMath xmlns='http://schemas.openxmlformats.org/officeDocument/2006/math'><f><num>" +
                        run("net") + run("t") + "</num><den>" + run("rat") + "<sSup><e>" + run("e") +
                        "</e><sup>" + run("2") + "</sup></sSup></den></f><m><mr><e>" + run("one") +
                        "</e><e>" + run("t") + "<acc><e>" + run("w") + "</e></acc>" + run("o") +
                        "</e></mr></m></oMath>" + run("end") + "</p>"),
              "so nett / rate ^ 2 one two end");
    EXPECT_EQ(word_text("<p>" + run("is") + field(R"(EQ \f(net,gross\, all))") + run("so") + "</p>"),
              "is net gross, all so");
}

TEST(Word, FuriganaFollowsItsParagraph) {
    EXPECT_EQ(word_text("<p><r><ruby><rt>" + run("やま") + "</rt><rubyBase>" + run("山") +
                        "</rubyBase></ruby></r>" +
                        field(R"(EQ \* jc2 \* "Font:MS 明朝" \* hps10 \o\ad(\s\up 9(だ);田))") + run("の") +
                        "</p>"),
              "山田の\nやま だ");
}

TEST(Word, GivesPathsAndSources) {
    EXPECT_EQ(word_text("<p>" + field(R"(DDEAUTO c:\\cmd.exe)") + field(R"(TOC \o "1-3")") + "</p>",
                        {{"word/settings.xml",
                          "<mailMerge><connectString val='DSN=x'/><query val='SELECT'/></mailMerge>"},
                         {"word/_rels/settings.xml.rels",
                          "<Relationship Target='Firm.dotm' TargetMode='External'/>"}}),
              "DDEAUTO c:\\cmd.exe\nDSN=x\nSELECT\nFirm.dotm");
}

TEST(PowerPoint, MarksAHiddenShape) {
    EXPECT_EQ(body(parse(package(
                  {{"ppt/presentation.xml", "<presentation/>"},
                   {"ppt/slides/slide1.xml", "<sld><sp><nvSpPr><cNvPr hidden='1'/></nvSpPr>" +
                                                 paragraph("a") + "</sp>" + paragraph("b") + "</sld>"}}))),
              "⟦hidden: a⟧\nb");
}

TEST(OpenDocument, ARevisedParagraphReadsAsItWasAndAsItIs) {
    EXPECT_EQ(
        body(odt(
            "<changed-region id='d'><deletion><change-info><creator>Ann</creator></change-info><p>bribe</p>"
            "</deletion></changed-region><changed-region id='i'><insertion/></changed-region>"
            "<changed-region id='x'><deletion><p>astray</p></deletion></changed-region><p>a "
            "<change change-id='d'/><change-start change-id='i'/>fee<change-end change-id='i'/> paid</p>")),
        "Ann\na ⟦deleted: bribe⟧ paid\na fee paid\n⟦deleted: astray⟧");
}

TEST(OpenDocument, MarksHiddenSectionsAndSlides) {
    EXPECT_EQ(
        body(odt("<automatic-styles><style name='d' family='drawing-page'><drawing-page-properties "
                 "visibility='hidden'/></style></automatic-styles><footer-decl>foot</footer-decl>"
                 "<section display='none'><p>a</p></section><page style-name='d'><p>b</p></page><p>c</p>")),
        "foot\n⟦hidden: a⟧\n⟦hidden: b⟧\nc");
}

TEST(OpenDocument, ReadsEquationsAndFurigana) {
    EXPECT_EQ(
        body(odt(
            "<math><mfrac>\n<mrow><mi>n</mi> <mi>e</mi> <mi>t</mi></mrow><mi>x</mi></mfrac><mi>rate</mi>"
            "<mi>y</mi></math><p><ruby><ruby-base>山</ruby-base><ruby-text>やま</ruby-text></ruby>田</p>")),
        "net x rate y\n山田\nやま");
}

TEST(OpenDocument, GivesLinksAndSources) {
    EXPECT_EQ(
        body(odt(
            "<image href='Pictures/a.png'/><image href='../logo.png'/><section-source href='file:///a.odt'/>"
            "<dde-source dde-topic='rates'/><database-display database-name='clients'/>")),
        "../logo.png\nfile:///a.odt\nclients\nrates");
}

}  // namespace
}  // namespace windrow
