// The manifest of Relativity's short message format, in any of its versions.

#include "base/ascii.h"
#include "base/parsing.h"
#include "formats/chats/json_chat.h"
#include "formats/chats/manifest_lists.h"

namespace windrow::formats::chats {
namespace {

const KnownKeys known_keys = {"id",           "type",      "parent",     "body",         "participant",
                              "conversation", "timestamp", "importance", "direction",    "reactions",
                              "attachments",  "edits",     "custom",     "read_receipts"};

/// The schema's own spelling, or else the last of the choices.
std::string_view choose(std::string_view value, std::initializer_list<std::string_view> choices) {
    return *std::find(choices.begin(), choices.end() - 1, value);
}

class ManifestReader {
  public:
    explicit ManifestReader(const ChatFile& file) : file_(file), days_(file.days) {}

    void read(JsonReader& reader) { read_manifest_lists(reader, *this); }

  private:
    friend void read_manifest_lists<>(JsonReader& reader, ManifestReader& lists);

    const Person* person(Json id) { return days_.person(id.scalar()); }

    void add_other(Json value) { note_strings(days_, value); }

    void add_participant(Json listed) {
        const std::string_view email = listed["email"].text();
        const std::string_view account = listed["account_id"].text();
        days_.person(listed["id"].scalar(), listed["display"].text(), email.empty() ? account : email);
        if (!email.empty()) days_.note(account);
        note_strings(days_, listed["custom"]);
    }

    void add_conversation(Json listed) {
        Conversation& chat = days_.conversation(listed["id"].scalar(), {});
        chat.id = listed["id"].scalar();
        chat.platform = listed["platform"].text();
        chat.name = listed["display"].text();
        chat.is_channel = listed["type"].text() == "channel";
        listed["participants"].for_each([&](Json id) {
            if (const Person* member = person(id)) chat.members.insert(member);
        });
        note_strings(days_, listed["custom"]);
        if (first_conversation_.empty()) first_conversation_ = chat.id;
    }

    void add_event(Json event) {
        using namespace event_types;
        Message read;
        read.type = choose(event["type"].text(), {message, join, leave, history, "disclaimer", "unknown"});
        read.id = event["id"].scalar();
        read.parent = event["parent"].scalar();
        read.time = read_time(event["timestamp"].text());
        if (!read.time) add_details(read, "timestamp", event["timestamp"], {});
        read.sender = person(event["participant"]);
        read.body = event["body"].text();
        read.direction = choose(event["direction"].text(), {"incoming", "outgoing", ""});
        read.is_deleted = event["deleted"].is_true();
        read.is_important = event["importance"].text() == "high";
        event["edits"].for_each([&](Json edit) {
            read.edits.push_back({person(edit["participant"]), read_time(edit["timestamp"].text()),
                                  std::string(edit["previous"].text())});
            add_details(read, "edited to", edit["new"], {});
        });
        event["reactions"].for_each([&](Json listed) { add_reaction(read, listed); });
        event["attachments"].for_each([&](Json listed) {
            const std::string id = listed["id"].scalar();
            const std::string_view name = listed["display"].text();
            read.attachments.push_back(
                {name.empty() ? id : std::string(name), file_.files.find(file_.folder(), id)});
        });
        event["custom"].for_each([&](Json each) {
            if (std::string value = each["value"].scalar(); !value.empty())
                read.details.push_back({each["name"].scalar(), std::move(value)});
        });
        event["read_receipts"].for_each([&](Json receipt) {
            const Person* reader = person(receipt["participant"]);
            if (reader == nullptr) return;
            read.details.push_back(
                {std::string(choose(receipt["action"].text(), {"delivered", "read"})),
                 std::string(trim(reader->shown_name() + ' ' + receipt["timestamp"].scalar()))});
        });
        add_details(read, "value", event, known_keys);
        const Json chat = event["conversation"];
        days_.add(days_.conversation(chat ? chat.scalar() : first_conversation_, {}), read);
    }

    void add_reaction(Message& message, Json listed) {
        Reaction reaction{listed["value"].scalar(), number_in<uint64_t>(listed["count"].scalar())};
        listed["participants"].for_each([&](Json id) {
            if (const Person* member = person(id)) reaction.people.push_back(member);
        });
        if (!reaction.value.empty()) message.reactions.push_back(std::move(reaction));
    }

    const ChatFile& file_;
    Days& days_;
    std::string first_conversation_;
};

}  // namespace

void read_rsmf_manifest(const ChatFile& file) {
    ManifestReader manifest(file);
    read_json(file, [&](JsonReader& reader) { manifest.read(reader); });
}

}  // namespace windrow::formats::chats
