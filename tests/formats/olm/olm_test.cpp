#include "packages/zip_of.h"
#include "scopes.h"

namespace windrow {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view olm = "application/x-outlook-olm";
const std::string inbox = "Accounts/bo/com.microsoft.__Messages/Inbox/";

std::string field(const std::string& name, const std::string& content) {
    return "<OPF" + name + " xml:space='preserve'>" + content + "</OPF" + name + ">";
}

std::string person(const std::string& name, const std::string& address) {
    return "<emailAddress OPFContactEmailAddressAddress='" + address + "' OPFContactEmailAddressName='" +
           name + "' OPFContactEmailAddressType='0'/>";
}

std::string list_of(const std::string& kind, const Strings& records) {
    std::string xml = "<?xml version='1.0' encoding='UTF-8'?>\n<" + kind + "s>";
    for (const std::string& record : records)
        xml.append("<" + kind + ">").append(record).append("</" + kind + ">");
    return xml + "</" + kind + "s>";
}

std::string attachment(const std::string& name, const std::string& member) {
    return "<messageAttachment OPFAttachmentName='" + name + "' OPFAttachmentURL='" + inbox +
           "com.microsoft.__Attachments/" + member + "'/>";
}

Members mailbox() {
    const std::string page = "&lt;p&gt;Pay &lt;b&gt;Zoë&lt;/b&gt;\1&#x2;now&lt;/p&gt;";
    const std::string mail =
        field("MessageCopyFromAddresses", person("Ann", "ann@example.org")) +
        field("MessageCopyToAddresses", person("Bo", "bo@example.org") + person("", "cy@example.org")) +
        field("MessageCopyCCAddresses", person("Di", "di@example.org")) +
        field("MessageCopyBCCAddresses", person("Ed", "ed@example.org")) +
        field("MessageCopySubject", "Terms") + field("MessageCopySentTime", "2022-03-01T10:15:00") +
        field("MessageCopyMessageID", "2@example.org") +
        field("MessageCopyInReplyTo", "&lt;1@example.org&gt;") + field("MessageCopyBody", page) +
        field("MessageCopyHTMLBody", page) + field("MessageGetPriority", "3") +
        field("MessageCopyNovelty", "kept") +
        field("MessageCopyCategoryList", "<category OPFCategoryCopyName='Red'/>") +
        field("MessageCopyAttachmentList", attachment("a.txt", "x_0000") + attachment("lost.txt", "x_0001"));
    const std::string contact =
        field("ContactCopyDisplayName", "Ann Lee") + field("ContactCopyOtherFax", "555 0100") +
        field("ContactCopyEmailAddressList",
              "<contactEmailAddress OPFContactEmailAddressAddress='ann@example.org'/>");
    const std::string event =
        field("CalendarEventCopySummary", "Lunch") +
        field("CalendarEventCopyStartTime", "2022-03-02T12:00:00") +
        field("CalendarEventCopyOrganizer", "ann@example.org") +
        field("CalendarEventCopyDescriptionPlain", "Join") +
        field("CalendarEventCopyDescription", "&lt;a href='http://x.org/'&gt;Join&lt;/a&gt;") +
        field("CalendarEventCopyAttendeeList",
              "<appointmentAttendee OPFCalendarAttendeeAddress='bo@example.org'/>");
    return {{"Categories.xml", "<categories/>"},
            {inbox + "com.microsoft.__Attachments/x_0000", "one"},
            {inbox + "com.microsoft.__Attachments/y_0000", "stray"},
            {inbox + "message_00000.xml", list_of("email", {mail})},
            {"Local/Address Book/Contacts.xml",
             list_of("contact", {contact, field("ContactCopyFirstName", "Bo")})},
            {"Local/Calendar/Calendar.xml", list_of("appointment", {event})},
            {"Local/Tasks/Tasks.xml", list_of("task", {field("TaskCopyName", "File it")})},
            {"Local/Notes/Notes.xml", list_of("note", {field("NoteCopyText", "&lt;p&gt;Milk&lt;/p&gt;")})}};
}

TEST(Olm, GivesEachItemAndThenWhatNoItemHolds) {
    const Recorder archive = parse(zip_of(mailbox()));
    EXPECT_EQ(archive.type, olm);
    EXPECT_TRUE(archive.outcome.ok());
    EXPECT_THAT(
        archive.listing(),
        ElementsAre("Accounts/bo/Inbox/message_00000.eml:partial",
                    AllOf(StartsWith("Local/Address Book/Contacts-1.vcf="), HasSubstr("FN:Ann Lee\r\n"),
                          HasSubstr("INTERNET:ann@example.org\r\n"), HasSubstr("OtherFax: 555 0100\r\n")),
                    StartsWith("Local/Address Book/Contacts-2.vcf="),
                    AllOf(StartsWith("Local/Calendar/Calendar-1.ics="), HasSubstr("DTSTART:20220302T120000Z"),
                          HasSubstr("ORGANIZER:mailto:ann@"), HasSubstr("ATTENDEE:mailto:bo@"),
                          HasSubstr("DESCRIPTION:Join\\nhttp://x.org/\r\n")),
                    AllOf(HasSubstr("BEGIN:VTODO"), HasSubstr("SUMMARY:File it")),
                    AllOf(StartsWith("Local/Notes/Notes-1.eml="), HasSubstr("<p>Milk</p>")),
                    "Categories.xml=<categories/>", inbox + "com.microsoft.__Attachments/y_0000=stray"));
}

TEST(Olm, MakesMailOfItsMessagesAlsoIfItWasPackedAgain) {
    for (const std::string top : {"", "Export/"}) {
        Members members = mailbox();
        for (auto& [name, bytes] : members) name.insert(0, top);
        const Recorder mail = parse(parse(zip_of(members)).children.at(0).bytes);
        EXPECT_THAT(mail.of(Field::from), ElementsAre("Ann <ann@example.org>"));
        EXPECT_THAT(mail.of(Field::to), ElementsAre("Bo <bo@example.org>", "cy@example.org"));
        EXPECT_THAT(mail.of(Field::cc), ElementsAre("Di <di@example.org>"));
        EXPECT_THAT(mail.of(Field::bcc), ElementsAre("Ed <ed@example.org>"));
        EXPECT_THAT(mail.of(Field::subject), ElementsAre("Terms"));
        EXPECT_THAT(mail.of(Field::date), ElementsAre("2022-03-01T10:15:00Z"));
        EXPECT_THAT(mail.of(Field::message_id), ElementsAre("<2@example.org>"));
        EXPECT_THAT(mail.of(Field::in_reply_to), ElementsAre("<1@example.org>"));
        EXPECT_THAT(mail.of(Field::body), ElementsAre("Pay Zoë now"));
        EXPECT_THAT(mail.of(Field::header), ElementsAre("Keywords: Red", "Novelty: kept"));
        EXPECT_THAT(mail.listing(), ElementsAre("a.txt=one", "lost.txt:partial"));
    }
}

TEST(Olm, KeepsAMemberWhoseXmlIsDamaged) {
    const std::string xml = list_of("email", {field("MessageCopySubject", "Terms") + "<a></b>rest"});
    EXPECT_THAT(parse(zip_of({{inbox + "m.xml", xml}})).listing(),
                ElementsAre("Accounts/bo/Inbox/m.eml:partial", inbox + "m.xml=" + xml));
}

TEST(Olm, IsPartialWithoutItsDirectory) {
    const std::string whole = zip_of(mailbox());
    const Recorder archive = parse(whole.substr(0, whole.find("PK\1\2")));
    EXPECT_EQ(archive.outcome.status, Status::partial);
    EXPECT_EQ(archive.listing(), parse(whole).listing());
}

TEST(Olm, ItsPartsMakeTheWhole) {
    std::mt19937 random(7);
    const std::string whole = zip_of(mailbox(), "zip:compression=store");
    for (int round = 0; round < rounds(60) && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        Scopes(round == 0 ? whole : damaged(whole, random), olm).expect_parts_make_whole(random);
    }
}

}  // namespace
}  // namespace windrow
