#include "formats/olm/to_mapi.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/parsing.h"
#include "base/time.h"
#include "extract/identify/mail_syntax.h"
#include "extract/identify/text_types.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/builtin/text/html.h"
#include "formats/outlook/addresses.h"
#include "formats/sdk/text_sink.h"

// Microsoft has not published the format. A field's name is "OPF", its record's kind, "Copy" and the rest.
namespace windrow::formats::olm {
namespace {

using namespace mapi;

constexpr size_t npos = std::string_view::npos;

using TagsByField = std::map<std::string_view, Tag>;

// clang-format off
const std::map<std::string_view, std::string_view> classes = {
    {"email", "IPM.Note"}, {"contact", "IPM.Contact"}, {"group", "IPM.DistList"},
    {"appointment", "IPM.Appointment"}, {"task", "IPM.Task"}, {"note", "IPM.StickyNote"},
};

const TagsByField text_tags = {
    {"MessageSubject", tags::subject}, {"MessageThreadTopic", 0x0070}, {"MessageMessageID", 0x1035},
    {"MessageInReplyTo", 0x1042}, {"MessageReferences", 0x1039}, {"MessageDisplayTo", 0x0E04},
    {"CalendarEventSummary", tags::subject}, {"CalendarEventLocation", 0x028208},
    {"TaskName", tags::subject}, {"NoteTitle", tags::subject}, {"GroupDisplayName", tags::display_name},
    {"ContactDisplayName", tags::display_name}, {"ContactFirstName", 0x3A06}, {"ContactMiddleName", 0x3A44},
    {"ContactLastName", 0x3A11}, {"ContactTitle", 0x3A45}, {"ContactNickName", 0x3A4F},
    {"ContactBusinessCompany", 0x3A16}, {"ContactBusinessDepartment", 0x3A18}, {"ContactBusinessTitle", 0x3A17},
    {"ContactBusinessPhone", 0x3A08}, {"ContactBusinessFax", 0x3A24}, {"ContactHomePhone", 0x3A09},
    {"ContactCellPhone", 0x3A1C}, {"ContactBusinessHomePage", 0x3A51}, {"ContactHomeWebPage", 0x3A50},
    {"ContactBusinessStreetAddress", 0x048045}, {"ContactBusinessCity", 0x048046},
    {"ContactBusinessState", 0x048047}, {"ContactBusinessZip", 0x048048}, {"ContactBusinessCountry", 0x048049},
    {"ContactHomeStreetAddress", 0x3A5D}, {"ContactHomeCity", 0x3A59}, {"ContactHomeState", 0x3A5C},
    {"ContactHomeZip", 0x3A5B}, {"ContactHomeCountry", 0x3A5A},
    // Either body may be plain or HTML, whatever its name says.
    {"MessageBody", tags::body}, {"CalendarEventDescriptionPlain", tags::body}, {"TaskNotePlain", tags::body},
    {"ContactNotesPlain", tags::body}, {"NoteText", tags::body},
    {"MessageHTMLBody", tags::html_body}, {"CalendarEventDescription", tags::html_body},
    {"TaskNote", tags::html_body}, {"ContactNotes", tags::html_body},
};

const TagsByField time_tags = {
    {"MessageSentTime", tags::submit_time}, {"MessageReceivedTime", tags::delivery_time},
    {"MessageModDate", tags::modification_time}, {"NoteModDate", tags::modification_time},
    {"CalendarEventStartTime", 0x02820D}, {"CalendarEventEndTime", 0x02820E},
    {"TaskStartDateTime", 0x038104}, {"TaskDueDateTime", 0x038105}, {"TaskCompletedDateTime", 0x03810F},
    {"NoteCreationDate", tags::creation_time}, {"ContactBirthday", 0x3A42}, {"ContactAnniversary", 0x3A41},
};

const std::map<std::string_view, RecipientType> recipient_types = {
    {"MessageToAddresses", RecipientType::to}, {"MessageCCAddresses", RecipientType::cc},
    {"MessageBCCAddresses", RecipientType::bcc}, {"CalendarEventAttendeeList", RecipientType::to},
};
// clang-format on

/// Whether the field holds only a flag, an id or a time that Outlook keeps for itself.
bool is_bookkeeping(std::string_view name) {
    constexpr auto signs =
        std::to_array<std::string_view>({"Get", "ModDate", "ThreadIndex", "UUID", "ExchangeID", "ChangeKey",
                                         "ContactImage", "TimeZone", "Color"});
    return std::ranges::any_of(signs, [&](std::string_view sign) { return name.find(sign) != npos; });
}

void set_text(Properties& properties, Tag tag, std::string_view utf8) {
    if (!trim(utf8).empty()) properties.set(tag, types::narrow_string, std::string(utf8));
}

/// An element with a name and an address.
struct Person {
    std::string_view name;
    std::string_view address;

    void set_as(const Role& role, Properties& properties) const {
        set_text(properties, role.name, name);
        set_text(properties, role.type, address.starts_with('/') ? "EX" : "SMTP");
        set_text(properties, role.address, address);
    }

    std::string text() const { return std::string(trim(std::string(name) + ' ' + std::string(address))); }
};

std::vector<Person> people_in(const Node& field) {
    std::vector<Person> people;
    for (const Node& each : field.children)
        people.push_back({each.attribute("Name"), each.attribute("Address")});
    if (const std::string_view text = trim(field.text); !text.empty())
        people.push_back(text.find('@') == npos ? Person{text, {}} : Person{{}, text});
    return people;
}

/// All its text and attributes, at any depth, but for flags.
void collect_texts(const Node& node, std::vector<std::string>& texts) {
    const std::string_view text = trim(node.text);
    const bool is_flag = text.size() <= 3 && text.find_first_not_of("-01E") == npos;
    if (is_bookkeeping(node.name)) return;
    if (!is_flag) texts.emplace_back(text);
    for (const Node& attribute : node.attributes) collect_texts(attribute, texts);
    for (const Node& child : node.children) collect_texts(child, texts);
}

class Converter {
  public:
    explicit Converter(const Attach& attach) : attach_(attach) {}

    Message convert(const Node& record) {
        set_text(properties_, tags::message_class, classes.at(record.name));
        for (const Node& field : record.children) add(field);
        settle_bodies();
        if (record.name != "email" && record.name != "note") fold_html_into_plain();
        for (auto& [tag, texts] : lists_) properties_.set(tag, types::narrow_string, std::move(texts));
        message_.settle_charsets("utf-8");
        return std::move(message_);
    }

  private:
    void add(const Node& field) {
        std::string name = field.name.substr(field.name.starts_with("OPF") ? 3 : 0);
        const size_t copy = name.find("Copy");
        const std::string label = name.substr(copy == npos ? 0 : copy + 4);
        if (copy != npos) name.erase(copy, 4);
        if (add_state(name, trim(field.text)) || add_text(name, field.text) || add_people(name, field) ||
            add_files(name, field))
            return;
        const bool is_category = name.ends_with("CategoryList");
        std::vector<std::string> texts;
        collect_texts(field, texts);
        for (std::string& text : texts) add_to_list(is_category ? "Keywords" : label, std::move(text));
    }

    void add_to_list(std::string_view label, std::string text) {
        lists_[properties_.tag_for_name(public_strings_set, label)].push_back(std::move(text));
    }

    /// A yes is written as "1", "1E0" or "true". Priorities run from 1 for the highest to 5.
    bool add_state(std::string_view name, std::string_view text) {
        const auto set_number = [&](Tag tag, int64_t number) {
            properties_.set(tag, types::integer, std::string(bytes_of(number)));
        };
        if (text.empty()) return false;
        const int number = text == "true" ? 1 : number_in<int>(text);
        if (name == "MessageGetIsRead") {
            set_number(tags::message_flags, number > 0 ? read_flag : 0);
        } else if (name == "MessageGetPriority" && number > 0) {
            set_number(tags::importance, number < 3 ? 2 : number == 3 ? 1 : 0);
        } else if (name == "MessageGetFlagStatus" && number > 0) {
            set_number(tags::flag_status, number);
        } else if (name == "MessageThreadIndex") {
            properties_.set(tags::conversation_index, types::binary, decode_base64(text));
        } else {
            return false;
        }
        return true;
    }

    bool add_text(std::string_view name, const std::string& text) {
        if (const auto found = text_tags.find(name);
            found != text_tags.end() && !properties_.has(found->second)) {
            const bool is_id = name == "MessageMessageID" || name == "MessageInReplyTo";
            const bool lacks_brackets = is_id && !trim(text).empty() && text.find('<') == npos;
            set_text(properties_, found->second, lacks_brackets ? '<' + std::string(trim(text)) + '>' : text);
            return true;
        }
        const auto found = time_tags.find(name);
        // Times are in UTC, and do not say so.
        const std::optional<Period> time = found == time_tags.end() ? std::nullopt : parse_period(trim(text));
        if (!time) return false;
        const int64_t ticks = (time->first + seconds_from_1601_to_1970) * ticks_per_second;
        properties_.set(found->second, types::time, std::string(bytes_of(ticks)));
        return true;
    }

    bool add_people(std::string_view name, const Node& field) {
        const std::vector<Person> people = people_in(field);
        if (const auto type = recipient_types.find(name); type != recipient_types.end()) {
            for (const Person& person : people) {
                Properties& row = message_.recipients.emplace_back();
                row.set(recipient_type, types::integer, std::string(1, static_cast<char>(type->second)));
                person.set_as(roles::recipient, row);
            }
        } else if (name == "MessageFromAddresses" || name == "CalendarEventOrganizer" ||
                   name == "MessageSenderAddress") {
            if (!people.empty())
                people[0].set_as(name == "MessageSenderAddress" ? roles::sender : roles::author, properties_);
            for (size_t place = 1; place < people.size(); ++place) add_to_list("From", people[place].text());
        } else if (name.starts_with("Contact") && name.find("EmailAddress") != npos) {
            for (const Person& person : people) add_contact_address(person);
        } else {
            return false;
        }
        return true;
    }

    void add_contact_address(const Person& person) {
        const size_t place = contact_addresses_.size();
        if (person.address.empty() || !contact_addresses_.insert(person.address).second) return;
        if (place < roles::contact.size()) return person.set_as(roles::contact[place], properties_);
        add_to_list("Email", person.text());
    }

    bool add_files(std::string_view name, const Node& field) {
        constexpr Tag is_photo = 0x7FFF;
        const std::string_view text = trim(field.text);
        if (name.ends_with("AttachmentList")) {
            for (const Node& each : field.children) add_attachment(each);
            return true;
        }
        if (text.empty()) return false;
        Attachment file;
        if (name == "ContactAddPicture") {
            file.properties.set(tags::attachment_data, types::binary, decode_base64(text));
            file.properties.set(is_photo, types::boolean, std::string(1, '\1'));
        } else if (text.find("com.microsoft.__") == npos || !attach_(text, file)) {
            // Otherwise it names a member, as an invitation does its iCalendar file.
            return false;
        }
        message_.attachments.push_back(std::move(file));
        return true;
    }

    void add_attachment(const Node& listed) {
        constexpr Tag long_file_name = 0x3707;
        constexpr Tag media_type = 0x370E;
        constexpr Tag content_id = 0x3712;
        Attachment& file = message_.attachments.emplace_back();
        set_text(file.properties, long_file_name, listed.attribute("AttachmentName"));
        set_text(file.properties, media_type, listed.attribute("ContentType"));
        set_text(file.properties, content_id, listed.attribute("ContentID"));
        attach_(listed.attribute("URL"), file);
    }

    void settle_bodies() {
        const std::string_view plain = properties_.bytes(tags::body);
        const std::string_view html = properties_.bytes(tags::html_body);
        const bool is_html = extract::type_of_text(plain).ends_with("html") ||
                             (trim(plain).starts_with('<') && plain.find("</") != npos) ||
                             (plain == html && (plain.find("<br") != npos || plain.find("</") != npos));
        if (is_html) {
            if (plain != html) set_text(properties_, tags::html_body, std::string(html).append(plain));
            properties_.set(tags::body, types::narrow_string, std::string());
        }
    }

    /// A card has only plain text, so that takes the lines that only the HTML has, such as link targets.
    void fold_html_into_plain() {
        TextSink text;
        FoundFiles files;
        HtmlReader reader(text, files, "utf-8", HtmlReader::Role::part);
        reader.feed(properties_.bytes(tags::html_body));
        reader.finish();
        std::string body(properties_.bytes(tags::body));
        std::unordered_set<std::string_view> known;
        for (std::string_view rest = properties_.bytes(tags::body); !rest.empty();)
            known.insert(trim(extract::take_line(rest, '\n')));
        for (std::string_view rest = text.lines; !rest.empty();) {
            const std::string_view line = trim(extract::take_line(rest, '\n'));
            if (!known.contains(line)) body.append("\n").append(line);
        }
        properties_.set(tags::body, types::narrow_string, std::move(body));
        properties_.set(tags::html_body, types::narrow_string, std::string());
        for (const FoundFiles::File& found : files.all()) {
            Attachment& file = message_.attachments.emplace_back();
            file.properties.set(tags::attachment_data, types::binary, found.bytes);
            file.outcome = found.outcome;
        }
    }

    const Attach& attach_;
    Message message_;
    Properties& properties_ = message_.properties;
    std::map<Tag, std::vector<std::string>> lists_;
    std::unordered_set<std::string_view> contact_addresses_;
};

}  // namespace

mapi::Message to_mapi(const Node& record, const Attach& attach) {
    return Converter(attach).convert(record);
}

}  // namespace windrow::formats::olm
