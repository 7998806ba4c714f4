// Telegram Desktop's result.json, of one chat or of a whole account.

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/parsing.h"
#include "formats/chats/json_chat.h"

namespace windrow::formats::chats {
namespace {

// clang-format off
const KnownKeys known_keys = {
    "id", "type", "date", "date_unixtime", "from", "from_id", "actor", "actor_id", "action", "text_entities",
    "edited", "edited_unixtime", "reply_to_message_id", "reply_to_peer_id", "message_id", "reactions", "photo",
    "file", "contact_vcard", "file_name", "thumbnail", "file_size", "photo_file_size", "thumbnail_file_size",
    "mime_type", "media_type", "width", "height"};
// clang-format on

class TelegramReader {
  public:
    explicit TelegramReader(const ChatFile& file) : file_(file), days_(file.days) {}

    /// The file's root is a chat, or an account that lists its chats.
    void read_chat(JsonReader& reader, bool is_root) {
        Conversation& chat = days_.conversation(std::to_string(chats_++), "Telegram");
        std::string type;
        reader.read_members([&](const std::string& key) {
            if (key == "messages") {
                reader.parse_elements([&](Json entry) { add(chat, entry); });
            } else if (key == "name" || key == "type" || key == "id") {
                (key == "name" ? chat.name : key == "id" ? chat.id : type) = reader.parse().scalar();
            } else if (is_root && (key == "chats" || key == "left_chats")) {
                read_list(reader);
            } else if (is_root && (reader.is_at_object() || reader.is_at_list())) {
                days_.keep(fmt::format("{}{}.json", file_.folder(), key), reader.take_text());
            } else {
                note_strings(days_, reader.parse());
            }
        });
        if (chat.members.empty()) days_.note(chat.name);
        chat.is_channel = type.ends_with("group") || type.ends_with("channel");
        if (type == "personal_chat" || type == "bot_chat") add_other_party(chat);
    }

  private:
    void read_list(JsonReader& reader) {
        reader.read_members([&](const std::string& key) {
            if (key != "list") return note_strings(days_, reader.parse());
            reader.read_elements([&] { read_chat(reader, false); });
        });
    }

    /// Such a chat has the id and the name of the other party, who may never have written.
    void add_other_party(Conversation& chat) {
        const bool has_written = std::ranges::any_of(chat.members, [&](const Person* member) {
            return member->name == chat.name || member->id == "user" + chat.id;
        });
        if (!has_written && chat.members.size() < 2)
            chat.members.insert(days_.person("user" + chat.id, chat.name));
        chat.title = std::exchange(chat.name, {});
        chat.id.clear();
    }

    const Person* person(Json id, Json name) {
        return days_.person(id ? id.scalar() : name.scalar(), name.text());
    }

    /// Exports before 2022 have only the time on the exporting computer's clock.
    static Time time_in(Json entry, std::string_view unix_key, std::string_view key) {
        const Json unix_time = entry[unix_key];
        if (unix_time) return read_unix_time(unix_time.scalar());
        // They also give this date for a message that was never edited.
        const std::string_view text = entry[key].text();
        return text.starts_with("1970-") ? std::nullopt : read_time(text);
    }

    void add(Conversation& chat, Json entry) {
        Message message;
        message.id = entry["id"].scalar();
        message.parent = entry["reply_to_message_id"].scalar();
        message.time = time_in(entry, "date_unixtime", "date");
        if (const std::string_view action = entry["action"].text(); !action.empty()) {
            message.type = action.starts_with("join_") ? event_types::join : event_types::history;
            message.sender = person(entry["actor_id"], entry["actor"]);
            message.body = action;
            std::ranges::replace(message.body, '_', ' ');
        } else {
            message.sender = person(entry["from_id"], entry["from"]);
        }
        add_text(message, entry["text"]);
        if (const Time edited = time_in(entry, "edited_unixtime", "edited"))
            message.edits.push_back({nullptr, edited});
        entry["reactions"].for_each([&](Json listed) { add_reaction(message, listed); });
        entry.for_each_member([&](std::string_view key, Json value) {
            if (key == "photo" || key == "file" || key == "contact_vcard") add_file(message, entry, key);
            if (key != "text" && !known_keys.contains(key)) add_details(message, key, value, known_keys);
        });
        days_.add_from_member(chat, message);
    }

    /// A text with any formatting is a list of runs.
    static void add_text(Message& message, Json text) {
        if (!message.body.empty() && (text.is_list() || !text.text().empty())) message.body += '\n';
        message.body += text.text();
        text.for_each([&](Json run) {
            message.body += run.is_object() ? run["text"].text() : run.text();
            add_details(message, "link", run["href"], known_keys);
        });
    }

    void add_reaction(Message& message, Json listed) {
        const std::string_view emoji = listed["emoji"].text();
        Reaction reaction{std::string(emoji.empty() ? "custom" : emoji),
                          number_in<uint64_t>(listed["count"].scalar())};
        listed["recent"].for_each([&](Json each) {
            if (const Person* user = person(each["from_id"], each["from"])) reaction.people.push_back(user);
        });
        message.reactions.push_back(std::move(reaction));
    }

    /// In place of a path there may be a sentence in parentheses, which says why the file was left out.
    void add_file(Message& message, Json entry, std::string_view key) {
        const std::string_view path = entry[key].text();
        std::string_view name = key == "file" ? entry["file_name"].text() : "";
        if (name.empty()) name = path.empty() || path.starts_with('(') ? key : base_name(path);
        message.attachments.push_back({std::string(name), file_.files.find(file_.folder(), path)});
    }

    const ChatFile& file_;
    Days& days_;
    uint64_t chats_ = 0;
};

}  // namespace

void read_telegram(const ChatFile& file) {
    TelegramReader telegram(file);
    read_json(file, [&](JsonReader& reader) { telegram.read_chat(reader, true); });
}

}  // namespace windrow::formats::chats
