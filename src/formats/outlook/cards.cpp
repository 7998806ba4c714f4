#include "formats/outlook/cards.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/ascii.h"
#include "base/time.h"
#include "base/utf8.h"
#include "formats/outlook/mime_writer.h"
#include "formats/outlook/other_fields.h"

namespace windrow::formats::mapi {
namespace {

/// A line of a card, and the property that fills it.
struct Line {
    std::string_view name;
    Tag tag;
};

// clang-format off
constexpr auto contact_lines = std::to_array<Line>({
    {"NICKNAME", 0x3A4F}, {"TITLE", 0x3A17}, {"ROLE", 0x3A46},
    {"TEL;TYPE=PREF", 0x3A1A}, {"TEL;TYPE=WORK", 0x3A08}, {"TEL;TYPE=WORK", 0x3A1B}, {"TEL;TYPE=WORK", 0x3A57},
    {"TEL;TYPE=HOME", 0x3A09}, {"TEL;TYPE=HOME", 0x3A2F}, {"TEL;TYPE=CELL", 0x3A1C}, {"TEL;TYPE=CAR", 0x3A1E},
    {"TEL;TYPE=PAGER", 0x3A21}, {"TEL;TYPE=FAX", 0x3A23}, {"TEL;TYPE=WORK,FAX", 0x3A24},
    {"TEL;TYPE=HOME,FAX", 0x3A25}, {"TEL;TYPE=ISDN", 0x3A2D}, {"TEL", 0x3A1F}, {"TEL;TYPE=X-CALLBACK", 0x3A02},
    {"TEL;TYPE=X-RADIO", 0x3A1D}, {"TEL;TYPE=X-TELEX", 0x3A2C}, {"TEL;TYPE=X-ASSISTANT", 0x3A2E},
    {"TEL;TYPE=X-TTY", 0x3A4B}, {"URL", 0x3A50}, {"URL", 0x3A51}, {"X-MS-IMADDRESS", 0x048062},
    {"X-MS-SPOUSE", 0x3A48}, {"X-MS-CHILD", 0x3A58}, {"X-MS-MANAGER", 0x3A4E}, {"X-MS-ASSISTANT", 0x3A30},
    {"X-MS-INTERESTS", 0x3A43}, {"X-OFFICE", 0x3A19}, {"X-ACCOUNT", 0x3A00}, {"X-CUSTOMER-ID", 0x3A4A},
    {"X-GOVERNMENT-ID", 0x3A07}, {"X-ORGANIZATION-ID", 0x3A10}, {"X-REFERRED-BY", 0x3A47},
    {"X-MS-TEXT", 0x04804F}, {"X-MS-TEXT", 0x048050}, {"X-MS-TEXT", 0x048051}, {"X-MS-TEXT", 0x048052},
    {"X-PHONETIC-FIRST-NAME", 0x04802C}, {"X-PHONETIC-LAST-NAME", 0x04802D}, {"X-PHONETIC-ORG", 0x04802E},
    {"CATEGORIES", tags::categories}, {"NOTE", tags::body},
});

constexpr auto calendar_lines = std::to_array<Line>({
    {"LOCATION", 0x028208},
    {"COMMENT", 0x028232},  // How it recurs, in words.
    {"CONTACT", 0x03811F},  // A task's owner.
    {"CONTACT", 0x08853A}, {"CONTACT", 0x088539},  // Linked people and companies.
    {"COMMENT", 0x088535},  // Billing.
    {"CATEGORIES", 0x0A8700},  // The type of a journal entry.
    {"CATEGORIES", tags::categories}, {"DESCRIPTION", tags::body},
});
// clang-format on

/// The syntax that vCard and iCalendar share.
class CardWriter {
  public:
    CardWriter(const Message& message, const AddressBook& addresses)
        : message_(message), properties_(message.properties), addresses_(addresses) {}

    std::string write_contact(std::string_view photo) {
        constexpr Tag list_name = 0x048053;
        add_line("BEGIN:VCARD");
        add_line("VERSION:3.0");
        const std::string name = properties_.first_text({tags::display_name, list_name});
        add_line("FN:" + escape(name.empty() ? message_.subject() : name));
        add_line("N:" + join({0x3A11, 0x3A06, 0x3A44, 0x3A45, 0x3A05}));
        add_joined("ORG", {0x3A16, 0x3A18});
        for (const Role& role : roles::contact) add_email(addresses_.find(properties_, role));
        add_members();
        add_joined("ADR;TYPE=WORK", {0x04804A, tags::none, 0x048045, 0x048046, 0x048047, 0x048048, 0x048049});
        add_joined("ADR;TYPE=HOME", {0x3A5E, tags::none, 0x3A5D, 0x3A59, 0x3A5C, 0x3A5B, 0x3A5A});
        add_joined("ADR", {0x3A64, tags::none, 0x3A63, 0x3A5F, 0x3A62, 0x3A61, 0x3A60});
        add_joined("ADR;TYPE=POSTAL", {0x3A2B, tags::none, 0x3A29, 0x3A27, 0x3A28, 0x3A2A, 0x3A26});
        add_day("BDAY", 0x3A42);
        add_day("X-MS-ANNIVERSARY", 0x3A41);
        add_texts(contact_lines);
        for (const std::string& field : other_fields(message_)) add_text("X-MS-TEXT", field);
        if (!photo.empty()) add_line("PHOTO;ENCODING=b:" + to_base64(photo));
        add_line("END:VCARD");
        return std::move(lines_);
    }

    std::string write_calendar(const std::string& component) {
        constexpr Tag search_key = 0x300B;
        add_line("BEGIN:VCALENDAR");
        add_line("VERSION:2.0");
        add_line("PRODID:-//Windrow//EN");
        add_line("BEGIN:" + component);
        add_text("UID", to_base64(properties_.bytes(search_key)));
        add_time("DTSTAMP", {tags::modification_time, tags::creation_time, tags::submit_time});
        add_text("SUMMARY", message_.subject());
        if (component == "VEVENT") {
            add_time("DTSTART", {0x02820D, 0x0060, 0x088516});
            add_time("DTEND", {0x02820E, 0x0061, 0x088517});
        } else if (component == "VTODO") {
            add_time("DTSTART", {0x038104});
            add_time("DUE", {0x038105});
            add_time("COMPLETED", {0x03810F});
        } else {
            add_time("DTSTART", {0x0A8706});
        }
        add_person("ORGANIZER", addresses_.author_of(message_));
        for (const Properties& recipient : message_.recipients)
            add_person("ATTENDEE", addresses_.find(recipient, roles::recipient));
        // The attendees' names, for items that were stored without their table.
        if (message_.recipients.empty()) add_text("CONTACT", properties_.text(0x028238));
        add_texts(calendar_lines);
        for (const std::string& field : other_fields(message_)) add_text("COMMENT", field);
        add_line("END:" + component);
        add_line("END:VCALENDAR");
        return std::move(lines_);
    }

  private:
    static std::string escape(std::string_view text) {
        std::string escaped;
        text = trim(text);
        for (size_t at = 0; at < text.size(); ++at) {
            const char c = text[at];
            if (text.substr(at).starts_with("\r\n")) continue;
            if (c == '\n' || c == '\r') {
                escaped += "\\n";
                continue;
            }
            if (c == '\\' || c == ',' || c == ';') escaped += '\\';
            escaped += is_ascii(c) && c < ' ' ? ' ' : c;
        }
        return escaped;
    }

    void add_line(std::string_view line) {
        constexpr size_t longest = 74;
        while (line.size() > longest) {
            const size_t size = character_start(line, longest);
            lines_.append(line.substr(0, size)).append("\r\n ");
            line.remove_prefix(size);
        }
        lines_.append(line).append("\r\n");
    }

    void add_text(std::string_view name, std::string_view text) {
        if (!trim(text).empty()) add_line(std::string(name) + ':' + escape(text));
    }

    void add_texts(std::span<const Line> lines) {
        for (const Line& line : lines) {
            for (const std::string& text : properties_.texts(line.tag)) add_text(line.name, text);
        }
    }

    std::string join(std::initializer_list<Tag> fields) const {
        std::string value;
        for (const Tag tag : fields) value += escape(properties_.text(tag)) + ';';
        value.pop_back();
        return value;
    }

    void add_joined(const std::string& name, std::initializer_list<Tag> fields) {
        const std::string value = join(fields);
        if (value.size() >= fields.size() && joined_.insert(value).second) add_line(name + ':' + value);
    }

    void add_day(std::string_view name, Tag tag) {
        // It is stored as local midnight, in UTC.
        constexpr int64_t half_day = 43'200;
        if (const auto time = properties_.time(tag))
            add_text(name, format_utc(*time + half_day).substr(0, 10));
    }

    void add_time(std::string_view name, std::initializer_list<Tag> choices) {
        for (const Tag tag : choices) {
            const std::optional<int64_t> time = properties_.time(tag);
            if (!time) continue;
            std::string text = format_utc(*time);
            std::erase_if(text, [](char c) { return c == '-' || c == ':'; });
            return add_text(name, text);
        }
    }

    void add_email(const Mailbox& mailbox) {
        add_text(mailbox.smtp.empty() ? "EMAIL;TYPE=X-MAPI" : "EMAIL;TYPE=INTERNET",
                 mailbox.smtp.empty() ? mailbox.other : mailbox.smtp);
    }

    void add_members() {
        constexpr Tag member_addresses = 0x048054;
        constexpr Tag member_links = 0x048055;
        for (const std::string& entry_id :
             properties_.values(properties_.has(member_addresses) ? member_addresses : member_links)) {
            const Mailbox member = addresses_.find(entry_id, properties_.charset);
            add_text("X-MEMBER", member.name);
            add_email(member);
        }
    }

    void add_person(const std::string& role, const Mailbox& mailbox) {
        std::string name = mailbox.name;
        std::replace_if(
            name.begin(), name.end(), [](char c) { return c == '"' || (is_ascii(c) && c < ' '); }, ' ');
        if (name.empty() && mailbox.smtp.empty()) return;
        // Outlook's own way to write that there is no address.
        const std::string address =
            mailbox.smtp.empty() ? "invalid:nomail" : "mailto:" + escape(mailbox.smtp);
        add_line(role + (name.empty() ? "" : ";CN=\"" + name + '"') + ':' + address);
    }

    const Message& message_;
    const Properties& properties_;
    const AddressBook& addresses_;
    std::set<std::string> joined_;
    std::string lines_;
};

std::string_view photo_of(const Message& contact) {
    constexpr Tag is_photo = 0x7FFF;
    if (contact.attachments.size() != 1) return {};
    const Attachment& only = contact.attachments.front();
    const bool fits = only.outcome.ok() && (only.properties.number(is_photo).value_or(0) & 0xFF) != 0;
    return fits ? only.properties.bytes(tags::attachment_data) : std::string_view();
}

}  // namespace

std::optional<Card> card_of(const Message& message, const AddressBook& addresses) {
    const Properties& properties = message.properties;
    // The plain body of such an item is made from its rich one, whenever it has one.
    const bool has_all_text = properties.has(tags::body) || (properties.bytes(tags::rtf_body).empty() &&
                                                             properties.bytes(tags::html_body).empty());
    CardWriter writer(message, addresses);
    if (message.is_a("IPM.Contact") || message.is_a("IPM.DistList") || message.is_a("IPM.AbchPerson")) {
        const std::string_view photo = photo_of(message);
        return Card{"text/vcard", ".vcf", writer.write_contact(photo),
                    has_all_text && (message.attachments.empty() || !photo.empty())};
    }
    const auto calendar = [&](const std::string& component, bool is_mail) {
        return Card{"text/calendar", ".ics", writer.write_calendar(component),
                    !is_mail && has_all_text && message.attachments.empty()};
    };
    constexpr std::string_view changed_occurrence = "IPM.OLE.CLASS.{00061055-0000-0000-C000-000000000046}";
    if (message.is_a("IPM.Appointment") || message.is_a(changed_occurrence)) return calendar("VEVENT", false);
    if (message.is_a("IPM.Schedule.Meeting")) return calendar("VEVENT", true);
    if (message.is_a("IPM.Task")) return calendar("VTODO", false);
    if (message.is_a("IPM.Activity")) return calendar("VJOURNAL", false);
    return std::nullopt;
}

}  // namespace windrow::formats::mapi
