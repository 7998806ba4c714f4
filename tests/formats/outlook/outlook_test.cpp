#include <dlfcn.h>

#include <bit>
#include <ctime>

#include "formats/ole/storage.h"
#include "recorder.h"
#include "scopes.h"
#include "store_writer.h"

namespace windrow {
namespace {

using namespace formats;

using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string wide(std::u16string_view text) {
    return std::string(bytes_of_array<char16_t>(text));
}

std::string body_of(const Recorder& item) {
    std::string all;
    for (const std::string& value : item.of(Field::body)) all += value + '\n';
    return all;
}

/// 2001-09-09T01:46:40Z.
std::string some_time() {
    return packed((int64_t{1'000'000'000} + 11'644'473'600) * 10'000'000);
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

// PST

constexpr uint32_t top_folder = 0x8022;
constexpr uint32_t inbox = 0x8062;
constexpr uint32_t first_message = 0x200024;

StoreWriter store_with_inbox() {
    StoreWriter store;
    store.add(0x21, 0, {store.properties({{0x35E00102, std::string(20, '\0') + packed(top_folder)}})});
    store.add(StoreWriter::root_folder, StoreWriter::root_folder, {store.properties({{0x3001001E, "Root"}})});
    store.add(top_folder, StoreWriter::root_folder, {store.properties({{0x3001001E, "Top"}})});
    store.add(inbox, top_folder, {store.properties({{0x3001001F, wide(u"Inbox")}})});
    return store;
}

Values note(const std::string& subject) {
    return {{0x001A001E, "IPM.Note"}, {0x0037001E, "\1\1" + subject}};
}

/// With one attachment, whose own subnodes are given.
StoreWriter::Node message_with(StoreWriter& store, StoreWriter::Node attachment) {
    constexpr uint32_t id = 0x8025;
    return {store.properties(note("outer")),
            store.subnodes({{0x671, {store.attachment_table(id)}}, {id, attachment}})};
}

Strings names_in(const Recorder& store) {
    Strings names;
    for (const Child& child : store.children) names.push_back(child.name);
    return names;
}

TEST(Pst, GivesEachItemUnderItsFolders) {
    StoreWriter store = store_with_inbox();
    store.add(0x8042, inbox, {store.properties({{0x3001001E, "a/b"}})});
    const std::string name = "Überlanger Name " + repeated("ü", 40) + ".bin";
    const Values file = {{0x37050003, packed(1)}, {0x3707001E, name}, {0x37010102, random_bytes(1000)}};
    store.add(first_message, 0x8042, message_with(store, {store.properties(file)}));
    store.add(first_message + 32, inbox,
              {store.properties({{0x001A001E, "IPM.Contact"}, {0x3001001E, "Ann"}})});
    store.add(first_message + 64, 0x9002, {store.properties(note("orphan"))});

    const Recorder item = parse(store.finish());
    EXPECT_EQ(item.outcome.reason, "");
    ASSERT_THAT(names_in(item),
                ElementsAre("Inbox/a_b/2097188.eml", "Inbox/2097220.vcf", "Orphans/2097252-0.eml"));
    EXPECT_EQ(item.declared_children, 3);
    const Recorder message = parse(item.children[0].bytes);
    EXPECT_THAT(message.of(Field::subject), ElementsAre("outer"));
    EXPECT_THAT(message.listing(), ElementsAre(name + '=' + random_bytes(1000)));
    EXPECT_THAT(item.children[1].bytes, HasSubstr("FN:Ann\r\n"));
    EXPECT_TRUE(item.children[2].is_recovered);
}

TEST(Pst, TellsAnEmbeddedMessageFromAnItemWithItsId) {
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(5)}, {0x3701000D, packed(first_message, 0)}}),
        store.subnodes({{first_message, {store.properties(note("inner"))}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    const Recorder message = parse(parse(store.finish()).children.at(0).bytes);
    ASSERT_THAT(names_in(message), ElementsAre("inner.eml"));
    EXPECT_THAT(parse(message.children[0].bytes).of(Field::subject), Contains("inner"));
}

TEST(Pst, NeverTakesLostBytesForEmptyOnes) {
    constexpr uint64_t no_such_block = 0x4000;
    StoreWriter store = store_with_inbox();
    store.add(first_message, inbox, {no_such_block});
    store.add(first_message + 32, inbox,
              {store.properties(note("lost body"), {{0x1000001E, packed(0x803F)}}),
               store.subnodes({{0x803F, {no_such_block}}})});
    store.add(first_message + 64, inbox, {store.properties(note("whole"))});
    EXPECT_THAT(
        parse(store.finish()).listing(),
        ElementsAre("Inbox/2097188:corrupt", "Inbox/2097220.eml:partial", HasSubstr("Subject: whole")));
}

TEST(Pst, ReportsWrongChecksumsAndOutlivesItsPropertyNames) {
    constexpr uint32_t property_names = 0x61;
    StoreWriter store = store_with_inbox();
    store.add(property_names, 0, {0x4000});
    store.add(first_message, inbox, {store.properties(note("altered"))});
    store.add(first_message + 32, inbox, {store.properties(note("whole"))});
    std::string bytes = store.finish();
    bytes[bytes.find("altered")] = 'A';
    const Recorder item = parse(bytes);
    EXPECT_EQ(item.outcome.status, Status::partial);
    EXPECT_THAT(item.listing(), ElementsAre("Inbox/2097188.eml:partial", HasSubstr("Subject: whole")));
}

/// A libpff that is loaded before the format module keeps its own functions.
void read_with_unmended_libpff() {
    ASSERT_NE(::dlopen("libpff.so.1", RTLD_NOW | RTLD_GLOBAL), nullptr);
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(5)}, {0x3701000D, packed(first_message + 32, 0)}}),
        store.subnodes({{first_message + 32, {store.properties(note("inner"))}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    store.add(first_message + 32, inbox, {store.properties(note("altered"))});
    std::string bytes = store.finish();
    bytes[bytes.find("altered")] = 'A';
    const Recorder item = parse(bytes);
    EXPECT_EQ(item.outcome.status, Status::partial);
    EXPECT_THAT(item.outcome.reason, HasSubstr("damage cannot be detected"));
    ASSERT_THAT(item.listing(), ElementsAre("Inbox/2097188.eml:partial", "Inbox/2097220.eml:partial"));
    EXPECT_THAT(item.children[0].bytes, testing::Not(HasSubstr("Altered")));
    EXPECT_THAT(item.children[1].bytes, HasSubstr("Subject: Altered"));
}

TEST(Pst, CallsNothingSoundThatItsLibraryCannotCheck) {
    // This style starts a new process, which has not loaded the module yet.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((read_with_unmended_libpff(), std::_Exit(HasFailure())), testing::ExitedWithCode(0), "");
}

TEST(Pst, AnItemThatNeedsLostPropertyNamesIsPartial) {
    StoreWriter store = store_with_inbox();
    store.add(0x61, 0, {0x4000});
    store.add(first_message, inbox,
              {store.properties({{0x001A001E, "IPM.Contact"}, {0x8000001E, "ann@example.org"}})});
    EXPECT_THAT(parse(store.finish()).listing(), ElementsAre("Inbox/2097188.vcf:partial"));
}

TEST(Pst, NoZeroedRunGoesUnnoticed) {
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(1)}, {0x3707001E, "a.txt"}}, {{0x37010102, packed(0x803F)}}),
        store.subnodes({{0x803F, {store.block(repeated("file ", 60))}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    store.add(first_message + 32, inbox,
              {store.properties(note("long"), {{0x1000001E, packed(0x803F)}}),
               store.subnodes({{0x803F, {store.block(repeated("body ", 60))}}})});
    const std::string whole = store.finish();
    const Recorder sound = parse(whole);
    ASSERT_THAT(sound.listing(), ElementsAre(HasSubstr("a.txt"), HasSubstr("body body")));
    for (size_t at = StoreWriter::first_block; at < whole.size(); at += 64) {
        SCOPED_TRACE(at);
        const Recorder item = parse(std::string(whole).replace(at, 64, 64, '\0'));
        EXPECT_TRUE(item.children.size() >= 2 || !item.outcome.ok());
        for (const Recorder::Member& child : item.children) {
            EXPECT_TRUE(!child.outcome.ok() || child.bytes == sound.children[0].bytes ||
                        child.bytes == sound.children[1].bytes);
            for (const Recorder::Member& file : parse(child.bytes, "message/rfc822").children)
                EXPECT_TRUE(!file.outcome.ok() || file.bytes == repeated("file ", 60));
        }
    }
}

TEST(Pst, ReportsALostPageOfItsIndex) {
    StoreWriter store = store_with_inbox();
    const uint64_t data = store.properties(note("one of many"));
    for (uint32_t number = 0; number < 40; ++number) store.add(first_message + 32 * number, inbox, {data});
    std::string bytes = store.finish();
    // The last leaf lies just before the root.
    bytes.replace(bytes.size() - 1024, 512, 512, '\xFF');
    const Recorder item = parse(bytes);
    EXPECT_EQ(item.outcome.status, Status::partial);
    EXPECT_EQ(item.children.size(), 26);
    EXPECT_EQ(parse(bytes.substr(0, 600)).outcome.status, Status::corrupt);
}

TEST(Pst, GivesALostAttachmentAStatusOfItsOwn) {
    StoreWriter store = store_with_inbox();
    const StoreWriter::Node attachment = {
        store.properties({{0x37050003, packed(1)}, {0x3707001E, "gone.txt"}}, {{0x37010102, packed(0x803F)}}),
        store.subnodes({{0x803F, {0x4000}}})};
    store.add(first_message, inbox, message_with(store, attachment));
    const Recorder message = parse(parse(store.finish()).children.at(0).bytes);
    ASSERT_THAT(message.listing(), ElementsAre("gone.txt:partial"));
    EXPECT_EQ(message.children[0].outcome.reason, "its bytes cannot be read");
}

constexpr std::string_view pst = "application/vnd.ms-outlook-pst";

/// Only a message in the middle has the author's Internet address.
std::string exchange_store() {
    StoreWriter store = store_with_inbox();
    const Values file = {{0x37050003, packed(1)}, {0x3707001E, "a.bin"}, {0x37010102, random_bytes(99)}};
    for (uint32_t number = 0; number < 30; ++number) {
        Values values = note("number " + std::to_string(number));
        values.insert({{0x0064001E, "EX"}, {0x0065001E, "/O=ACME/CN=ANN"}});
        if (number == 15) values[0x5D02001E] = "ann@example.org";
        const uint32_t folder = number % 10 == 9 ? 0x9002 : inbox;
        store.add(first_message + 32 * number, folder, {store.properties(values)});
    }
    store.add(first_message + 32 * 30, inbox, message_with(store, {store.properties(file)}));
    store.add_deleted(first_message + 32 * 31, inbox, {store.properties(note("deleted"))});
    return store.finish();
}

TEST(Pst, ResolvesAnAddressThatAnotherSliceHolds) {
    const Scopes store(exchange_store(), pst);
    const Recorder first = store.parse(Scope::slice, {0, 1});
    ASSERT_THAT(names_in(first), ElementsAre("Inbox/2097188.eml", "Recovered/2098180-0.eml"));
    EXPECT_THAT(parse(first.children[0].bytes).of(Field::from), ElementsAre("ann@example.org"));
}

/// The names of the store's properties from 0x8000 on: a user's "Matter", and a contact's first address.
void add_property_names(StoreWriter& store) {
    const std::string entries = packed(0, 0x5, 0x8083, 0x10006, 0x8084, 0x20006);
    store.add(0x61, 0,
              {store.properties({{0x00020102, packed(0x00062004, 0, 0xC0, 0x46000000)},
                                 {0x00030102, entries},
                                 {0x00040102, packed(12) + wide(u"Matter")}})});
}

TEST(Pst, GivesUsersFields) {
    StoreWriter store = store_with_inbox();
    add_property_names(store);
    Values values = note("filed");
    values[0x8000001F] = wide(u"Müller v. Voss");
    store.add(first_message, inbox, {store.properties(values)});
    store.add(first_message + 32, inbox,
              {store.properties({{0x001A001E, "IPM.Task"}, {0x80000003, packed(41)}})});
    const Recorder items = parse(store.finish());
    EXPECT_THAT(parse(items.children.at(0).bytes).of(Field::header), ElementsAre("Matter: Müller v. Voss"));
    EXPECT_THAT(items.children.at(1).bytes, HasSubstr("COMMENT:Matter: 41\r\n"));
}

Values note_from(const std::string& user, const Values& more = {}) {
    Values values = note("from " + user);
    values.insert({{0x0064001E, "EX"}, {0x0065001E, "/O=ACME/CN=" + user}});
    values.insert(more.begin(), more.end());
    return values;
}

TEST(Pst, FindsAnAddressWhereverTheStoreHasIt) {
    StoreWriter store = store_with_inbox();
    add_property_names(store);
    uint32_t id = first_message;
    const auto add = [&](uint64_t data) { store.add(std::exchange(id, id + 32), inbox, {data}); };
    for (const char* user : {"ANN", "BO", "CY", "DI", "ED"}) add(store.properties(note_from(user)));
    const uint64_t other = store.properties(note("one of many"));
    for (int count = 0; count < 9000; ++count) add(other);
    add(store.properties(note_from("ANN", {{0x5D02001E, "ann@example.org"}})));
    add(store.properties(note_from("BO", {{0x007D001E, "From: Bo <bo@example.org>\r\n"}})));
    add(store.properties(
        {{0x001A001E, "IPM.Contact"}, {0x8001001E, "/o=acme/cn=cy"}, {0x8002001E, "cy@example.org"}}));
    add(store.properties(note_from("FAY", {{0x4025001E, "/O=ACME/CN=DI"}, {0x5D0B001E, "di@example.org"}})));
    const Scopes scopes(store.finish(), pst);
    const auto author_of = [&](uint64_t number) {
        const std::vector<uint64_t> chosen = {first_message + 32 * number};
        return parse(scopes.parse(Scope::chosen, {}, chosen).children.at(0).bytes).of(Field::from).at(0);
    };
    EXPECT_EQ(author_of(0), "ann@example.org");
    EXPECT_EQ(author_of(1), "bo@example.org");
    EXPECT_EQ(author_of(2), "cy@example.org");
    EXPECT_EQ(author_of(3), "di@example.org");
    EXPECT_THAT(author_of(4), HasSubstr("@EX"));
    EXPECT_EQ(author_of(9006), "Bo <bo@example.org>");
}

TEST(Pst, ItsPartsMakeTheWhole) {
    std::mt19937 random(4);
    const std::string whole = exchange_store();
    for (int round = 0; round < rounds(40) && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        Scopes(round == 0 ? whole : damaged(whole, random, StoreWriter::first_block), pst)
            .expect_parts_make_whole(random);
    }
}

TEST(Pst, StaysOpenBetweenItsParts) {
    const std::string whole = exchange_store();
    const Scopes store(whole, pst);
    const std::vector<uint64_t> all = Scopes::locators_of(store.parse(Scope::outline));
    store.blank({0, 600});
    const std::vector<uint64_t> chosen = {all.at(3), all.at(29), all.at(31)};
    EXPECT_THAT(names_in(store.parse(Scope::chosen, {}, chosen)),
                ElementsAre("Inbox/2097284.eml", "Orphans/2097796-1.eml", "Recovered/2098180-0.eml"));
}

TEST(Pst, ListsALargeFolderInLinearTime) {
    constexpr uint32_t count = 100'000;
    StoreWriter store = store_with_inbox();
    const uint64_t data = store.properties(note("one of many"));
    for (uint32_t number = 0; number < count; ++number) store.add(first_message + 32 * number, inbox, {data});
    const std::string bytes = store.finish();

    struct Listed {};
    struct Lister : Recorder {
        void begin_child(const Child& /*child*/) override { throw Listed(); }
    } lister;
    const std::clock_t start = std::clock();
    EXPECT_THROW(parse_as_typed({Content(bytes), "application/vnd.ms-outlook-pst"}, lister), Listed);
    EXPECT_LT(std::clock() - start, 2 * CLOCKS_PER_SEC);
    EXPECT_EQ(lister.declared_children, count);
}

}  // namespace
}  // namespace windrow
