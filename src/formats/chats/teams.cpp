// Two forms of Teams: the chatMessage objects of Microsoft Graph, and the messages.json of a personal
// account's export, which Skype wrote too.

#include <fmt/core.h>

#include "base/ascii.h"
#include "base/json.h"
#include "base/parsing.h"
#include "formats/builtin/text/html.h"
#include "formats/chats/json_chat.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats::chats {
namespace {

constexpr size_t npos = std::string_view::npos;

// clang-format off
const KnownKeys graph_keys = {
    "id", "replyToId", "etag", "messageType", "createdDateTime", "lastModifiedDateTime", "lastEditedDateTime",
    "deletedDateTime", "chatId", "channelIdentity", "importance", "locale", "webUrl", "from", "body",
    "attachments", "mentions", "reactions", "replies", "messageHistory", "contentType", "teamsAppId", "tenantId",
    "userIdentityType", "applicationIdentityType", "visibleHistoryStartDateTime", "callId", "type", "$schema",
    "@odata.type", "@odata.context", "replies@odata.context", "replies@odata.count", "replies@odata.nextLink"};
const KnownKeys personal_keys = {
    "id", "displayName", "originalarrivaltime", "messagetype", "version", "content", "conversationid", "from",
    "amsreferences", "edittime", "deletetime", "emotions", "isserversidegenerated", "importance", "languageStamp",
    "formatVariant", "composetime", "clientmessageid", "contenttype", "type", "@type", "itemid"};
// clang-format on

/// What stands between `before` and the next quote.
std::string_view attribute_after(std::string_view markup, std::string_view before) {
    const size_t at = markup.find(before);
    if (at == npos) return {};
    markup.remove_prefix(at + before.size());
    return markup.substr(0, markup.find('"'));
}

class TeamsReader {
  public:
    explicit TeamsReader(const ChatFile& file) : file_(file), days_(file.days) {}

    void read(JsonReader& reader) {
        const auto add = [&](Json entry) { add_graph_message(entry, {}); };
        if (reader.is_at_list()) return reader.parse_elements(add);
        // The root may itself be a message.
        std::string rest = "{";
        reader.read_members([&](const std::string& key) {
            if (key == "conversations") return reader.read_elements([&] { read_personal_chat(reader); });
            if ((key == "value" || key == "messages") && reader.is_at_list())
                return reader.parse_elements(add);
            rest += fmt::format("{}{}:{}", rest.size() > 1 ? "," : "", JsonWriter().string(key).take(),
                                reader.take_text());
        });
        JsonParser parser;
        const Json root = parser.parse(rest += '}');
        if (root["messageType"]) return add(root);
        root ? note_strings(days_, root) : days_.keep(fmt::format("{} (unread).txt", file_.path), rest);
    }

  private:
    std::string text_of_html(std::string_view html, Message& message) {
        if (html.find('<') == npos && html.find('&') == npos) return std::string(html);
        TextSink text;
        FoundFiles found;
        HtmlReader reader(text, found, "utf-8", HtmlReader::Role::part);
        reader.feed(html);
        reader.finish();
        for (const FoundFiles::File& each : found.all())
            message.attachments.push_back({each.child.name, {}, days_.hold(each.bytes)});
        return std::string(trim(text.lines));
    }

    /// Cards and quoted messages are JSON within a string.
    void add_nested_details(Message& message, std::string_view name, Json value, const KnownKeys& known) {
        const std::string_view text = value.text();
        const Json inner =
            text.starts_with('{') || text.starts_with('[') ? inner_parser_.parse(text) : Json();
        add_details(message, name, inner ? inner : value, known);
    }

    const Person* graph_person(Json identity) {
        for (const std::string_view kind : {"user", "application", "device"}) {
            if (identity[kind]) return graph_person(identity[kind]);
        }
        const std::string_view name = identity["displayName"].text();
        const Json address = identity["email"] ? identity["email"] : identity["userPrincipalName"];
        return days_.person(identity["id"] ? identity["id"].text() : name, name, address.text());
    }

    void add_graph_message(Json entry, Json parent) {
        const Json place = parent ? parent : entry;
        const std::string_view channel = place["channelIdentity"]["channelId"].text();
        const std::string id(channel.empty() ? place["chatId"].text() : channel);
        Conversation& chat = days_.conversation(id.empty() ? std::string(file_.path) : id, "Teams");
        chat.id = id;
        chat.is_channel = !channel.empty();

        Message message;
        message.id = entry["id"].text();
        message.parent = parent ? parent["id"].text() : entry["replyToId"].text();
        message.time = read_time(entry["createdDateTime"].text());
        message.sender = graph_person(entry["from"]);
        const Json body = entry["body"];
        const std::string_view content = body["content"].text();
        message.body =
            body["contentType"].text() == "text" ? std::string(content) : text_of_html(content, message);
        message.is_deleted = static_cast<bool>(entry["deletedDateTime"]);
        message.is_important = entry["importance"].text() == "high" || entry["importance"].text() == "urgent";
        if (const Time edited = read_time(entry["lastEditedDateTime"].text()))
            message.edits.push_back({nullptr, edited});
        entry["mentions"].for_each([&](Json each) { graph_person(each["mentioned"]); });
        entry["reactions"].for_each([&](Json each) {
            message.add_reaction(each["reactionType"].text(), graph_person(each["user"]));
        });
        for (size_t at = 0; (at = content.find("/hostedContents/", at + 1)) != npos;)
            message.attachments.push_back({"picture"});
        entry["attachments"].for_each([&](Json each) { add_graph_attachment(message, each); });
        if (const Json event = entry["eventDetail"]) describe_event(message, chat, event);
        add_details(message, "value", entry, graph_keys);
        days_.add_from_member(chat, message);
        entry["replies"].for_each([&](Json reply) { add_graph_message(reply, entry); });
    }

    /// Graph gives only a link to a file.
    void add_graph_attachment(Message& message, Json listed) {
        const std::string_view name = listed["name"].text();
        if (listed["contentUrl"] && !name.empty()) {
            message.attachments.push_back({std::string(name), file_.files.find(file_.folder(), name)});
        } else {
            add_details(message, "name", listed["name"], graph_keys);
        }
        add_details(message, "link", listed["contentUrl"], graph_keys);
        add_nested_details(message, "content", listed["content"], graph_keys);
    }

    /// The type is such as "#microsoft.graph.membersAddedEventMessageDetail".
    void describe_event(Message& message, Conversation& chat, Json event) {
        std::string_view type = event["@odata.type"].text();
        type = type.substr(type.rfind('.') + 1);
        message.type = event_types::history;
        if (message.sender == nullptr) message.sender = graph_person(event["initiator"]);
        for (const char c : type.substr(0, type.find("EventMessageDetail"))) {
            if (c != to_lower(c)) message.body += ' ';
            message.body += to_lower(c);
        }
        event["members"].for_each([&, separator = ": "](Json each) mutable {
            const Person* member = graph_person(each);
            if (member == nullptr) return;
            chat.members.insert(member);
            message.body.append(std::exchange(separator, ", ")).append(member->shown_name());
        });
    }

    /// An id is such as "8:live:ann", alone or at the end of a URL.
    const Person* personal_account(std::string_view id, std::string_view name = {}) {
        id = id.substr(id.rfind('/') + 1);
        take_prefix(id, "8:");
        return days_.person(id, name, id);
    }

    void read_personal_chat(JsonReader& reader) {
        Conversation& chat = days_.conversation(fmt::format("{}#{}", file_.path, personal_chats_++), "Teams");
        reader.read_members([&](const std::string& key) {
            if (key == "MessageList")
                return reader.parse_elements([&](Json entry) { add_personal_message(chat, entry); });
            const Json value = reader.parse();
            if (key == "id") chat.id = value.text();
            if (key == "displayName") chat.title = value.text();
            if (key != "threadProperties") return;
            chat.name = value["topic"].text();
            days_.note(value["description"].text());
            const Json members = value["members"];
            (members.is_list() ? members : inner_parser_.parse(members.text())).for_each([&](Json each) {
                if (const Person* member =
                        personal_account((each.is_object() ? each["MemberMri"] : each).text()))
                    chat.members.insert(member);
            });
        });
        // A chat with one other person has that person's id and name.
        if (!chat.id.starts_with("8:")) return;
        if (const Person* other = personal_account(std::exchange(chat.id, {}), chat.title))
            chat.members.insert(other);
    }

    void add_personal_message(Conversation& chat, Json entry) {
        const std::string_view type = entry["messagetype"].text();
        const Json properties = entry["properties"];
        Message message;
        message.id = entry["id"].scalar();
        message.time = read_time(entry["originalarrivaltime"].text());
        std::string content(entry["content"].text());
        if (type.starts_with("ThreadActivity") || type.starts_with("Event")) {
            message.type = event_types::history;
            message.details.push_back({"event", std::string(type.substr(type.find('/') + 1))});
            // Its elements are fields, whose values must not run together.
            for (size_t at = 0; (at = content.find("><", at)) != npos; at += 3) content.insert(at + 1, " ");
        }
        // The conversation itself sends its notices.
        if (const std::string_view from = entry["from"].text(); !from.starts_with("19:"))
            message.sender = personal_account(from, entry["displayName"].text());
        message.body = type == "Text" ? content : text_of_html(content, message);
        message.is_deleted = read_unix_time(properties["deletetime"].scalar()).has_value();
        if (const Time edited = read_unix_time(properties["edittime"].scalar()))
            message.edits.push_back({nullptr, edited});
        properties["emotions"].for_each([&](Json emotion) {
            emotion["users"].for_each([&](Json user) {
                message.add_reaction(emotion["key"].text(), personal_account(user["mri"].text()));
            });
        });
        entry["amsreferences"].for_each([&](Json id) { add_media(message, id.text(), content); });
        if (const std::string_view id = attribute_after(content, "doc_id=\"");
            !id.empty() && !entry["amsreferences"])
            add_media(message, id, content);
        for (const Json object : {entry, properties}) {
            object.for_each_member([&](std::string_view key, Json value) {
                if (key != "properties" && !personal_keys.contains(key))
                    add_nested_details(message, key, value, personal_keys);
            });
        }
        days_.add_from_member(chat, message);
    }

    /// The folder `media` holds a file under its id, as "ID.1.jpeg".
    void add_media(Message& message, std::string_view id, std::string_view content) {
        const std::string name = text_of_html(attribute_after(content, "<OriginalName v=\""), message);
        const std::string own_extension = name.substr(name.rfind('.') + 1);
        Attachment attachment{name.empty() ? std::string(id) : name};
        for (const std::string_view extension : {own_extension.c_str(), "jpeg", "jpg", "png", "gif", "mp4"}) {
            for (const std::string_view view : {".1", ""}) {
                if (attachment.path.empty())
                    attachment.path =
                        file_.files.find(file_.folder(), fmt::format("media/{}{}.{}", id, view, extension));
            }
        }
        message.attachments.push_back(std::move(attachment));
    }

    const ChatFile& file_;
    Days& days_;
    JsonParser inner_parser_;
    uint64_t personal_chats_ = 0;
};

}  // namespace

void read_teams(const ChatFile& file) {
    TeamsReader teams(file);
    read_json(file, [&](JsonReader& reader) { teams.read(reader); });
}

}  // namespace windrow::formats::chats
