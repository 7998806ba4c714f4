#include <gumbo.h>
#include <unicode/ucnv.h>

#include <sstream>

#include "base/utf8.h"
#include "extract/identify/file_types.h"
#include "formats/builtin/text/html_tokenizer.h"
#include "formats/builtin/text/plain_text.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace extract;
using namespace formats;

using namespace std::string_literals;

const std::string russian = "Съешь же ещё этих мягких французских булок, да выпей чаю. Это простой текст.\n";
const std::string japanese = "これは日本語の文章です。会議の資料を明日までに送ってください。\n";
const std::string chinese = "这是一个中文的句子，我们明天在北京开会讨论这个合同的问题。\n";

std::string encode(std::string_view text, const char* charset) {
    std::string bytes(4 * text.size() + 16, '\0');
    UErrorCode error = U_ZERO_ERROR;
    bytes.resize(ucnv_convert(charset, "UTF-8", bytes.data(), static_cast<int>(bytes.size()), text.data(),
                              static_cast<int>(text.size()), &error));
    return bytes;
}

template <class Reader>
void feed_in_pieces(Reader&& reader, std::string_view bytes, size_t longest, std::mt19937& random) {
    while (!bytes.empty()) {
        const std::string_view piece = bytes.substr(0, 1 + random() % longest);
        reader.feed(piece);
        bytes.remove_prefix(piece.size());
    }
    reader.finish();
}

TEST(Charset, ReadsLabelsAsWritersMeanThem) {
    EXPECT_EQ(to_utf8("\x93quoted\x94", "iso-8859-1"), "“quoted”");
    EXPECT_EQ(to_utf8("caf\xE9", "US-ASCII"), "café");
    EXPECT_EQ(to_utf8(encode("朱镕基𠀀", "GB18030"), "gb2312"), "朱镕基𠀀");
    EXPECT_EQ(to_utf8(encode("똠방각하", "windows-949"), "euc-kr"), "똠방각하");
    EXPECT_EQ(to_utf8(encode("똠방각하", "windows-949"), "ks_c_5601-1987"), "똠방각하");
    EXPECT_EQ(to_utf8(encode("Hello there", "IBM037"), "cp037"), "Hello there");
}

TEST(Charset, BelievesValidUtf8OverALabel) {
    for (const char* label : {"iso-8859-1", "koi8-r", "utf-16", "iso-2022-jp", "no-such-charset"})
        EXPECT_EQ(to_utf8("a naïve café", label), "a naïve café") << label;
}

TEST(Charset, DecodesWhatOnlyLooksLikeUtf8) {
    EXPECT_EQ(to_utf8("caf+AOk-", "utf-7"), "café");
    EXPECT_EQ(to_utf8(encode(japanese, "ISO-2022-JP"), "iso-2022-jp"), japanese);
    EXPECT_EQ(to_utf8(encode("Привет", "UTF-16LE"), "utf-16le"), "Привет");
}

TEST(Charset, GuessesWithoutALabel) {
    for (const char* charset : {"windows-1251", "KOI8-R"})
        EXPECT_EQ(to_utf8(encode(russian, charset)), russian);
    for (const char* charset : {"Shift_JIS", "EUC-JP", "ISO-2022-JP"})
        EXPECT_EQ(to_utf8(encode(japanese, charset)), japanese) << charset;
    EXPECT_EQ(to_utf8(encode(chinese, "GBK"), "utf-8"), chinese);
    const std::string german = "mögen\n\nmögen\n\näöüß\n";
    EXPECT_EQ(to_utf8(encode(german, "windows-1252")), german);
}

TEST(Charset, ReadsWideTextWithOrWithoutAMark) {
    for (const char* charset : {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
        for (const std::string& text : {"plain words 😀\n"s, russian, chinese, japanese}) {
            EXPECT_EQ(parse(encode(text, charset)).of(Field::body), Strings{text}) << charset;
            EXPECT_EQ(parse(encode("\uFEFF" + text, charset)).of(Field::body), Strings{text}) << charset;
        }
    }
}

TEST(Charset, NoPartOfAFileDecidesForTheRest) {
    const std::string ascii = repeated("only ASCII here\n", 150'000);
    EXPECT_TRUE(to_utf8(ascii + encode(russian, "windows-1251")) == ascii + russian);
    EXPECT_TRUE(to_utf8("caf\xE9\n" + ascii + russian) == "café\n" + ascii + russian);
    EXPECT_EQ(to_utf8(russian + "\x92" + russian), russian + "’" + russian);
    EXPECT_EQ(to_utf8(encode(russian + russian, "windows-1251") + "Grüße\n"), russian + russian + "Grüße\n");
}

TEST(Charset, ReadsEachOfSeveralJoinedFiles) {
    std::mt19937 random(1);
    const Strings lines = {"ann@example.org:Grüße\n", "only words here\r\n", russian, japanese, chinese};
    for (int round = 0; round < 200; ++round) {
        std::string bytes;
        std::string text;
        for (int part = 0; part < 4; ++part) {
            const char* charset = std::array{"UTF-8", "UTF-16LE", "UTF-16BE"}.at(random() % 3);
            const size_t count = 1 + random() % (round < 20 ? 3000 : 20);
            const std::string content = repeated(lines[random() % lines.size()], count) + lines[0];
            bytes += encode(charset == "UTF-8"s && random() % 2 == 0 ? content : "\uFEFF" + content, charset);
            text += content;
        }
        std::string found = to_utf8(bytes);
        for (size_t at = 0; (at = found.find(utf8_mark, at)) != std::string::npos;) found.erase(at, 3);
        EXPECT_TRUE(found == text) << round;
    }
}

TEST(Charset, TakesNoScriptInUtf16ForAnotherPart) {
    std::mt19937 random(1);
    // Kana, Devanagari, Gurmukhi, Han, Hangul and box drawing.
    for (const auto& [first, count] : {std::pair(0x3041, 86),
                                       {0x905, 53},
                                       {0xA15, 20},
                                       {0x4E00, 20'000},
                                       {0xAC00, 11'000},
                                       {0x2550, 28}}) {
        std::string text;
        for (int at = 0; at < 100'000; ++at)
            append_character(text, random() % 20 == 0 ? '\n' : first + static_cast<int>(random() % count));
        for (const char* charset : {"UTF-16LE", "UTF-16BE"})
            EXPECT_TRUE(to_utf8(encode("\uFEFF" + text, charset)) == text) << first << charset;
    }
}

TEST(PlainText, DoesNotDependOnHowItsInputIsCut) {
    std::mt19937 random(1);
    const std::string lines = repeated("a line\r\n" + japanese, 3000);
    const std::string one_line = repeated("日本語の文章です。", 9000);
    for (const char* charset : {"UTF-8", "Shift_JIS", "UTF-16", "ISO-2022-JP", "GB18030"}) {
        for (const std::string& text : {lines, one_line}) {
            for (const size_t longest : {40, 200'000}) {
                Recorder sink;
                feed_in_pieces(PlainTextReader(sink, charset), encode(text, charset), longest, random);
                EXPECT_TRUE(sink.of(Field::body) == Strings{text}) << charset;
            }
        }
    }
    const std::string noise = random_bytes(200'000);
    Recorder sink;
    feed_in_pieces(PlainTextReader(sink, {}), noise, 5000, random);
    EXPECT_TRUE(sink.values == parse(noise, types::text).values);
}

TEST(PlainText, KeepsLines) {
    EXPECT_EQ(parse("a\rb\r\n\nc\r").of(Field::body), Strings{"a\nb\r\n\nc\n"});
    EXPECT_TRUE(parse(repeated("word\r", 40'000)).of(Field::body) == Strings{repeated("word\n", 40'000)});
    EXPECT_TRUE(parse("").values.empty());
}

TEST(PlainText, IsItsOwnTextOnlyIfParsingChangesNothing) {
    for (const std::string& bytes :
         {"a\r\nb"s, "a\rb"s, "café"s, "caf\xE9"s, "\uFEFFa"s, "a\0b\0c\0"s, encode(japanese, "ISO-2022-JP")})
        EXPECT_EQ(is_own_text(types::text, bytes, {}), parse(bytes).of(Field::body) == Strings{bytes})
            << bytes;
    EXPECT_FALSE(is_own_text(types::text, "caf+AOk-", "utf-7"));
    EXPECT_FALSE(is_own_text(types::html, "<p>", {}));
}

void expect_type(std::string_view type, const Strings& samples) {
    for (const std::string& bytes : samples) EXPECT_EQ(parse(bytes).type, type) << bytes.substr(0, 200);
}

TEST(Identify, TextThatResemblesSomethingElseIsText) {
    expect_type(
        types::text,
        {"", "BZh91AY&SY starts a bzip2 file", "PK was here", "MZ is a country code", "GIF89a is old",
         "From here on we agree.\nNote: all is well\n", "Subject: lunch\nDate: today\n\nSoup.",
         "From: Ann\nTo: Bob\nSubject: memo\n\nText", ":Author: Ann <ann@example.org>\n:Date: 2020\n\nText",
         "from: ann@example.org\nto: bob@example.org\nsubject: alert\n",
         "commit 1a2b\nAuthor: Ann <ann@example.org>\nDate: Tue Mar 5 10:00:00 2019\n\ndiff --git a b\n",
         "Package: x\nStatus: ok\nFrom: a@example.org\nVersion: 1\nDepends: y\n",
         "<script>let source = 1</script>", "<ann@example.org> wrote", "12\nmonkeys\n",
         "a log with a stray \0 and \1 in it\n"s, "before a crash\n" + std::string(900, '\0') + "after\n"});
}

TEST(Identify, FindsMailInAnyDress) {
    const std::string rest = "To: bob@example.org\nSubject: hi\n\nbody\n";
    expect_type(types::mail,
                {rest, "Status: RO\n" + rest, "\uFEFF" + rest, "\n" + rest,
                 "Date: x\nstray line\nFrom: a\n" + rest, "To: bob@example.org\rSubject: hi\r\rbody\r",
                 "From ann@example.org Tue Mar  5 10:00:00 2019\n" + rest,
                 repeated("X-Filter: " + std::string(70, 'x') + "\n", 300) + rest});
    EXPECT_EQ(identify(Content("no headers at all"), types::mail), types::mail);
    EXPECT_EQ(identify(Content("%PDF-1.4\n"), types::mail), "application/pdf");
}

TEST(Identify, NamesMarkupAndWhatHasNoFormat) {
    expect_type(types::html, {"<!DOCTYPE html>x", "\n<!-- a > b --><HTML>x", "<div>x",
                              encode("\uFEFF<html>x", "UTF-16LE")});
    expect_type(types::xhtml, {"<?xml version='1.0'?>\n<html xmlns='x'>"});
    expect_type(types::xml, {"<?xml version='1.0'?><table><p>x</p></table>", "<feed xmlns='x'>",
                             "<?xml version='1.0'?><!DOCTYPE a [<!ENTITY b 'c'>]><a/>"});
    expect_type("application/pdf", {"%PDF-1.7\n", "\r\n%PDF-1.4\n"});
    expect_type("application/rtf", {"{\\rtf1 text}"});
    expect_type("audio/x-wav",
                {"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x44\xAC\0\0\x88\x58\1\0\2\0\x10\0data\0\0\0\0"s});
    expect_type(types::unknown, {std::string(2000, '\0'), random_bytes(3000)});
    EXPECT_EQ(find_format("audio/midi"), nullptr);
}

TEST(Identify, KnowsKinds) {
    EXPECT_EQ(kind_of_type(types::mbox), Kind::container);
    EXPECT_EQ(kind_of_type(types::mail), Kind::message);
    EXPECT_EQ(kind_of_type("application/vnd.oasis.opendocument.text"), Kind::document);
    EXPECT_EQ(kind_of_type("image/heic"), Kind::image);
    EXPECT_EQ(kind_of_type(types::unknown), Kind::other);
    EXPECT_TRUE(is_sliceable(types::mbox));
    EXPECT_FALSE(is_sliceable(types::tar));
}

Strings html_body(std::string_view html) {
    return parse(html, types::html).of(Field::body);
}

TEST(Html, JoinsAndSeparatesWordsAsABrowserDoes) {
    EXPECT_EQ(html_body("<p>wind<b>fall</b>\n  pro<!-- x -->fit<td>a<td>b<br>c</html>after"),
              Strings{"windfall profit\na\nb\nc\nafter"});
    EXPECT_EQ(html_body("a<script>if (a<b) '</p>'</script><style>p{}</STYLE >b <![if x]>c<![endif]>"),
              Strings{"ab c"});
    EXPECT_EQ(html_body("<script src='x'/>a < b <![CDATA[<c>]]><pre>d\ne</pre>"), Strings{"a < b <c>\nd\ne"});
}

TEST(Html, KeepsLinksAndAltTextOutOfPhrases) {
    EXPECT_EQ(
        html_body("write <a href='mailto:ann%40example.org'>to Ann</a> now<img alt='a cat'><a href=/home></a>"
                  "<a href='https://example.org/?a=1&copy=2&amp;b'></a>"),
        (Strings{"write to Ann now", "ann@example.org", "a cat", "https://example.org/?a=1&copy=2&b"}));
}

TEST(Html, ReadsTitleAuthorAndCharset) {
    const Recorder page =
        parse("<title>\xF0\xC9\xD2 &amp;\n co</title><meta charset=koi8-r><meta name=Author content='Ann'>x");
    EXPECT_EQ(page.of(Field::title), Strings{"Пир & co"});
    EXPECT_EQ(page.of(Field::author), Strings{"Ann"});
    EXPECT_EQ(page.of(Field::body), Strings{"x"});
    EXPECT_EQ(html_body("<meta http-equiv=content-type content='text/html; charset=utf-16'>ab"),
              Strings{"ab"});
    EXPECT_EQ(html_body("<title>never closed<body>text"), Strings{"text"});
}

void append_gumbo_text(const GumboNode& node, std::string& text) {
    if (node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE) text += node.v.text.text;
    if (node.type != GUMBO_NODE_ELEMENT) return;
    const GumboElement& element = node.v.element;
    if (element.tag == GUMBO_TAG_SCRIPT || element.tag == GUMBO_TAG_STYLE) return;
    const bool is_block =
        element.tag == GUMBO_TAG_DIV || element.tag == GUMBO_TAG_BR || element.tag == GUMBO_TAG_TEXTAREA;
    if (is_block) text += ' ';
    for (unsigned number = 0; number < element.children.length; ++number)
        append_gumbo_text(*static_cast<const GumboNode*>(element.children.data[number]), text);
    if (is_block) text += ' ';
}

Strings words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

Strings gumbo_words(const std::string& html) {
    GumboOutput* output = gumbo_parse(html.c_str());
    std::string text;
    append_gumbo_text(*output->root, text);
    gumbo_destroy_output(&kGumboDefaultOptions, output);
    return words_of(text);
}

std::string random_html(std::mt19937& random, size_t count) {
    static const Strings pieces = {"word",
                                   "é",
                                   " ",
                                   "\n",
                                   "<b>",
                                   "</b>",
                                   "<div>x</div>",
                                   "<br/>",
                                   "<span a='>' b=c d = \"'\">",
                                   "<I\n=x/y>",
                                   "&amp;",
                                   "&amp",
                                   "&notit;",
                                   "&NotEqualTilde;",
                                   "&#233;",
                                   "&#x1F600",
                                   "&#150;",
                                   "&#0;",
                                   "&#xD800;",
                                   "&#;",
                                   "&",
                                   "&no;",
                                   "< ",
                                   "<3",
                                   ">",
                                   "<!-->",
                                   "<!--->",
                                   "<!-- <p> -- --!>",
                                   "<!x>",
                                   "<?x?>",
                                   "</>",
                                   "</ x>",
                                   "-->",
                                   "\"",
                                   "<script>a</b></scripts></script>",
                                   "<style>b</style >",
                                   "<textarea><b>&lt;</textarea>"};
    std::string html = "<body>start ";
    while (count-- > 0) html += pieces[random() % pieces.size()];
    return html;
}

TEST(Html, FindsTheWordsThatGumboFinds) {
    std::mt19937 random(2);
    for (int round = 0; round < 1000; ++round) {
        const std::string html = random_html(random, 30);
        ASSERT_EQ(words_of(html_body(html).at(0)), gumbo_words(html)) << html;
    }
}

TEST(Html, KnowsEveryEntityAsGumboDoes) {
    std::string html;
    for (const std::string& entry : words_of(
#include "formats/builtin/text/html_entities.inc"
             )) {
        const std::string name = entry.substr(0, entry.find_first_of(";!"));
        html.append("[&").append(name).append(";][&").append(name).append("] ");
    }
    EXPECT_EQ(words_of(html_body(html).at(0)), gumbo_words(html));
}

TEST(Html, TokenizerDoesNotDependOnHowItsInputIsCut) {
    struct Transcript : HtmlTokenizer::Handler {
        std::string all;
        void text(std::string_view text) override { all += text; }
        bool wants_attributes(std::string_view /*tag_name*/) override { return true; }
        void tag(const HtmlTag& tag) override {
            all += "{" + tag.name + tag.attribute("a") + tag.attribute("d") + "}";
        }
    };
    std::mt19937 random(3);
    const std::string html = random_html(random, 5000) + "<![CDATA[a]]]>&amp";
    Transcript whole;
    feed_in_pieces(HtmlTokenizer(whole), html, SIZE_MAX, random);
    for (const size_t longest : {1, 7, 100}) {
        Transcript cut;
        feed_in_pieces(HtmlTokenizer(cut), html, longest, random);
        EXPECT_TRUE(cut.all == whole.all) << longest;
    }
}

}  // namespace
}  // namespace windrow
