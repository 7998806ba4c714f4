#include "base/bytes.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace std::string_literals;

Recorder parse_rtf(const std::string& inside) {
    return parse("{\\rtf1\\ansi " + inside + "}");
}

Strings body_of(const std::string& inside) {
    return parse_rtf(inside).of(Field::body);
}

std::string sized(const std::string& bytes) {
    return std::string(bytes_of(static_cast<uint32_t>(bytes.size()))) + bytes;
}

TEST(Rtf, JoinsWordsAcrossFormatting) {
    EXPECT_EQ(body_of(R"({\fonttbl{\f0 Arial;}}{\*\new x}caf\'e9 ter{\b ra}\-ce\par a\cell \{b\})"),
              Strings{"café terrace\na\t{b}"});
}

TEST(Rtf, TakesCodePagesFromFonts) {
    EXPECT_EQ(body_of(R"(\ansicpg1251{\fonttbl{\f1\fcharset128 M;}{\f2\fcharset134 S;}})"
                      R"(\'cf{\f1\'93\'8c\'95\\}{\f2\'d2\'bb}\'f0)"),
              Strings{"П東表一р"});
}

TEST(Rtf, ReadsUnicodeWithoutItsFallback) {
    EXPECT_EQ(body_of(R"(\u268?a{\uc2\u26481\'93\'8cb}\u-10179?\u-8704?{\upr{x}{\*\ud{\uc0\u283}}}\u-8704?)"),
              Strings{"Ča東b😀ě\uFFFD"});
}

TEST(Rtf, SetsAsideWhatWouldBreakAPhrase) {
    const Recorder rtf = parse_rtf(
        R"({\header top}one {\footnote note}{\deleted old}{\revised two} {\v secret }{\*\annotation why})"
        R"({\field{\*\fldinst{HYPERLINK "mailto:a@x.org"}}{\fldrslt three}})"
        R"({\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt box}}{\shprslt box}})");
    EXPECT_EQ(
        rtf.of(Field::body),
        (Strings{"one ⟦deleted: old⟧ ⟦hidden: secret⟧ three\none two ⟦hidden: secret⟧ three\none two three",
                 "top\nnote\nwhy\nmailto:a@x.org\nbox"}));
    EXPECT_EQ(rtf.of(Field::flag), (Strings{"hidden", "revisions"}));
}

TEST(Rtf, GivesRevisersButtonsAndDroppedCapitals) {
    EXPECT_EQ(
        body_of(R"({\*\revtbl {Unknown;}{Zo\'eb;}{Bo Li;}}\pard\dropcapli3\dropcapt1 O\par\pard nce\par )"
                R"({\field{\*\fldinst MACROBUTTON NoMacro Sign here}{\fldrslt}}x)"),
        (Strings{"Once\nx", "Zoë\nBo Li\nSign here"}));
}

TEST(Rtf, JoinsOnlyADroppedLetter) {
    EXPECT_EQ(body_of(R"(\dropcapt1{\ldblquote\'c9\par}\pard lan)"), Strings{"“Élan"});
    EXPECT_EQ(body_of(R"(\dropcapt1 Once\par\pard upon)"), Strings{"Once\nupon"});
    EXPECT_EQ(body_of(R"(\dropcapt1\pard A\par B)"), Strings{"A\nB"});
    EXPECT_EQ(body_of(R"({\header\dropcapt1 W}A\par B)"), (Strings{"A\nB", "W"}));
}

TEST(Rtf, MarksMovedTextAndChangesInNotes) {
    EXPECT_EQ(body_of(R"({\mvf gone\par}{\mvt here}{\footnote a wind{\deleted fall}})"),
              (Strings{"⟦deleted: gone⟧\nhere", "a ⟦deleted: windfall⟧\na wind"}));
}

TEST(Rtf, TablesKeepTheirColumns) {
    EXPECT_EQ(body_of(R"(\intbl a\tab b\cell\cell c\par d\cell\cell\row\cell e\cell\row\pard f\tab g)"),
              Strings{"a b\t\tc\n\t\td\n\te\nf\tg"});
}

TEST(Rtf, OnlyAStarThatStartsItsGroupSkipsIt) {
    const Recorder rtf = parse_rtf(R"({\b\*\cs7 kept{\pict 41}}{ \*\new lost}{\pict 42})");
    EXPECT_EQ(rtf.of(Field::body), Strings{"kept"});
    EXPECT_EQ(rtf.listing(), (Strings{"picture-1=B", "picture-2=A"}));
}

TEST(Rtf, FuriganaComesApartFromItsSentence) {
    const std::string field =
        R"({\field{\*\fldinst EQ \\* jc2 \\* "Font:M S" \\* hps22 \\o\\ad(\\s\\up 10(\u12420?),\u23665?)})";
    EXPECT_EQ(body_of("a" + field + R"({\fldrslt}}b{\footnote c)" + field + "}d}"),
              (Strings{"a山b", "や\nや\nc山d"}));
    EXPECT_EQ(body_of(field + R"({\fldrslt own}})"), (Strings{"own", "や"}));
}

TEST(Rtf, PartsOfAnEquationDoNotRunTogether) {
    EXPECT_EQ(body_of(R"(so{\mmath{\*\moMath{\mf{\mfPr{\mtype lin}}{\mnum{\mr net}{\mr t}}{\mden{\mr rat})"
                      R"({\msSup{\me{\mr e}}{\msup{\mr 2}}}}}{\meqArr{\me{\mr one}}{\me{\mr two}}}}}end)"),
              Strings{"so nett / rate ^ 2 one two end"});
}

TEST(Rtf, GivesPathsAndSources) {
    EXPECT_EQ(
        body_of(R"({\*\template C:\\t.dot}{\*\docvar {client}{Acme}}{\*\mailmerge\mmmaintypeletters)"
                R"({\mmquery SELECT x}}{\field{\*\fldinst INCLUDETEXT C:\\\\a.doc}}{\field{\*\fldinst PAGE}})"
                R"({\sp{\sn pibName}{\sv logo.png}}{\field{\*\fldinst HYPERLINK \\l "_Toc1" \\o "tip"}})"),
        Strings{"C:\\t.dot\nclient Acme\nSELECT x\nINCLUDETEXT C:\\a.doc\nlogo.png\ntip"});
}

TEST(Rtf, GivesProperties) {
    const Recorder rtf =
        parse_rtf(R"({\info{\title Plan}{\author Ann}{\operator Ann}{\creatim\yr2019\mo3\dy5\hr9\min7}}x)");
    const std::vector<std::pair<Field, std::string>> expected = {
        {Field::title, "Plan"},
        {Field::author, "Ann"},
        {Field::editor, "Ann"},
        {Field::date, "2019-03-05T09:07:00Z"},
        {Field::document_created, "2019-03-05T09:07:00Z"},
        {Field::body, "x"}};
    EXPECT_EQ(rtf.values, expected);
}

TEST(Rtf, ReadsEncapsulatedHtml) {
    EXPECT_EQ(body_of(R"(\fromhtml1{\*\htmltag1 <style>p\{\}</style><p>}\htmlrtf{\b rtf\htmlrtf0 a<b)"
                      R"(\htmlrtf}\htmlrtf0{\*\htmltag84 &amp;}\htmlrtf &\htmlrtf0 \'e9)"),
              Strings{"a<b&é"});
}

TEST(Rtf, GivesPicturesAndObjectsAsChildren) {
    const std::string package = "\2\0a.txt\0C:\\a.txt\0\0\0\3\0"s + sized("tmp\0"s) + sized("inside");
    const std::string object =
        "\1\5\0\0\2\0\0\0"s + sized("Package\0"s) + sized("") + sized("") + sized(package);
    const Recorder rtf =
        parse_rtf(R"(a{\*\shppict{\pict{\*\blipuid 00}\pngblip 4 142}}{\nonshppict{\pict 43}}{\pict\bin2 }{})"
                  R"({\object{\*\objdata )" +
                  to_hex(object) + R"(}{\result{\pict 44}}}{\object{\*\objdata 0105}}b)");
    EXPECT_EQ(rtf.listing(),
              (Strings{"picture-1.png=AB", "picture-2=}{", "a.txt=inside", "object-4:corrupt"}));
    EXPECT_EQ(rtf.of(Field::body), Strings{"ab"});
}

TEST(Rtf, KeepsTheTextOfADamagedDocument) {
    const Recorder cut = parse(R"({\rtf1 kept{\pict 41)");
    EXPECT_EQ(cut.outcome.status, Status::partial);
    EXPECT_EQ(cut.of(Field::body), Strings{"kept"});
    EXPECT_EQ(cut.listing(), Strings{"picture-1:partial"});
    EXPECT_EQ(body_of("one} two"), Strings{"one two"});
    EXPECT_EQ(parse_rtf(repeated("{", 200'000)).outcome.status, Status::limit);
}

TEST(Rtf, IsABodyOfMailUnlessItHasAName) {
    const Recorder mail = parse(
        "From: a@x.org\nSubject: s\nContent-Type: multipart/mixed; boundary=b\n\n"
        "--b\nContent-Type: text/rtf; name=a.rtf\n\n{\\rtf1}\n"
        "--b\nContent-Type: application/rtf\n\n{\\rtf1{\\info{\\title t}}words{\\pict 41}}\n--b--\n");
    EXPECT_EQ(mail.of(Field::body), (Strings{"t", "words"}));
    EXPECT_EQ(mail.listing(), (Strings{"a.rtf={\\rtf1}", "picture-1=A"}));
}

}  // namespace
}  // namespace windrow
