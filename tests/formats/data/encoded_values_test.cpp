#include "analysis/records/record_marks.h"
#include "base/bytes.h"
#include "damaged.h"
#include "encoded.h"
#include "extract/identify/file_types.h"
#include "extract/identify/text_types.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;

std::string text_of(const Recorder& item) {
    return analysis::without_marks(item.of(Field::body).at(0));
}

std::string text_of(const std::string& bytes, std::string_view type = {}) {
    return text_of(parse(bytes, type));
}

std::string in_string(const std::string& text) {
    return '"' + replaced(replaced(text, '\\', "\\\\"), '"', "\\\"") + '"';
}

std::string tuple_of(const std::string& values) {
    const std::string head = "INSERT INTO t VALUES ";
    return text_of(head + "(" + values + ");", sql_type).substr(head.size());
}

TEST(Json, InAStringIsDecodedAtAnyDepth) {
    std::string json = R"({"a": "S\u00f8ren\ncalls \ud83d\ude00", "path": "C:\\new"})";
    for (int depth = 0; depth < 4; ++depth) {
        json = R"({"in": )" + in_string(json) + R"(, "own": "D:\\temp"})";
        EXPECT_THAT(text_of(json), HasSubstr("Søren calls 😀")) << json;
        EXPECT_THAT(text_of(json), HasSubstr("\\new")) << json;
        EXPECT_THAT(text_of(json), Not(HasSubstr(" emp"))) << json;
    }
    EXPECT_THAT(text_of(R"({"log": "got [{\n \"a\": \"x\\ny\"}]", "b": "[\"c\\td\"]"})"),
                testing::AllOf(HasSubstr("x y"), HasSubstr("c\td")));
    EXPECT_EQ(text_of(R"({"a": "run \"C:\\new\" d[\"k\"] {\"\\begin"})"),
              R"({"a": "run "C:\new" d["k"] {"\begin"})");
}

TEST(Json, InSqlAndTablesIsDecoded) {
    EXPECT_EQ(tuple_of(R"('{\"a\":\"\\u00f8\\nb\"}','C:\\new')"), R"(('{"a":"ø b"}','C:\new');)");
    EXPECT_THAT(text_of("PRAGMA a;\n"
                        R"(INSERT INTO t VALUES ('{"a":"\u00f8\nb"}','C:\new');)"),
                HasSubstr(R"(('{"a":"ø b"}','C:\new'))"));
    EXPECT_THAT(text_of("COPY t FROM stdin;\n{\"a\": \"\\\\u00f8\\\\nb\"}\tC:\\\\new\n\\.\n"),
                HasSubstr("{\"a\": \"ø b\"}\tC:\\new"));
    EXPECT_EQ(text_of(R"(1,"{""a"":""\u00f8\nb""}",C:\new)", types::csv), R"(1,"{""a"":""ø b""}",C:\new)");
}

TEST(Json, JoinsEscapedBytesButNotLatin1) {
    EXPECT_EQ(text_of(R"(["Zo\u00c3\u00ab\n\u00f0\u009f\u0098\u0080", "Ph\u00e1\u00ba\u00a1m"])"),
              R"(["Zoë 😀", "Phạm"])");
    EXPECT_EQ(text_of(R"(["caf\u00e9\u00a0\u00bb", "Spa\u00df\u00ab", "\u00c3\u00ab \u00e9"])"),
              "[\"café\u00a0»\", \"Spaß«\", \"Ã« é\"]");
}

TEST(Json, IsFoundBehindJavaScript) {
    const std::string json = R"([{"a": "b\nc"}])";
    for (const std::string& script :
         {"window.YTD.a.part0 = " + json, "var a = " + json + ";\nvar b = " + json, "jQuery_1(" + json + ");",
          ")]}'\n" + json, "for (;;);" + json})
        EXPECT_THAT(text_of(script), HasSubstr("b c")) << script;
    for (const std::string& source : {"a = " + json + "\nprint(a)\nprint(a)\n", "a = {b: 1}"s, "f([1, 2])"s})
        EXPECT_EQ(parse(source).type, types::text) << source;
}

TEST(Json, JoinsTheRunsOfAText) {
    const std::string message =
        R"({"id": 1, "text": ["Send the ", {"type": "bold", "text": "sign"}, "ed deed"]})";
    const Recorder chat = parse(message + "\n" + message + "\n");
    const std::string stored = chat.of(Field::body).at(0);
    EXPECT_THAT(stored, HasSubstr("Send the signed deed"));
    EXPECT_EQ(analysis::record_on_line(stored.substr(0, stored.find('\n'))), message);
    EXPECT_FALSE(is_own_text(types::json_lines, message, {}));
    EXPECT_THAT(
        text_of(
            R"({"id": 1, "m": {"runs": [{"text": "a "}, {"text": "b", "bold": true}]}, "to": "a@b.org"})"),
        HasSubstr("a b"));
    EXPECT_THAT(text_of(R"([{"chat": [{"text": "hi"}, {"text": "bye"}]}])"), Not(HasSubstr("hibye")));
}

TEST(Json, GivesFilesInBase64) {
    const std::string digits = base64_of(some_pdf);
    const std::vector<std::pair<std::string, std::string>> cases = {
        {R"({"data": "#", "fileName": "a.pdf"})", "a.pdf"},
        {R"({"attachments": {"a.pdf": {"application/pdf": "#"}}})", "a.pdf"},
        {R"([{"request": {"url": "https://x.org/b/a.pdf?c"}, "response": {"content": {"text": "#"}}}])",
         "a.pdf"},
        {R"({"name": "Ann", "note": "see data:application/pdf;base64,# there"})", "file-1"},
        {R"({"in": "{\"data\": \"#\"}"})", "file-1"}};
    for (const auto& [json, name] : cases) {
        for (const std::string& written :
             {digits, replaced(digits, '/', "\\/"), replaced(replaced(digits, '/', "_"), '+', "-"),
              replaced(digits, '+', "\\u002B"), replaced(base64_of(some_pdf, 76), '\n', "\\r\\n")}) {
            const Recorder file = parse(replaced(json, '#', written));
            EXPECT_TRUE(file.listing() == Strings{name + "=" + some_pdf}) << json << written;
            EXPECT_THAT(text_of(file), Not(HasSubstr("JVBER")));
        }
    }
}

TEST(Json, ReadsShortTextsInBase64) {
    const std::string note = "the heron nests by the millpond";
    EXPECT_THAT(text_of(R"({"a": ")" + base64_of(note) + "\"}"),
                HasSubstr(base64_of(note) + "\" (\"" + note));
    EXPECT_EQ(parse(R"({"name": "a.txt", "content": "aGVyb24gbmVzdA==", "encoding": "base64"})").listing(),
              Strings{"a.txt=heron nest"});
}

TEST(Json, KeepsWhatOnlyLooksLikeBase64) {
    for (const std::string& value :
         {repeated("GATTACA", 900), repeated("MKVLAAGIW", 90), to_hex(random_bytes(900)),
          base64_of(random_bytes(3000)), repeated("LongCamelCase", 9)}) {
        const std::string json = R"({"a": ")" + value + "\"}";
        EXPECT_EQ(text_of(json), json);
        EXPECT_EQ(parse(json).listing(), Strings{});
    }
}

TEST(Dumps, GiveFilesLargerThanARecord) {
    const std::string file = some_pdf + repeated(random_bytes(1000), 3300);
    const std::string object = R"({"id": 1, "data": ")" + base64_of(file) + R"(", "filename": "a.pdf"})";
    for (const auto& [dump, type] :
         {std::pair{"[" + object + "]", types::json}, std::pair{object + "\n", types::json_lines},
          std::pair{"INSERT INTO t VALUES ('a.pdf',0x" + to_hex(file) + ");", sql_type}}) {
        const Recorder item = parse_content(Content(dump), type);
        EXPECT_TRUE(item.listing() == Strings{"a.pdf=" + file}) << type;
        EXPECT_LT(text_of(item).size(), 100);
    }
}

TEST(Sql, DecodesHexadecimal) {
    const std::string digits = to_hex("ann's note\nis long");
    for (const char* form : {"0x#", "X'#'", "x'#'", "'\\\\x#'", "UNHEX('#')", "decode('#', 'hex')"})
        EXPECT_EQ(tuple_of("1," + replaced(form, '#', digits) + ",2"), "(1,'ann''s note is long',2);")
            << form;
    EXPECT_THAT(text_of("COPY t FROM stdin;\n1\t\\\\x" + digits + "\n\\.\n"),
                HasSubstr("1\tann's note is long\n"));
    EXPECT_EQ(text_of("UPDATE t SET a=0x" + to_hex("a@example.org") + ";", sql_type),
              "UPDATE t SET a='a@example.org';");
    EXPECT_EQ(tuple_of("0x416E6E, 0x" + to_hex("Z\0o\0\xEB\0"s)), "(0x416E6E (Ann), 0x5a006f00eb00 (Zoë));");
    for (const std::string& kept : {"0x" + to_hex(random_bytes(16)), "'0x" + digits + "'", "0x01"s, "0xABC"s})
        EXPECT_EQ(tuple_of(kept), "(" + kept + ");");
}

TEST(Dumps, SurviveDamage) {
    const std::string digits = base64_of(some_pdf.substr(0, 200));
    parse_damaged(R"([{"text": ["a ", {"text": "\u00c3\u00ab"}], "b": "{\"c\": \"\\n\\ud83d\"}", "d": ")" +
                      digits + R"(", "e": "data:;base64,aGVyb24gbmVzdA=="}])",
                  1500);
    parse_damaged(R"(INSERT INTO t VALUES (0x416E6E,X'4142',UNHEX('4142'),'\\x4142','{\"a\":\"\\n\"}');)",
                  1500);
}

}  // namespace
}  // namespace windrow
