#include "damaged.h"
#include "encoded.h"
#include "extract/identify/file_types.h"

namespace windrow {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

std::string text_of(const std::string& xml) {
    const Recorder item = parse(xml, types::xml);
    EXPECT_TRUE(item.outcome.ok());
    return item.of(Field::body).at(0);
}

TEST(Xml, EntitiesNeitherLoadFilesNorMultiply) {
    const TemporaryFolder folder;
    replace_file(folder / "private", "leaked");
    const std::string text =
        text_of("<!DOCTYPE a [<!ENTITY f SYSTEM '" + folder / "private" + "'><!ENTITY % p SYSTEM '" +
                folder / "private" + "'><!ENTITY x 'ha'><!ENTITY y '&x;&x;'>]><a>&f; say &x; &y; end</a>");
    EXPECT_THAT(text, EndsWith("say ha haha end"));
    EXPECT_THAT(text, Not(HasSubstr("leaked")));
}

TEST(Xml, KeepsLinesAndSentences) {
    EXPECT_EQ(text_of("<?xml version='1.0' encoding='ISO-8859-2'?>\n<r\n n='1'><p who='Ann &amp; Bo'>see <i "
                      "href='a@b.org'>this</i> \xB3&#10;x</p>\n<!--note-->\n<![CDATA[<raw>]]>&eacute;</r>"),
              "\n\nAnn & Bo see this ł x a@b.org \nnote\n<raw>é");
    EXPECT_EQ(text_of("<row><a>1</a><b>2</b><i class='Aves'>3</i></row>"), "1 2 3 Aves ");
}

TEST(Xml, GoesOnAfterAFault) {
    const std::string after = "<m t='it&apos;s'>R&amp;D</m>";
    for (const auto& [fault, text] : std::vector<std::pair<std::string, std::string>>{
             {"<m>R & D?a&copy=1</m>", "R & D?a&copy=1"},
             {"<m t='&#55357;&#56838;'/>", "😆"},
             {"<m>a\1b&#2;c</m>", "a b c"},
             {"<m>&nowhere;</m>", "&nowhere;"},
             {"<m>one</n>two</m>", "one two"},
             {"<m>a < b <ann@example.org> <c and d</m>", "a < b <ann@example.org> <c and d"},
             {"<m t=bare u=\"a < b\" u='it's'/>", "bare a < b it's"},
             {"</r><?xml version='1.0'?><r>next", "next"}}) {
        EXPECT_THAT(text_of("<r>" + fault + "\n" + after + "</r>"),
                    AllOf(HasSubstr(text), HasSubstr("it's"), HasSubstr("R&D")))
            << fault;
    }
    for (const char* cut :
         {"<r>one <m t='cut", "<r><!-- cut", "<r><![CDATA[cut", "<!DOCTYPE r [<!ENTITY e 'cut"})
        EXPECT_THAT(text_of(cut), HasSubstr("cut")) << cut;
    EXPECT_THAT(text_of(repeated("<m>", 10'000) + "deep"), EndsWith("deep"));
}

TEST(Xml, StreamsLongTexts) {
    EXPECT_TRUE(text_of("<r>" + repeated("caf&#233; au lait ", 150'000) + "</r>") ==
                repeated("café au lait ", 150'000));
    EXPECT_TRUE(text_of("<r>" + repeated("<m>é</m>\n", 30'000) + "</r>") == repeated("é\n", 30'000));
}

TEST(Xml, NeedsNoDeclaration) {
    for (const char* xml : {"<calls count='1'><call name='a'/></calls>", "<log>a</log>\n<log>b & c</log>",
                            "<!-- c --><r><file name='a'>cut sho"})
        EXPECT_EQ(parse(xml).type, types::xml) << xml;
    for (const char* text :
         {"<ann> hello\n<bob> hi\n", "<VirtualHost *:80>\n</VirtualHost>", "<?php echo 1; ?>",
          "<template><x-y/></template>", "<ann@example.org> wrote", "<quote>a</quote> he said"})
        EXPECT_EQ(parse(text).type, types::text) << text;
}

TEST(Xml, GivesAStyledWordWholeAndInParts) {
    EXPECT_EQ(text_of("<p>the <italic>IC</italic><sub>50</sub> of H<sub>2</sub>O<fn>a note</fn> rose</p>"),
              "the IC50 of H2O rose a note IC 50 H 2 O ");
}

TEST(Xml, ReadsHtmlAndJsonInValues) {
    EXPECT_THAT(text_of(R"(<r><m>keep &lt;b>this&lt;/b> safe</m><m>{"a": "b\nc"}</m><m>C:\new</m></r>)"),
                AllOf(HasSubstr("keep this safe"), HasSubstr("b c"), HasSubstr("C:\\new")));
}

TEST(Tei, PhrasesRunThroughMarkup) {
    const std::string text = text_of(
        "<TEI><text><p><s n='one'><w lemma='die'>Die</w><w lemma='alt'>alte</w></s> Ver-<lb n='12'/>\n "
        "<fw>Kopf</fw>\n"
        "<pb facs='page2'/>samm<lb break='no'/>\nlung<note>Glosse</note> "
        "<choice>\n<sic>tgat</sic>\n<corr>tagt</corr>"
        "</choice> <del>nie</del> <hi rend='big'>h</hi>eute Nord-<lb/>Ost</p></text></TEI>");
    EXPECT_THAT(replaced(text, '\n', " "),
                testing::ContainsRegex("Die +alte +Versammlung +tagt +heute +Nord-Ost"));
    for (const char* aside : {"Kopf", "Glosse", "tgat", "⟦deleted: nie⟧", "page2", "Ver samm"})
        EXPECT_THAT(text, HasSubstr(aside));
}

TEST(Alto, GivesRunningText) {
    const std::string text = text_of(R"(<alto><Page><TextBlock ID="b1" LANG="eng"><TextLine HPOS="100">
        <String CONTENT="a" WC="0.99"/><SP/><String CONTENT="har" SUBS_TYPE="HypPart1" SUBS_CONTENT="harbour"/>
        <HYP CONTENT="-"/></TextLine><TextLine><String CONTENT="bour" SUBS_TYPE="HypPart2" SUBS_CONTENT="harbour"/>
        <String CONTENT="mas"/><HYP CONTENT="-"/></TextLine><TextLine><String CONTENT="ter"/>
        <String CONTENT="re-"/></TextLine><TextLine><String CONTENT="tires"/></TextLine></TextBlock></Page></alto>)");
    EXPECT_THAT(replaced(text, '\n', " "), testing::ContainsRegex("a +harbour +master +retires"));
    EXPECT_THAT(text, Not(HasSubstr("0.99")));
}

TEST(PageXml, GivesRunningText) {
    const auto line = [](const std::string& text) {
        const std::string content =
            "<Coords points='1,2 3,4'/><TextEquiv><Unicode>" + text + "</Unicode></TextEquiv>";
        return "<TextLine custom='order'><Word>" + content + "</Word>" + content + "</TextLine>";
    };
    EXPECT_THAT(text_of("<PcGts><Page>" + line("old har¬") + line("bour") + line("wall") + "</Page></PcGts>"),
                HasSubstr("old harbour wall"));
}

TEST(Xml, GivesFilesInBase64) {
    for (const auto& [xml, name] : std::vector<std::pair<std::string, std::string>>{
             {"<part name='null' data='#' cl='a.pdf'/>", "a.pdf"},
             {"<resource><data>\n#</data><attributes><file-name>a b</file-name></attributes></resource>",
              "a b"},
             {"<r><name>Ann</name><photo><![CDATA[#]]></photo></r>", "file-1"},
             {"<svg><image href='data:application/pdf;base64,#'/></svg>", "file-1"}}) {
        for (const int width : {0, 76}) {
            const Recorder item = parse(replaced(xml, '#', base64_of(some_pdf, width)), types::xml);
            EXPECT_TRUE(item.listing() == Strings{name + "=" + some_pdf}) << xml;
            for (const std::string& text : item.of(Field::body)) EXPECT_THAT(text, Not(HasSubstr("JVBER")));
        }
    }
    const std::string large = some_pdf + repeated(random_bytes(1000), 1500);
    EXPECT_TRUE(parse("<r>" + base64_of(large, 64) + "</r>", types::xml).listing() ==
                Strings{"file-1=" + large});
    EXPECT_THAT(text_of("<r encoding='base64'>aGVyb24=</r>"), HasSubstr("heron"));
    EXPECT_EQ(text_of("<r>" + repeated("GATTACA", 900) + "</r>"), repeated("GATTACA", 900));
}

TEST(Xml, SurvivesDamage) {
    parse_damaged(
        "<?xml version='1.0'?><!DOCTYPE r [<!ENTITY e 'é&#38;'>]><TEI a=\"b\"><!--c--><p>é-<lb/>d&e;"
        "<hi>f</hi><note>&#55357;&#56838;</note><![CDATA[g]]></p><alto><String CONTENT='h'/><HYP/></alto>"
        "<m u='data:;base64,aGVyb24gbmVzdA=='/></TEI>",
        3000);
}

}  // namespace
}  // namespace windrow
