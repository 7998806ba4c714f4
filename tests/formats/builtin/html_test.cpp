#include "extract/identify/file_types.h"
#include "formats/builtin/text/html_data_urls.h"
#include "scopes.h"

namespace windrow {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Recorder page_of(std::string_view html) {
    return parse(html, types::html);
}

Strings text_of(std::string_view html) {
    return page_of(html).of(Field::body);
}

const std::string urls =
    "<img src=\"data:text/plain;base64,b25l\n  IGZpbGU=\"><a href='DATA:,two%20&amp; a half'></a>"
    "<p style=\"background:url(&quot;data:image/svg+xml;utf8,three&quot;)\">"
    "<style>p{background:url( data:text/plain;charset=koi8-r;base64,Zm91cg== )}</style>"
    "<img srcset='data:image/x;base64,Zml2ZSEh 1x, data:image/x;base64,c2l4 2x'><embed src=data:,seven>"
    "<script>f(\"data:application\\/x;name=a.txt;base64,Pz8\\/\")</script><img src='data:,seven'>";

TEST(Html, GivesTheFileInEachDataUrlOnce) {
    const Recorder page = page_of(urls);
    EXPECT_THAT(page.listing(), ElementsAre("embedded-1=one file", "embedded-2=two & a half",
                                            "embedded-3=three", "embedded-4=four", "embedded-5=five!!",
                                            "embedded-6=six", "embedded-7=seven", "a.txt=???"));
    EXPECT_EQ(page.children.at(3).charset, "koi8-r");
    EXPECT_THAT(page_of("<img src='data:text/plain;base64,b25l").listing(),
                ElementsAre("embedded-1:partial"));
}

TEST(Html, TakesNoProseScriptOrFontForAFile) {
    EXPECT_THAT(page_of("<p>Our data: text/speech, metadata:,x \"data: one, two\"</p>"
                        "<script>f({data:a/b,c:'data:image/png;base64,'+x})</script>"
                        "<style>@font-face{src:url(data:font/woff;base64,d09GRgABAAAA)}</style>")
                    .listing(),
                IsEmpty());
}

TEST(Html, FindsDataUrlsHoweverItsInputIsCut) {
    const std::string html = urls + "<img src=&quot;data:," + repeated("long", 300) + "&quot;>";
    for (const size_t size : {1, 2, 7, 33, 600}) {
        FoundFiles files;
        DataUrlFinder finder(files);
        for (size_t at = 0; at < html.size(); at += size)
            finder.feed(std::string_view(html).substr(at, size));
        finder.finish();
        Recorder found;
        files.give(found);
        EXPECT_EQ(found.listing(), page_of(html).listing()) << size;
    }
}

std::string in_frame(std::string_view html) {
    std::string frame = "<iframe srcdoc=\"";
    for (const char& c : html) frame += c == '&' ? "&amp;" : c == '"' ? "&quot;" : std::string_view(&c, 1);
    return frame + "\"></iframe>";
}

TEST(Html, ReadsInlineFramesAndMakesAChildOfADeepOne) {
    EXPECT_THAT(text_of("a" + in_frame("<p>b &amp; c" + in_frame("d")) + "e"),
                ElementsAre("a\ne", "b & c d"));
    EXPECT_THAT(text_of(in_frame(repeated("<i></i>", 20'000) + "end")), ElementsAre("end"));
    std::string html = "<p>core";
    for (int level = 0; level < 5; ++level) html = in_frame(html);
    EXPECT_THAT(page_of(html).listing(), ElementsAre("embedded-1=<p>core"));
}

TEST(Html, SetsFuriganaApart) {
    EXPECT_THAT(text_of("<ruby>横<rt>よこ</rt></ruby><ruby>\n 浜\n <rt>はま</ruby>の"
                        "<ruby><rb>工<rb>場<rp>(<rt>こう<rt>じょう<rp>)</ruby>で"),
                ElementsAre("横浜の工場で", "よこはま こうじょう"));
    EXPECT_THAT(text_of("<p><ruby>北<rt>běi</rt>京<rt>jīng<p><ruby><b>New</b> <b>York</b><rt>NY</ruby> city"),
                ElementsAre("北京\nNew York city", "běi jīng NY"));
}

TEST(Html, KeepsCellsInTheirColumns) {
    EXPECT_THAT(
        text_of("<table><tr><th>Item<th>Debit<th>Credit\n<tr><td><p>Rent</p></td><td></td><td>5</td></tr>"
                "<tr><td><td>7<td><tr><td colspan=2>Sum<td>a<br>b</table>after"),
        ElementsAre("Item\tDebit\tCredit\nRent\t\t5\n\t7\nSum\t\ta\n\t\tb\nafter"));
    EXPECT_THAT(
        text_of("<table><tr><td rowspan=2>a<td>b<tr><td>c<tr><td>d<td><table><td>e</table><td>f</table>"),
        ElementsAre("a\tb\n\tc\nd\ne\n\t\tf"));
    const std::string hostile = "<table>" + repeated("<td colspan=1000>", 1000) + repeated("a<br>", 1000);
    EXPECT_LT(text_of(hostile).at(0).size(), 5 * hostile.size());
}

TEST(Html, MarksHiddenAndDeletedText) {
    const Recorder page = page_of(
        "pay <del>ten</del> six<div style='color:red; DISPLAY : none'>a<div>b</div>c</div>d "
        "wi<span hidden>nd</span>fall<p hidden>e<p>f<div><b style=visibility:hidden>g</div>h");
    EXPECT_THAT(page.of(Field::body),
                ElementsAre("pay ⟦deleted: ten⟧ six\n⟦hidden: a⟧\n⟦hidden: b⟧\n⟦hidden: c⟧\nd "
                            "⟦hidden: windfall⟧\n⟦hidden: e⟧\nf\n⟦hidden: g⟧\nh",
                            "pay six", "d wifall", "nd"));
    EXPECT_THAT(text_of("pay <del>ten</del><ins>six</ins> now"),
                ElementsAre("pay ⟦deleted: ten⟧ six now", "pay six now"));
    EXPECT_THAT(page.of(Field::flag), ElementsAre("hidden", "revisions"));
    EXPECT_THAT(text_of("<table><tr><td hidden>a<td>b<tr hidden><td>c<tr><td>d<img hidden>e</table>"),
                ElementsAre("⟦hidden: a⟧\tb\n⟦hidden: c⟧\nd\ne"));
}

TEST(Html, GivesWhatNoBrowserPrintsAsHeaders) {
    const Recorder page = page_of(
        "a<!-- ask <ann@example.org> --><!-- <p>old price</p> --><!----><abbr title='in full'>b</abbr>"
        "<!--[if mso]><p>for Outlook</p><![endif]--><!--[if gte mso 9]><xml><o:Author>Bo</o:Author></xml>"
        "<![endif]--><script "
        "type=application/ld+json>{\"name\":\"Zo\\u00eb\"}</script><script>code()</script>"
        "<meta property=og:title content=Shared><!-- never closed");
    EXPECT_THAT(page.of(Field::body), ElementsAre("ab", "for Outlook"));
    EXPECT_THAT(
        page.of(Field::header),
        ElementsAre("Comment: ask <ann@example.org>", "Comment: old price", "Label: in full", "Comment: Bo",
                    "Data: {\"name\":\"Zoë\"}", "Meta: Shared", "Comment: never closed"));
}

TEST(Html, IsKnownInTheFragmentsThatReportsAreSavedAs) {
    const std::string table = "<table><tr><td>a</td></tr></table>\r\n";
    for (const std::string start :
         {"<style>.a{}</style>", "\uFEFF<style>.a{}</style>", "\uFEFF", "Sales, May\r\n",
          "<script>f()</script>", "<h4>Sales</h4>", "<form>", "<?xml:namespace x?>"})
        EXPECT_EQ(parse(start + table).type, types::html) << start;
    for (const std::string start : {"# Read me\n\n", "page = \"\"\"", "<script>import a from 'a'</script>"})
        EXPECT_EQ(parse(start + table).type, types::text) << start;
}

TEST(Html, OutlivesDamage) {
    std::mt19937 random(5);
    const std::string html =
        urls + in_frame(urls) + "<table><td rowspan=3 hidden><ruby>横<rt>よ<!--[if x]><del>é-->";
    for (int round = 0; round < rounds(300); ++round)
        EXPECT_TRUE(page_of(damaged(html, random)).outcome.ok());
}

}  // namespace
}  // namespace windrow
