#include <bit>

#include "base/local_zone.h"
#include "formats/ole/storage.h"
#include "mapi_values.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace formats;

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string body_of(const Recorder& item) {
    std::string all;
    for (const std::string& value : item.of(Field::body)) all += value + '\n';
    return all;
}

// TNEF

std::string attribute(uint8_t level, uint32_t id, const std::string& bytes) {
    uint16_t sum = 0;
    for (const char byte : bytes) sum += static_cast<uint8_t>(byte);
    return packed(level, id, static_cast<uint32_t>(bytes.size())) + bytes + packed(sum);
}

std::string property_list(const Values& values) {
    std::string list = packed(static_cast<uint32_t>(values.size()));
    for (const auto& [tag, value] : values) {
        list += packed(static_cast<uint16_t>(tag), static_cast<uint16_t>(tag >> 16));
        if ((tag & 0xFFFF) != 3 && (tag & 0xFFFF) != 0x40)
            list += packed(1, static_cast<uint32_t>(value.size()));
        list += value + std::string(-value.size() % 4, '\0');
    }
    return list;
}

std::string tnef(const Values& values, const std::vector<Values>& recipients = {}) {
    std::string table = packed(static_cast<uint32_t>(recipients.size()));
    for (const Values& recipient : recipients) table += property_list(recipient);
    return "\x78\x9F\x3E\x22\1\1" + attribute(1, 0x69003, property_list(values)) +
           attribute(1, 0x69004, table);
}

std::string tnef_attachment(const Values& values) {
    return attribute(2, 0x69002, std::string(14, '\0')) + attribute(2, 0x69005, property_list(values));
}

std::string tnef_embedded(const std::string& message) {
    return tnef_attachment({{0x3701000D, packed(0x00020307, 0, 0, 0) + message}});
}

TEST(Tnef, GivesEveryBodyAndAttachment) {
    const Recorder item = parse(tnef({{0x0037001F, wide(u"Grüße =?x?q?y?=")},
                                      {0x00390040, some_time()},
                                      {0x1000001E, "plain words"},
                                      {0x10130102, "<p>\xF1\xEB\xEE\xE2\xEE</p>"},
                                      {0x3FDE0003, packed(1251)}}) +
                                tnef_attachment({{0x3707001F, wide(u"ä.txt")}, {0x37010102, "one"}}) +
                                attribute(2, 0x69002, "") + attribute(2, 0x18010, "OLD.TXT\0"s) +
                                attribute(2, 0x6800F, "two") + "\r\n");
    EXPECT_TRUE(item.outcome.ok());
    EXPECT_THAT(item.of(Field::subject), ElementsAre("Grüße =?x?q?y?="));
    EXPECT_THAT(item.of(Field::date), ElementsAre("2001-09-09T01:46:40Z"));
    EXPECT_THAT(body_of(item), testing::AllOf(HasSubstr("plain words"), HasSubstr("слово")));
    EXPECT_THAT(item.listing(), ElementsAre("ä.txt=one", "OLD.TXT=two"));
}

TEST(Tnef, GivesTheTimesAndPropertiesOfItsOldAttributes) {
    const auto clock = [](uint16_t second) {
        return std::string(bytes_of(std::array<uint16_t, 7>{2001, 9, 9, 3, 46, second}));
    };
    set_local_zone("+02:00");
    const Recorder item =
        parse(tnef({}) + attribute(1, 0x38006, clock(40)) + attribute(1, 0x4800D, packed(uint16_t{1})) +
              attribute(1, 0x78008, "IPM.Microsoft Mail.Note") + attribute(2, 0x69002, "") +
              attribute(2, 0x38012, clock(41)) + attribute(2, 0x38013, clock(42)) +
              tnef_attachment({{0x30080040, some_time(3)}}));
    set_local_zone({});
    EXPECT_THAT(item.of(Field::received), ElementsAre("2001-09-09T01:46:40Z"));
    EXPECT_THAT(item.of(Field::date), ElementsAre());
    EXPECT_THAT(item.of(Field::property), ElementsAre("importance=high", "message_class=IPM.Note"));
    EXPECT_EQ(item.children.at(0).times, (FileTimes{1'000'000'002, 1'000'000'001}));
    EXPECT_EQ(item.children.at(1).times, FileTimes{1'000'000'003});
}

TEST(Tnef, KeepsWhatPrecedesACut) {
    const std::string whole = tnef({{0x1000001E, "kept"}}) + attribute(2, 0x69002, "") +
                              attribute(2, 0x18010, "a.txt") + attribute(2, 0x6800F, "0123456789");
    const Recorder item = parse(whole.substr(0, whole.size() - 7));
    EXPECT_EQ(item.outcome.status, Status::partial);
    EXPECT_THAT(body_of(item), HasSubstr("kept"));
    ASSERT_THAT(item.listing(), ElementsAre("a.txt:partial"));
    EXPECT_EQ(item.children[0].bytes, "01234");
}

TEST(Tnef, StopsAtEndlessEmbedding) {
    std::string message = tnef({});
    for (int level = 0; level < 200; ++level) message = tnef({}) + tnef_embedded(message);
    const Recorder item = parse(message);
    ASSERT_EQ(item.children.size(), 1);
    EXPECT_THAT(item.children[0].outcome.reason, HasSubstr("embedded more than"));
}

TEST(Mapi, ResolvesAddresses) {
    const Recorder item = parse(tnef(
        {{0x0042001E, "Lee, Ann"}, {0x0064001E, "EX"}, {0x0065001E, "/o=Acme/cn=Ann Lee"}},
        {{{0x3003001E, "/O=ACME/CN=ANN LEE"}, {0x39FE001E, "ann@example.org"}},
         {{0x3001001F, wide(u"Zoë")}, {0x300B0102, "SMTP:ZOE@EXAMPLE.ORG\0"s}},
         {{0x0C150003, packed(2)}, {0x3003001E, "IMCEAEX-_O=ACME_CN=ANN+20LEE@example.com"}},
         {{0x0C150003, packed(2)}, {0x3003001E, "IMCEANOTES-Bo+20+3Cbo+40example+2Enet+3E+40HQ@example.com"}},
         {{0x0C150003, packed(0x10000003)}, {0x3002001E, "EX"}, {0x3003001E, "/O=ACME/CN=CY"}}}));
    EXPECT_THAT(item.of(Field::from), ElementsAre("Lee, Ann <ann@example.org>"));
    EXPECT_THAT(item.of(Field::to), ElementsAre("ann@example.org", "Zoë <zoe@example.org>"));
    EXPECT_THAT(item.of(Field::cc), ElementsAre("ann@example.org", "bo@example.net"));
    EXPECT_THAT(item.of(Field::bcc), ElementsAre(HasSubstr("/O=ACME/CN=CY")));
}

TEST(Mapi, TakesAnAddressFromAnAccountOrAMovedMailbox) {
    const Values author = {{0x0064001E, "EX"}, {0x0065001E, "/O=ACME/CN=ANN"}};
    Values stamped = author;
    stamped[0x0E28001E] = "00000002\1/o=Acme/cn=Ann\1ann@example.org";
    EXPECT_THAT(parse(tnef(stamped)).of(Field::from), ElementsAre("ann@example.org"));
    stamped[0x0E28001E] = "00000002\1/o=Acme/cn=Bo\1bo@example.org";
    EXPECT_THAT(parse(tnef(stamped)).of(Field::from), ElementsAre(HasSubstr("@EX")));
    const Values moved = {
        {0x3003001E, "/O=NEW/CN=ANN"}, {0x39FE001E, "ann@example.org"}, {0x300B0102, "EX:/O=ACME/CN=ANN"}};
    EXPECT_THAT(parse(tnef(author, {moved})).of(Field::from), ElementsAre("ann@example.org"));
}

TEST(Mapi, FallsBackOnTheHeadersThatItArrivedWith) {
    const Recorder item =
        parse(tnef({{0x0042001E, "Ann"},
                    {0x0037001E, "one\r\nBcc: forged@example.org"},
                    {0x007D001E,
                     "Microsoft Mail Internet Headers Version 2.0\r\nFrom: Ann\r\n <ann@example.org>"
                     "\r\nContent-Type: application/ms-tnef\r\nMessage-ID: <1@example.org>\r\n"},
                    {0x1000001E, "text"}}));
    EXPECT_THAT(item.of(Field::from), ElementsAre("Ann <ann@example.org>"));
    EXPECT_THAT(item.of(Field::message_id), ElementsAre("<1@example.org>"));
    EXPECT_THAT(item.of(Field::bcc), ElementsAre());
    EXPECT_THAT(item.of(Field::body), ElementsAre("text"));
}

TEST(Mapi, ItsPropertiesCountForMoreThanTheHeadersThatItArrivedWith) {
    const Recorder item = parse(
        tnef({{0x007D001E,
               "Received: by a; 1 Jan 2001 00:00:00 +0000\r\nX-Priority: 1\r\nX-Mozilla-Status: 0001\r\n"},
              {0x0E060040, some_time()},
              {0x00170003, packed(1)},
              {0x0E070003, packed(0)}}));
    EXPECT_THAT(item.of(Field::received), ElementsAre("2001-09-09T01:46:40Z"));
    EXPECT_THAT(item.of(Field::property), ElementsAre("importance=normal", "read_status=unread"));
}

TEST(Mapi, ANoteIsDatedByItsCreationButADraftIsNot) {
    const auto date_of = [](const char* kind) {
        return parse(tnef({{0x001A001E, kind}, {0x30070040, some_time()}})).of(Field::date);
    };
    EXPECT_THAT(date_of("IPM.StickyNote"), ElementsAre("2001-09-09T01:46:40Z"));
    EXPECT_THAT(date_of("IPM.Note"), ElementsAre());
}

TEST(Mapi, ExpandsRtfAndReportsDamage) {
    // Eleven bytes of the first dictionary, " ab", a run that overlaps itself, "}" and the end mark.
    const std::string data = "\x51\x00\x09 ab\x0D\xB2}\x0E\x20"s;
    const auto read = [](const std::string& stored) {
        return parse(tnef({}) + tnef_embedded(tnef({{0x10090102, stored}}))).children.at(0);
    };
    const auto header = [&](uint32_t crc) { return packed(23, 19) + "LZFu" + packed(crc); };
    const Recorder::Member good = read(header(mapi_crc(data)) + data);
    EXPECT_TRUE(good.outcome.ok());
    EXPECT_THAT(good.bytes, HasSubstr("{\\rtf1\\ansi ababab}"));
    EXPECT_EQ(read(header(1) + data).outcome.status, Status::partial);
    EXPECT_THAT(read(packed(21, 9) + "MELA" + packed(0) + "{\\rtf1 x}").bytes, HasSubstr("{\\rtf1 x}"));
}

TEST(Mapi, ReadsSignedMailAsTheMessage) {
    const Recorder item =
        parse(tnef({{0x001A001E, "IPM.Note.SMIME.MultipartSigned"}}) +
              tnef_attachment(
                  {{0x370E001E, "multipart/signed"},
                   {0x37010102,
                    "Content-Type: multipart/signed; boundary=b\r\n\r\n--b\r\n\r\nsigned words\r\n--b\r\n"
                    "Content-Type: application/pkcs7-signature; name=smime.p7s\r\n\r\nsig\r\n--b--\r\n"}}));
    EXPECT_THAT(item.of(Field::body), ElementsAre("signed words"));
    EXPECT_THAT(item.listing(), ElementsAre("smime.p7s=sig"));
}

// MSG

void add_values(StorageWriter& writer, size_t header_size, const Values& values) {
    std::string table(header_size, '\0');
    for (const auto& [tag, value] : values) {
        if ((tag & 0xFFFF) == 3 || (tag & 0xFFFF) == 0x40) {
            table += packed(tag, 0) + value + std::string(8 - value.size(), '\0');
        } else {
            writer.add("__substg1.0_" + to_hex(packed(__builtin_bswap32(tag))), value);
        }
    }
    writer.add("__properties_version1.0", table);
}

TEST(Msg, ReadsRecipientsNamedPropertiesAndEmbeddedItems) {
    StorageWriter writer;
    add_values(writer, 32, {{0x0037001E, "\xD2\xE5\xEC\xE0"}, {0x3FFD0003, packed(1251)}});
    writer.enter("__nameid_version1.0");
    writer.add("__substg1.0_00020102", packed(0x00062002, 0, 0xC0, 0x46000000));
    writer.add("__substg1.0_00030102", packed(0x8208, 6, 0x820D, 0x10006));
    writer.leave();
    writer.enter("__recip_version1.0_#00000000");
    add_values(writer, 8, {{0x0C150003, packed(2)}, {0x3003001F, wide(u"bo@example.org")}});
    writer.leave();
    writer.enter("__attach_version1.0_#00000000");
    add_values(writer, 8, {{0x37050003, packed(5)}});
    writer.enter("__substg1.0_3701000D");
    add_values(writer, 24,
               {{0x001A001E, "IPM.Appointment"},
                {0x0037001E, "Lunch"},
                {0x8000001E, "Hall, east"},
                {0x80010040, some_time()}});
    writer.leave();
    writer.leave();
    writer.enter("__attach_version1.0_#00000001");
    add_values(writer, 8, {{0x37050003, packed(1)}, {0x3707001E, "gone.txt"}});
    writer.leave();

    const Recorder item = parse(writer.finish(), "application/vnd.ms-outlook");
    EXPECT_THAT(item.of(Field::subject), ElementsAre("Тема"));
    EXPECT_THAT(item.of(Field::cc), ElementsAre("bo@example.org"));
    ASSERT_THAT(item.listing(),
                ElementsAre(testing::StartsWith("Lunch.ics=BEGIN:VCALENDAR"), "gone.txt:partial"));
    EXPECT_THAT(item.children[0].bytes, HasSubstr("LOCATION:Hall\\, east\r\n"));
    EXPECT_THAT(item.children[0].bytes, HasSubstr("DTSTART:20010909T014640Z\r\n"));
}

TEST(Msg, SaysWhenItHoldsLessThanItLists) {
    const auto reason_with = [](int recipients, int attachments) {
        StorageWriter writer;
        writer.add("__properties_version1.0", packed(0, 0, 9, 9, recipients, attachments, 0, 0));
        writer.enter("__attach_version1.0_#00000000");
        add_values(writer, 8, {{0x37010102, "one"}});
        writer.leave();
        return parse(writer.finish(), "application/vnd.ms-outlook").outcome.reason;
    };
    EXPECT_EQ(reason_with(0, 1), "");
    EXPECT_EQ(reason_with(0, 2), "it holds 1 of its 2 attachments");
    EXPECT_EQ(reason_with(3, 1), "it holds 0 of its 3 recipients");
}

TEST(Msg, GivesWhatPeopleTypedInOtherFields) {
    StorageWriter writer;
    add_values(writer, 32,
               {{0x0049001E, "Offer"},
                {0x0074001E, "Bo"},
                {0x3FFA001E, "Ann"},
                {0x8000001E, "Call\nher"},
                {0x8001001E, "Approve"},
                {0x8002001F, wide(u"Müller")}});
    writer.enter("__nameid_version1.0");
    writer.add("__substg1.0_00020102", packed(0x00062008, 0, 0xC0, 0x46000000));
    writer.add("__substg1.0_00030102", packed(0x8530, 6, 0x8524, 0x10006, 0, 0x20005));
    writer.add("__substg1.0_00040102", packed(12) + wide(u"Matter"));
    writer.leave();
    for (const std::string shown : {"a.txt", "Draft"}) {
        writer.enter("__attach_version1.0_#" + shown);
        add_values(writer, 8, {{0x3001001E, shown}, {0x3707001E, "a.txt"}, {0x37010102, "one"}});
        writer.leave();
    }
    EXPECT_THAT(parse(writer.finish(), "application/vnd.ms-outlook").of(Field::header),
                ElementsAre("Flag: Call her", "Vote: Approve", "Original-Subject: Offer", "Original-To: Bo",
                            "Matter: Müller", "Attachment: Draft", "Last-Modified-By: Ann"));
}

TEST(Msg, GivesUsersNumbersAndDatesAlsoOfAnEmbeddedMessage) {
    StorageWriter writer;
    writer.add("__properties_version1.0", std::string(32, '\0') +
                                              packed(0x80000005, 0, std::bit_cast<int64_t>(12.5)) +
                                              packed(0x80010040, 0) + some_time());
    writer.enter("__nameid_version1.0");
    writer.add("__substg1.0_00030102", packed(0, 0x5, 12, 0x10005));
    writer.add("__substg1.0_00040102", packed(8) + wide(u"Rate") + packed(8) + wide(u"Paid"));
    writer.leave();
    writer.enter("__attach_version1.0_#00000000");
    writer.enter("__substg1.0_3701000D");
    add_values(writer, 24, {{0x0037001E, "Inner"}, {0x80000003, packed(-7)}});
    writer.leave();
    writer.leave();
    const Recorder item = parse(writer.finish(), "application/vnd.ms-outlook");
    EXPECT_THAT(item.of(Field::header), ElementsAre("Paid: 2001-09-09T01:46:40Z", "Rate: 12.5"));
    EXPECT_THAT(parse(item.children.at(0).bytes).of(Field::header), ElementsAre("Rate: -7"));
}

TEST(Tnef, GivesUsersFields) {
    const std::string field = packed(1, 0x8000001F) + packed(0x00020329, 0, 0xC0, 0x46000000) +
                              packed(1, 12) + wide(u"Matter") + packed(1, 8) + wide(u"Zoë!");
    EXPECT_THAT(parse(tnef({}) + attribute(1, 0x69003, field)).of(Field::header),
                ElementsAre("Matter: Zoë!"));
}

TEST(Mapi, StoresAgreeingBodiesAndTheirFilesOnce) {
    const std::string html = "<p>the same <b>words</b><img src='data:text/plain,inner'>";
    const std::string rtf = "{\\rtf1\\fromhtml1 {\\*\\htmltag " + html + "}}";
    const auto size = static_cast<int>(rtf.size());
    const Values bodies = {{0x1000001E, "the same\r\nwords"},
                           {0x10090102, packed(size + 12, size) + "MELA" + packed(0) + rtf}};
    for (const bool has_html : {false, true}) {
        Values values = bodies;
        if (has_html) values[0x10130102] = html;
        const Recorder item = parse(tnef(values) + tnef_attachment({{0x3707001E, "a"}, {0x37010102, "one"}}));
        EXPECT_THAT(item.of(Field::body), ElementsAre("the same words"));
        EXPECT_THAT(item.listing(), ElementsAre("embedded-1=inner", "a=one"));
    }
}

}  // namespace
}  // namespace windrow
