// The JSON of Messenger and Instagram: a folder for each conversation, with message_1.json and so on. The
// download of end-to-end encrypted chats has a file for each conversation, and other names for the same keys.

#include <algorithm>

#include "base/file.h"
#include "formats/chats/json_chat.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/names.h"

namespace windrow::formats::chats {
namespace {

const KnownKeys known_keys = {"sender_name", "senderName", "timestamp_ms", "timestamp",         "content",
                              "type",        "reactions",  "uri",          "creation_timestamp"};

std::string mended(std::string_view text) {
    std::string joined(text);
    if (!is_all_ascii(joined)) join_escaped_bytes(joined);
    return joined;
}

Json either(Json entry, std::string_view key, std::string_view other_key) {
    return entry[key] ? entry[key] : entry[other_key];
}

class FacebookReader {
  public:
    explicit FacebookReader(const ChatFile& file)
        : file_(file),
          days_(file.days),
          chat_(days_.conversation(
              std::string(base_name(file.path).starts_with("message_") ? file.folder() : file.path),
              "Facebook")) {}

    void read(JsonReader& reader) {
        size_t listed = 0;
        reader.read_members([&](const std::string& key) {
            if (key == "messages") return reader.parse_elements([&](Json entry) { add(entry); });
            const Json value = reader.parse();
            if (key == "participants") {
                value.for_each([&](Json each) {
                    if (const Person* member = person(each.is_object() ? each["name"] : each))
                        chat_.members.insert(member);
                    ++listed;
                });
            } else if (key == "title" || key == "threadName") {
                chat_.title = mended(value.text());
            } else if (key != "thread_path" && key != "thread_type") {
                note_strings(days_, value);
            }
        });
        // Between two people, the title is the name of the other one.
        if (listed > 2) chat_.name = std::exchange(chat_.title, {});
    }

  private:
    const Person* person(Json name) {
        const std::string text = mended(name.text());
        return days_.person(text, text);
    }

    void add(Json entry) {
        Message message;
        const std::string_view type = entry["type"].text();
        if (is_one_of(type, {"Subscribe", "Unsubscribe", "Call"})) message.type = event_types::history;
        message.time = read_unix_time(either(entry, "timestamp_ms", "timestamp").scalar());
        message.sender = person(either(entry, "sender_name", "senderName"));
        message.body = either(entry, "content", "text").text();
        message.is_deleted = either(entry, "is_unsent", "isUnsent").is_true();
        entry["reactions"].for_each(
            [&](Json each) { message.add_reaction(mended(each["reaction"].text()), person(each["actor"])); });
        entry.for_each_member([&](std::string_view key, Json value) {
            if (known_keys.contains(key)) return;
            add_file(message, value);
            value.for_each([&](Json each) { add_file(message, each); });
            add_details(message, key, value, known_keys);
        });
        message.body = mended(message.body);
        for (Detail& detail : message.details) detail.value = mended(detail.value);
        days_.add(chat_, message);
    }

    /// A path starts at the top of the whole download, of which the export at hand may be any part.
    void add_file(Message& message, Json listed) {
        constexpr std::string_view top = "messages/";
        const std::string uri = mended(listed["uri"].text());
        if (uri.empty()) return;
        if (uri.starts_with("http")) return message.details.push_back({"link", uri});
        const std::string_view last_two = std::string_view(uri).substr(folder_above(folder_of(uri)).size());
        std::string path = file_.files.find(file_.folder(), last_two);
        if (const size_t at = uri.find(top); path.empty() && at != std::string::npos)
            path = file_.files.find(folder_above(folder_above(file_.folder())), uri.substr(at + top.size()));
        message.attachments.push_back({std::string(base_name(uri)), std::move(path)});
    }

    const ChatFile& file_;
    Days& days_;
    Conversation& chat_;
};

}  // namespace

void read_facebook(const ChatFile& file) {
    FacebookReader facebook(file);
    read_json(file, [&](JsonReader& reader) { facebook.read(reader); });
}

}  // namespace windrow::formats::chats
