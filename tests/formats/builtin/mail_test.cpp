#include <gmime/gmime.h>

#include <cstdlib>
#include <random>

#include "extract/identify/file_types.h"
#include "formats/builtin/mail/mailboxes.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace extract;
using namespace formats;

using testing::Contains;
using testing::HasSubstr;

const std::string head = "From: ann@example.org\nSubject: hi\n";
const std::string mixed = head + "Content-Type: multipart/mixed; boundary=b\n\n";
const std::string from_line = "From ann@example.org Tue Mar  5 10:00:00 2019\n";

Recorder parse_mail(std::string_view bytes) {
    return parse(bytes, types::mail);
}

Strings header_values(const std::string& headers, Field field) {
    return parse_mail(headers + "\n\nbody").of(field);
}

std::string with_line_ends(std::string_view text, std::string_view line_end) {
    std::string changed;
    for (const char& c : text) changed += c == '\n' ? line_end : std::string_view(&c, 1);
    return changed;
}

std::string encode_with_gmime(std::string_view bytes, GMimeContentEncoding encoding) {
    GMimeEncoding state;
    g_mime_encoding_init_encode(&state, encoding);
    std::string text(g_mime_encoding_outlen(&state, bytes.size()), '\0');
    text.resize(g_mime_encoding_flush(&state, bytes.data(), bytes.size(), text.data()));
    return text;
}

TEST(Mailboxes, ThatArePlainAreWhatGMimeMakesOfThem) {
    const Strings forms = {"a@b.c", "Ann Lee <a.b+c@d-e.org>", "\"Lee, Ann B.\" <a_b@c>", "<7@x.y.z>"};
    const Strings pieces = {"a", "B", " ",    ".", ",", ", ", "\"", "<", ">",
                            "@", "-", "xn--", "'", "_", "+",  "(",  ""};
    std::mt19937 random(1);
    int plain_lists = 0;
    for (int round = 0; round < 20'000; ++round) {
        std::string text = forms[random() % forms.size()];
        while (random() % 3 == 0) (text += ", ") += forms[random() % forms.size()];
        while (random() % 3 != 0)
            text.replace(random() % (text.size() + 1), random() % 2, pieces[random() % pieces.size()]);
        const std::optional<Strings> plain = parse_plain_mailboxes(text);
        if (!plain) continue;
        ASSERT_EQ(*plain, parse_mailboxes(text)) << text;
        ++plain_lists;
    }
    EXPECT_GT(plain_lists, 8000);
}

TEST(Mail, GivesFieldsInOrderWithAnyLineEnd) {
    const std::string message =
        "Keywords: one\n two\nX-Mailer: m\nReceived: by x id <1@x>\n for <f@x>; today\nReceived: by x id "
        "<2@x>\nReferences: <a@x>\n <b@x>\nSubject: Plan\nMessage-ID: <m@x>\nResent-Message-ID: "
        "<r@x>\n"
        "Date: Tue, 05 Mar 2019 10:00:00 +0100\nBcc: d@x\nCc: Team: \"Lee, Cy\" <c@x>;\nTo: b@x (Bob), e@x\n"
        "From: Ann <a@x>\nIn-Reply-To: <b@x>\nContent-Transfer-Encoding: quoted-printable\n\nso=\nft "
        "caf=C3=A9";
    std::vector<std::pair<Field, std::string>> expected = {{Field::from, "Ann <a@x>"},
                                                           {Field::to, "Bob <b@x>"},
                                                           {Field::to, "e@x"},
                                                           {Field::cc, "Lee, Cy <c@x>"},
                                                           {Field::bcc, "d@x"},
                                                           {Field::date, "2019-03-05T09:00:00Z"},
                                                           {Field::subject, "Plan"},
                                                           {Field::message_id, "<m@x>"},
                                                           {Field::in_reply_to, "<b@x>"},
                                                           {Field::references, "<a@x>"},
                                                           {Field::references, "<b@x>"},
                                                           {Field::body, "soft café"},
                                                           {Field::header, "Keywords: one two"},
                                                           {Field::header, "Received: for <f@x>"},
                                                           {Field::header, "Cc: Team: \"Lee, Cy\" <c@x>;"}};
    for (const char* line_end : {"\n", "\r\n", "\r"})
        EXPECT_EQ(parse(with_line_ends(message, line_end)).values, expected);
    expected.insert(expected.end() - 4, {Field::received, "2019-03-05T10:00:00Z"});
    EXPECT_EQ(parse("\uFEFF\n" + from_line + message).values, expected);
    EXPECT_EQ(parse(">>" + from_line + message).values, expected);
}

TEST(Mail, DecodesHeaders) {
    EXPECT_EQ(header_values("Subject: =?UTF-8?Q?Z=C3?=\n =?UTF-8?Q?=BCrich?= now", Field::subject),
              Strings{"Zürich now"});
    EXPECT_EQ(header_values("Subject: =?iso-2022-jp?B?GyRCMnEbKEI=?= =?iso-2022-jp?B?GyRCNUQbKEI=?=",
                            Field::subject),
              Strings{"会議"});
    EXPECT_EQ(header_values("Subject: =?x?q?why?_so?= =?broken", Field::subject),
              Strings{"why? so =?broken"});
    EXPECT_EQ(
        header_values("Subject: \xF0\xC9\xD2\nContent-Type: text/plain; charset=koi8-r", Field::subject),
        Strings{"Пир"});
    EXPECT_EQ(
        header_values("To: =?x-mac-roman?Q?M=9Fller,_J?= <j@x>, \"=?utf-8?q?=C3=A9?=\" <e@x>", Field::to),
        (Strings{"Müller, J <j@x>", "é <e@x>"}));
    EXPECT_EQ(header_values("To: cy@example.xn--p1ai", Field::to), Strings{"cy@example.xn--p1ai"});
}

TEST(Mail, KeepsHeadersThatCannotBeParsed) {
    EXPECT_EQ(header_values("To: \"Ann Lee\" :;, b@x", Field::to), (Strings{"Ann Lee", "b@x"}));
    EXPECT_THAT(header_values("To: a@x, <<@>> b@@y c@z", Field::to), Contains(HasSubstr("c@z")));
    EXPECT_THAT(header_values("To: " + repeated("g:", 100'000) + "a@x", Field::to),
                Contains(HasSubstr("a@x")));
    EXPECT_EQ(header_values("Date: last spring", Field::header), Strings{"Date: last spring"});
    EXPECT_EQ(header_values("Subject: one\nSubject: two", Field::header), Strings{"Subject: two"});
}

TEST(Mail, ReadsLongAddressLists) {
    EXPECT_EQ(header_values("To: " + repeated("\"Lee, a@y, Ann\" <a@x>,\n ", 2000), Field::to),
              Strings(2000, "Lee, a@y, Ann <a@x>"));
    EXPECT_EQ(header_values("To: All: " + repeated("a@x, ", 2000) + "a@x;", Field::to), Strings(2001, "a@x"));
    const std::string names = repeated("ann,", 100'000);
    EXPECT_TRUE(header_values("To: " + names, Field::to) == Strings{names});
}

TEST(Mail, DatesIgnoreTheLocalTimeZone) {
    ::setenv("TZ", "JST-9", 1);
    for (const char* date :
         {"5 Mar 2019 10:00:00", "Tue Mar  5 10:00:00 2019", "5 Mar 19 05:00 EST", "2019-03-05 10:00:00"})
        EXPECT_EQ(header_values(std::string("Date: ") + date, Field::date), Strings{"2019-03-05T10:00:00Z"})
            << date;
    ::unsetenv("TZ");
}

TEST(Mail, LosesNoTextAroundTheHeaders) {
    const Recorder stray = parse("Date: 5 Mar 2019 10:00 +0000\nstray words\n" + head + "\nbody");
    EXPECT_EQ(stray.of(Field::subject), Strings{"hi"});
    EXPECT_EQ(stray.of(Field::body), (Strings{"stray words\n", "body"}));
    EXPECT_EQ(parse(head + "no blank line\n\nmore").of(Field::body), Strings{"no blank line\n\nmore"});
    EXPECT_EQ(parse_mail("no headers").of(Field::body), Strings{"no headers"});
}

TEST(Mail, ReadsEveryBodyAndTheTextBetween) {
    const Recorder mail =
        parse(mixed +
              "a preamble\n--b\nContent-Type: multipart/alternative; boundary=\"b2\"\n\nThis is a multi-part "
              "message in MIME format.\n"
              "--b2\n\nplain\n--b2 \nContent-Type: text/html; "
              "charset=latin1\n\n<title>t</title><p>caf\xE9\n--b2--\n"
              "--b\nContent-Type: message/delivery-status\n\nStatus: 5.1.1\n--b--\nan epilogue");
    EXPECT_EQ(mail.of(Field::body),
              (Strings{"a preamble", "plain", "t", "café", "Status: 5.1.1", "an epilogue"}));
    EXPECT_TRUE(mail.children.empty() && mail.of(Field::title).empty() && mail.outcome.ok());
}

TEST(Mail, ReadsAMultipartWithAWrongBoundary) {
    EXPECT_EQ(parse(mixed + "just text").of(Field::body), Strings{"just text"});
    EXPECT_EQ(parse(mixed + "--c\nContent-Transfer-Encoding: base64\n\naGk=\n--c--\n").of(Field::body),
              Strings{"hi"});
}

TEST(Mail, GivesAttachmentsWithNamesAndExactBytes) {
    const std::string inner = "Subject:   odd  spacing\r\n\r\ninner\r\n";
    const Recorder mail =
        parse(mixed + "--b\nContent-Type: message/rfc822\n\n" + inner +
              "\n--b\nContent-Type: text/csv; charset=\"KOI8-R\"\nContent-Disposition: attachment;\n"
              " filename*1*=%3BqNA%1B%28B.txt;\n filename*0*=ISO-2022-JP''%1B%24B2q5D\n\na,b"
              "\n--b\nContent-Type: image/png; name==?utf-8?q?=C3=A9?= 1.png\n\nx"
              "\n--b\nContent-Transfer-Encoding: base64\n\nJVBERi0xLjQ=\n--b--\n");
    ASSERT_EQ(mail.listing(),
              (Strings{"part-1.eml=" + inner, "会議資料.txt=a,b", "é 1.png=x", "part-4=%PDF-1.4"}));
    EXPECT_TRUE(mail.children[0].name_is_made_up);
    EXPECT_EQ(mail.children[1].charset, "koi8-r");
    EXPECT_EQ(mail.children[1].declared_type, "text/csv");
}

TEST(Mail, DecodesWhatGMimeEncodes) {
    for (const size_t size : {1, 2, 3, 57, 600'001}) {
        std::string bytes = random_bytes(size);
        std::erase(bytes, '\r');  // Quoted-printable takes CRLF for a line end.
        const std::string part = mixed + "--b\nContent-Type: a/b; name=f\nContent-Transfer-Encoding: ";
        for (const std::string& body :
             {"base64\n\n" + encode_with_gmime(bytes, GMIME_CONTENT_ENCODING_BASE64),
              "quoted-printable\n\n" + encode_with_gmime(bytes, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE),
              "x-uuencode\n\nbegin 644 f\n" + encode_with_gmime(bytes, GMIME_CONTENT_ENCODING_UUENCODE) +
                  "end\n"}) {
            EXPECT_TRUE(parse(part + body + "\n--b--\n").listing() == Strings{"f=" + bytes})
                << size << body.substr(0, 8);
        }
    }
}

TEST(Mail, ReadsSloppyEncodings) {
    const std::string base64 = head + "Content-Transfer-Encoding: base64\n\n";
    EXPECT_EQ(parse(base64 + "aGk=\nIHlvdQ").of(Field::body), Strings{"hi you"});
    EXPECT_EQ(parse(base64 + "aGk=\n\n-- \nlist footer").of(Field::body),
              (Strings{"hi", "-- \nlist footer"}));
    EXPECT_EQ(parse(base64 + "not encoded at all").of(Field::body), Strings{"not encoded at all"});
    const std::string quoted = head + "Content-Transfer-Encoding: quoted-printable\n\n";
    EXPECT_EQ(parse(quoted + "a= \nb 1=1 =").of(Field::body), Strings{"ab 1=1 "});
    EXPECT_TRUE(parse(quoted + repeated("=41", 50'000)).of(Field::body) == Strings{repeated("A", 50'000)});
}

TEST(Mail, TakesUuencodedFilesOutOfTheText) {
    const std::string text = "see\nbegin 644 a b.txt\n#:&DA\n`\nend\nbye\n";
    for (const std::string& start : {head + "\n", head + "Content-Transfer-Encoding: quoted-printable\n\n"}) {
        EXPECT_EQ(parse(start + text).listing(), Strings{"a b.txt=hi!"});
        EXPECT_EQ(parse(start + text).of(Field::body), (Strings{"see\n", "bye\n"}));
    }
    const Recorder cut = parse(head + "\nbegin 644 f\n#:&DA\nTHANKS\n");
    EXPECT_EQ(cut.listing(), Strings{"f:partial"});
    EXPECT_EQ(cut.of(Field::body), Strings{"THANKS\n"});
    const std::string prose = "begin 100 days early\nand then\nend\n";
    EXPECT_EQ(parse(head + "\n" + prose).of(Field::body), Strings{prose});
}

TEST(Mail, TakesBase64FilesOutOfTheText) {
    for (const char* part : {"7bit\n\nsee\nbegin-base64 644 a.txt\naGkh\n====\nbye",
                             "quoted-printable\n\nsee\nbegin-base64 644 a.txt\naGkh\n=3D=3D=3D=3D\nbye"}) {
        const Recorder mail = parse(mixed + "--b\nContent-Transfer-Encoding: " + part +
                                    "\n--b\nContent-Type: a/b; name=f\n\nx\n--b--\n");
        ASSERT_EQ(mail.listing(), (Strings{"a.txt=hi!", "f=x"}));
        EXPECT_EQ(mail.children[0].locator, 1);
        EXPECT_EQ(mail.of(Field::body), (Strings{"see\n", "bye"}));
    }
    const Recorder cut = parse(head + "\nbegin-base64 644 f\n" + repeated("aGkh", 15) + "\nThanks\n");
    EXPECT_EQ(cut.listing(), Strings{"f:partial"});
    EXPECT_EQ(cut.of(Field::body), Strings{"Thanks\n"});
}

TEST(Mail, UnwrapsImceaAddresses) {
    const std::string smtp = "To: Ann <IMCEASMTP-ann+2Elee+40example+2Eorg@relay.example>";
    EXPECT_EQ(header_values(smtp, Field::to), Strings{"Ann <ann.lee@example.org>"});
    EXPECT_EQ(header_values(smtp, Field::header), Strings{smtp});
    EXPECT_EQ(header_values("To: IMCEANOTES-Bo+20+3Cbo+40x+2Eorg+3E+40SALES@y.org", Field::to),
              Strings{"bo@x.org"});
    const std::string exchange = "IMCEAEX-_O=ACME_CN=BO@y.org";
    EXPECT_EQ(header_values("To: " + exchange, Field::to), Strings{exchange});
}

TEST(Mail, IsPartialOnlyWithEvidenceOfACut) {
    const std::string attachment =
        mixed + "--b\nContent-Type: a/b; name=f\nContent-Transfer-Encoding: base64\n\n";
    EXPECT_EQ(parse(mixed + "--b\n\nwhole line\n").outcome.status, Status::ok);
    EXPECT_EQ(parse(attachment + "aGk=\n").outcome.status, Status::ok);
    EXPECT_EQ(parse(mixed + "--b\n\nhalf a li").outcome.status, Status::partial);
    const std::string long_boundary = head + "Content-Type: multipart/mixed; boundary=boundary\n\n";
    EXPECT_EQ(parse(long_boundary + "preamble\n--boun").outcome.status, Status::partial);
    EXPECT_EQ(parse(long_boundary + "no parts at all\n--").outcome.status, Status::ok);
    EXPECT_EQ(parse(long_boundary).outcome.status, Status::ok);
    const Recorder cut = parse(attachment + "aGkh\naGkh\n");
    EXPECT_EQ(cut.outcome.status, Status::partial);
    EXPECT_EQ(cut.listing(), Strings{"f:partial"});
}

TEST(Mail, SaysWhenItIsEncrypted) {
    EXPECT_EQ(
        parse(head + "Content-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nx").outcome.status,
        Status::encrypted);
    const std::string armour = "-----BEGIN PGP MESSAGE-----\r\n\r\nhQEM\r\n-----END PGP MESSAGE-----\r\n";
    EXPECT_EQ(parse(head + "\n" + armour).outcome.status, Status::encrypted);
    const Recorder with_banner = parse(head + "\nExternal\n" + armour);
    EXPECT_EQ(with_banner.outcome.status, Status::encrypted);
    EXPECT_EQ(with_banner.of(Field::body), Strings{"External\n" + armour});
    EXPECT_TRUE(parse(head + "\nI cannot read\n> " + armour).outcome.ok());
    EXPECT_TRUE(parse(head + "\n-----BEGIN PGP MESSAGE----- starts one\n").outcome.ok());
}

TEST(Mail, HandsDeepNestingToTheCaller) {
    std::string message;
    for (int depth = 0; depth < 100; ++depth) {
        const std::string boundary = std::to_string(depth);
        message.append("Content-Type: multipart/mixed; boundary=")
            .append(boundary)
            .append("\n\n--")
            .append(boundary)
            .append("\n");
    }
    Recorder mail = parse_mail(message + "\ndeep\n");
    while (!mail.children.empty()) mail = parse_mail(mail.children[0].bytes);
    EXPECT_EQ(mail.of(Field::body), Strings{"deep\n"});
}

Strings messages_of(std::string_view mbox) {
    const Recorder parsed = parse(mbox);
    EXPECT_EQ(parsed.type, types::mbox) << mbox;
    Strings messages;
    for (const Recorder::Member& child : parsed.children) messages.push_back(child.bytes);
    return messages;
}

TEST(Mbox, SplitsAtEveryKindOfFromLine) {
    const std::string message = head + "\nbody\n";
    for (const std::string& line : Strings{
             from_line, "From - Tue Mar 05 10:00:00 2019\n", "From 162@xxx Tue Mar 05 10:00:00 +0000 2019\n",
             "From ann at example.org  Tue Mar  5 10:00:00 2019\n",
             "From ???@??? Tue Mar 05 10:00 CET 2019\n", "From a Tue, 5 Mar 2019 10:00:00 +0100\n",
             "From a Di 5. Mär 10:00:00 2019\n", "From \n"}) {
        for (const char* line_end : {"\n", "\r\n", "\r"}) {
            const std::string entry = line + message;
            EXPECT_EQ(messages_of(with_line_ends(repeated(entry, 2).append("\n").append(entry), line_end)),
                      Strings(3, with_line_ends(message, line_end)));
        }
    }
    EXPECT_EQ(messages_of(from_line + "\none\n\n" + from_line + "\ntwo"), (Strings{"\none\n", "\ntwo"}));
}

TEST(Mbox, SplitsFilesJoinedWithoutALineEnd) {
    const std::string message = "Message-ID: <a@x>\n" + head + "\n</html>";
    EXPECT_EQ(messages_of(repeated(from_line + message, 2)), Strings(2, message));
}

TEST(Mbox, BodyLinesDoNotSplitAndAreUnquoted) {
    const std::string prose =
        head + "\nFrom our side\nNote: agreed\n\nFrom Mon Mar 4 10:00 we are closed\nTo: all\n\n" +
        from_line + "and so on\n";
    const std::string forwarded = from_line + "Message-ID: <a@x>\n" + head;
    EXPECT_EQ(messages_of(from_line + prose + ">" + forwarded + ">>From x\na >From y\n" + from_line + head),
              (Strings{prose + forwarded + ">From x\na >From y\n", head}));
}

TEST(Mbox, AnySlicingGivesTheWhole) {
    std::mt19937 random(4);
    std::string mbox = "\uFEFF\n";
    Strings expected;
    for (int number = 0; number < 200; ++number) {
        const std::string message =
            head + "\n" + repeated("From me to you\n", random() % (number % 50 == 7 ? 30'000 : 20)) + "end\n";
        expected.push_back(std::to_string(mbox.size()).append(".eml=").append(message));
        mbox.append(from_line).append(message).append(random() % 2, '\n');
    }
    const File file = file_with(mbox);
    for (const uint64_t longest : {20'000, 400'000, 4'000'000}) {
        Strings found;
        // The first cuts fall on every byte of a few messages.
        for (Slice slice{0, 0}; slice.begin < mbox.size(); slice.begin = slice.end) {
            slice.end = slice.begin + 1 + (slice.begin < 500 ? 0 : random() % longest);
            for (const std::string& line :
                 parse_content(Content(file, mbox.size()), types::mbox, {}, slice).listing())
                found.push_back(line);
        }
        EXPECT_TRUE(found == expected) << longest;
    }
}

TEST(Mbox, ASliceReadsOnlyNearItself) {
    const std::string entry = from_line + head + "\nbody\n\n";
    const File file = file_with(repeated(entry, 20'000));
    // Reading far ahead would find that the file is not as long as this.
    const Recorder slice = parse_content(Content(file, uint64_t{1} << 40), types::mbox, {},
                                         {10 * entry.size(), 12 * entry.size()});
    EXPECT_EQ(slice.children.size(), 2);
    EXPECT_TRUE(slice.outcome.ok());
}

}  // namespace
}  // namespace windrow
