#include "analysis/records/record_marks.h"
#include "extract/identify/file_types.h"
#include "extract/identify/text_types.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace extract;

Strings shown_text(const Recorder& item) {
    Strings values = item.of(Field::body);
    for (std::string& value : values) value = without_marks(value);
    return values;
}

TEST(Json, IsToldFromTextInBrackets) {
    for (const char* json : {"{}", " [1, -2.5e3, true, {\"a\": [null]}]", "{\n\"a\": \"cut sho"})
        EXPECT_EQ(parse(json).type, types::json) << json;
    EXPECT_EQ(parse("{\"a\":1}\n{\"a\":2}\n").type, types::json_lines);
    for (const char* text : {"[1] A note", "[2019-03-05 10:00] up", "[section]\na=1", "{ int a; }",
                             "[\"a\" b]", "[  1.50] boot"})
        EXPECT_EQ(parse(text).type, types::text) << text;
}

TEST(Json, DecodesEscapesAndKeepsLines) {
    EXPECT_EQ(shown_text(parse(
                  "{\"a\": \"esc\\u0040x.org\",\n \"b\": \"line\\nnext \\\"\\\\n\\ud83d\\ude00\\ud83d\"}")),
              Strings{"{\"a\": \"esc@x.org\",\n \"b\": \"line next \"\\n😀\uFFFD\"}"});
    EXPECT_TRUE(shown_text(parse("[\"" + repeated("\\u00e9", 100'000) + "\"]")) ==
                Strings{"[\"" + repeated("é", 100'000) + "\"]"});
}

TEST(Json, LosesNothingWhenBroken) {
    const std::string broken = "{\"a\": \"\\q\\u12 open\nC:\\new \"\\";
    EXPECT_EQ(shown_text(parse(broken, types::json)), Strings{broken});
}

TEST(JsonLines, NeedAParserOnlyForEscapes) {
    EXPECT_TRUE(is_own_text(types::json_lines, "[\"a\"]", {}));
    EXPECT_FALSE(is_own_text(types::json_lines, "[\"\\n\"]", {}));
}

TEST(Csv, GetsItsTypeOnlyFromEvenRows) {
    const std::string csv = "name,note\nAnn,\"one, two\nthree\"\nBob,\nCy,x\n";
    EXPECT_EQ(parse(csv).type, types::csv);
    EXPECT_EQ(shown_text(parse(csv)), Strings{csv});
    EXPECT_EQ(parse("Users, all of them\n\n" + csv).type, types::csv);
    for (const char* saved : {"a,b\r1,\"x\ny\"\r2,z\r", "a, b\n1, \"x\ny\"\n2, z\n"})
        EXPECT_EQ(parse(saved).type, types::csv) << saved;
    EXPECT_EQ(parse(repeated("a\tb\tc\r\n", 3)).type, types::tsv);
    for (const char* line : {"Yes, it is\n", "a = 1;\n", "a,b\nc\n", "\tcode\n"})
        EXPECT_EQ(parse(repeated(line, 9)).type, types::text) << line;
}

TEST(Sql, IsToldFromProse) {
    for (const char* sql :
         {"/* a */\n-- b\nSET a=1;\ninsert into t values (1);", "Banner\nINSERT INTO t VALUES (1);"})
        EXPECT_EQ(parse(sql).type, sql_type) << sql;
    for (const char* text : {"Use this to insert values.", "# Title\nCreate table layouts", "-- a signature"})
        EXPECT_EQ(parse(text).type, types::text) << text;
}

TEST(Vcard, UnfoldsAndDecodes) {
    const Recorder card = parse(
        "begin:vcard\r\nVERSION:3.0\r\nFN:Ann Lee\r\nN:Lee;Ann;;;\r\nitem1.EMAIL;TYPE=\"a:b\":ann@exa\r\n "
        "mple.org\r\n"
        "NOTE:one\\ntwo\\, three\r\nUID:1@x\r\nPHOTO:data:image/png;base64,aGk=\r\nstray "
        "words\r\nEND:VCARD\r\n");
    EXPECT_EQ(kind_of_type(card.type), Kind::contact);
    EXPECT_EQ(card.of(Field::title), Strings{"Ann Lee"});
    EXPECT_EQ(card.of(Field::body), Strings{"Lee Ann\nann@example.org\none\ntwo, three\nstray words\n"});
    EXPECT_EQ(card.listing(), Strings{"photo-1=hi"});
    EXPECT_TRUE(card.outcome.ok());
}

TEST(Vcard, ReadsVersionTwo) {
    const Recorder card = parse(
        "BEGIN:VCARD\nVERSION:2.1\nNOTE;QUOTED-PRINTABLE;CHARSET=koi8-r:=F0=\n=C9=D2\nTITLE:head\n cook\n"
        "LOGO;BASE64:\naGkh\naGk=\n\nAGENT:\nBEGIN:VCARD\nN:Bob\nEND:VCARD\nEND:VCARD\n");
    EXPECT_EQ(card.of(Field::body), Strings{"Пир\nhead cook\nBob\n"});
    EXPECT_EQ(card.listing(), Strings{"logo-1=hi!hi"});
}

TEST(Vcard, ManyAreAContainer) {
    const std::string card = "BEGIN:VCARD\nFN:Ann\nEND:VCARD\n";
    const Recorder list = parse(card + card + "BEGIN:VCARD\nFN:Bo");
    EXPECT_EQ(kind_of_type(list.type), Kind::container);
    EXPECT_EQ(list.listing(),
              (Strings{"contact-1.vcf=" + card, "contact-2.vcf=" + card, "contact-3.vcf:partial"}));
    EXPECT_EQ(parse(list.children[2].bytes).outcome.status, Status::partial);
}

TEST(Calendar, GivesEachEventWithItsTimeInUtc) {
    const Recorder calendar = parse(
        "BEGIN:VCALENDAR\nVERSION:2.0\nX-WR-CALNAME:Work\nBEGIN:VTIMEZONE\nTZID:East\n"
        "BEGIN:STANDARD\nDTSTART:16010101T020000\nTZOFFSETTO:-0500\nRRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH="
        "11\nEND:STANDARD\n"
        "BEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETTO:-0400\nRRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH="
        "3\nEND:DAYLIGHT\n"
        "END:VTIMEZONE\nBEGIN:VEVENT\nDTSTART;TZID=East:20190309T100000\nSUMMARY:Plan\n"
        "ORGANIZER;CN=\"Lee, Ann\":MAILTO:a@x.org\nATTENDEE:mailto:b@x.org\n"
        "ATTENDEE;CN=Cy:invalid:nomail\n"
        "ATTACH;ENCODING=BASE64;X-FILENAME=a.txt:aGk=\nEND:VEVENT\n"
        "BEGIN:VEVENT\nDTSTART;TZID=East:20190310T100000\nEND:VEVENT\nEND:VCALENDAR\n");
    EXPECT_EQ(calendar.of(Field::body), Strings{"Work\n"});
    ASSERT_EQ(calendar.children.size(), 2);
    const Recorder event = parse(calendar.children[0].bytes);
    EXPECT_EQ(kind_of_type(event.type), Kind::event);
    EXPECT_EQ(event.of(Field::title), Strings{"Plan"});
    EXPECT_EQ(event.of(Field::from), Strings{"Lee, Ann <a@x.org>"});
    EXPECT_EQ(event.of(Field::to), (Strings{"b@x.org", "Cy"}));
    EXPECT_EQ(event.listing(), Strings{"a.txt=hi"});
    EXPECT_EQ(event.of(Field::date), Strings{"2019-03-09T15:00:00Z"});
    EXPECT_EQ(parse(calendar.children[1].bytes).of(Field::date), Strings{"2019-03-10T14:00:00Z"});
}

TEST(Vcard, VersionTwoKeepsItsBackslashes) {
    const auto body_of = [](const std::string& line) {
        return parse("BEGIN:VCARD\nVERSION:2.1\n" + line + "\nEND:VCARD\n").of(Field::body);
    };
    EXPECT_EQ(body_of(R"(NOTE;QUOTED-PRINTABLE:\\host\new\Notes)"), Strings{"\\\\host\\new\\Notes\n"});
    EXPECT_EQ(body_of(R"(ORG:a\;b;c)"), Strings{"a;b c\n"});
    EXPECT_EQ(body_of(R"(NOTE:one\ntwo)"), Strings{"one\\ntwo\none\ntwo\n"});
}

std::string event_with(const std::string& lines) {
    return "BEGIN:VEVENT\n" + lines + "\nEND:VEVENT\n";
}

Recorder parse_event(const std::string& lines) {
    return parse("BEGIN:VCALENDAR\nVERSION:2.0\n" + event_with(lines) + "END:VCALENDAR\n");
}

TEST(Calendar, ReadsHtmlInADescription) {
    EXPECT_EQ(parse_event(R"(DESCRIPTION:<p>the <B>mer</B>ger of AT&amp\;T</p>ask <b@x.org>\nsee )"
                          R"(<a href="https://x.org/a">this</a><br/>?a&copy=1)")
                  .of(Field::body),
              Strings{"the merger of AT&T\nask <b@x.org>\nsee this\n?a&copy=1\nhttps://x.org/a\n"});
    for (const std::string text :
         {"Ann <ann@example.org>", "a<b and c>d", "<a x=\"y> z", "<script> <!-- x <i"}) {
        EXPECT_EQ(parse_event("DESCRIPTION:" + text).of(Field::body), Strings{text + "\n"});
        EXPECT_EQ(parse_event("DESCRIPTION:<u>" + text).of(Field::body), Strings{text + "\n"});
    }
}

TEST(Calendar, AnAlarmSuppliesNoFields) {
    const Recorder event = parse_event(
        "BEGIN:VALARM\nSUMMARY:Ring\nATTENDEE:mailto:a@x.org\nEND:VALARM\nSUMMARY:Plan\nATTENDEE:b@x.org");
    EXPECT_EQ(event.of(Field::title), Strings{"Plan"});
    EXPECT_EQ(event.of(Field::to), Strings{"b@x.org"});
    EXPECT_EQ(event.of(Field::body), Strings{"Ring\na@x.org\n"});
}

TEST(Calendar, KnowsZonesByName) {
    const auto date_in = [](const std::string& zone) {
        return parse_event("DTSTART;TZID=" + zone + ":20200715T220000").of(Field::date);
    };
    for (const char* zone :
         {"America/New_York", "/example.org/1/America/New_York", "\"Eastern Standard Time\""})
        EXPECT_EQ(date_in(zone), Strings{"2020-07-16T02:00:00Z"}) << zone;
    for (const char* zone : {"Nowhere", "America", "/", ""})
        EXPECT_EQ(date_in(zone), Strings{"2020-07-15T22:00:00Z"}) << zone;
}

TEST(Calendar, IsPartialIfItsZoneIsUnknown) {
    EXPECT_EQ(parse_event("DTSTART;TZID=Nowhere:20200715T220000").outcome.status, Status::partial);
    for (const char* start :
         {";TZID=Europe/Oslo:20200715T220000", ";TZID=Nowhere:20200715", ":20200715T220000"})
        EXPECT_EQ(parse_event(std::string("DTSTART") + start).outcome.status, Status::ok) << start;
}

TEST(CardList, IsPartialIfCutBetweenEntries) {
    const std::string events = "BEGIN:VCALENDAR\n" + repeated(event_with("SUMMARY:a"), 2);
    const std::string cards = repeated("BEGIN:VCARD\nFN:Ann\nEND:VCARD\n", 2);
    for (const std::string& cut : {events, events + "BEGIN:VEV", cards + "BEGIN:VC"}) {
        EXPECT_EQ(parse(cut).outcome.status, Status::partial) << cut;
        EXPECT_EQ(parse(cut).children.size(), 2);
    }
    for (const std::string& whole : {events + "END:VCALENDAR\x1A", events + "END:VCALENDAR\n-- \nAnn", cards})
        EXPECT_TRUE(parse(whole).outcome.ok()) << whole;
}

}  // namespace
}  // namespace windrow
