// Slack's export: a folder for each conversation with a file for each day, and the people and channels on
// top.

#include <fmt/core.h>

#include <array>
#include <unordered_map>

#include "base/file.h"
#include "base/parsing.h"
#include "formats/chats/json_chat.h"
#include "model/parse_settings.h"

namespace windrow::formats::chats {
namespace {

constexpr size_t npos = std::string_view::npos;

// clang-format off
const KnownKeys known_keys = {
    "type", "subtype", "ts", "user", "user_profile", "username", "bot_id", "bot_profile", "app_id", "icons",
    "team", "user_team", "source_team", "client_msg_id", "thread_ts", "parent_user_id", "inviter", "edited",
    "reactions", "file", "files", "blocks", "replies", "reply_count", "reply_users", "reply_users_count",
    "latest_reply", "last_read", "unread_count", "root", "previous", "previous_message", "original", "original_ts",
    "editor_id", "edited_by", "deleted_by", "deleted_ts", "event_ts", "pinned_to", "pinned_info", "upload_reply_to",
    "id", "block_id", "action_id", "callback_id", "color", "style", "mrkdwn_in", "message_blocks", "channel_id",
    "channel_team", "author_id", "author_icon", "footer_icon", "service_icon", "thumb_url", "thumb_width",
    "thumb_height", "image_width", "image_height", "image_bytes", "video_html", "created", "timestamp"};
// clang-format on

std::string_view first_text(std::initializer_list<Json> values) {
    for (const Json& value : values) {
        if (!value.text().empty()) return value.text();
    }
    return {};
}

std::string_view name_in(Json user, Json profile) {
    return first_text({profile["real_name"], user["real_name"], profile["display_name"], user["name"]});
}

struct Channel {
    std::string id;
    /// Empty for direct messages.
    std::string name;
    std::vector<std::string> members;
};

/// What the files on top of an export say.
struct Workspace {
    std::string stamp;
    std::unordered_map<std::string, Person> users;
    /// By the names of their folders.
    std::unordered_map<std::string, Channel> channels;
    std::unordered_map<std::string, std::string> channel_names;

    void add_user(Json user) {
        const std::string id(user["id"].text());
        const Json profile = user["profile"];
        users.emplace(id,
                      Person{id, std::string(name_in(user, profile)), std::string(profile["email"].text())});
    }

    void add_channel(Json listed, bool is_direct) {
        const std::string name(listed["name"].text());
        Channel channel{std::string(listed["id"].text()), is_direct ? "" : name, {}};
        listed["members"].for_each([&](Json member) { channel.members.emplace_back(member.text()); });
        channel_names.emplace(channel.id, name);
        channels.emplace(channel.id, channel);
        channels.emplace(name, std::move(channel));
    }
};

/// The last one is kept, since each day of an unpacked export is parsed by itself.
const Workspace& load_workspace(const ChatFile& file) {
    static constexpr auto lists = std::to_array<std::string_view>(
        {"users.json", "org_users.json", "channels.json", "groups.json", "dms.json", "mpims.json"});
    static Workspace workspace;
    const std::string top(folder_above(file.folder()));
    std::string stamp;
    for (const std::string_view list : lists) (stamp += file.files.stamp(top + std::string(list))) += '\n';
    if (stamp == workspace.stamp) return workspace;

    workspace = {};
    Spool spool(file.settings.scratch);
    for (const std::string_view list : lists) {
        const std::string path = file.files.find(top, list);
        if (path.empty()) continue;
        // These files stay items, so their own reading reports any damage.
        file.files.load(path, spool);
        const auto add = [&](Json entry) {
            if (list.ends_with("users.json")) return workspace.add_user(entry);
            workspace.add_channel(entry, list == "dms.json" || list == "mpims.json");
        };
        JsonReader::read_file(
            spool.content(), [](Slice) {}, [&](JsonReader& reader) { reader.parse_elements(add); });
    }
    workspace.stamp = stamp;
    return workspace;
}

class SlackReader {
  public:
    explicit SlackReader(const ChatFile& file)
        : file_(file),
          workspace_(load_workspace(file)),
          conversation_(file.days.conversation(std::string(file.folder()), "Slack")) {
        if (!conversation_.id.empty() || file.folder().empty()) return;
        const std::string folder(base_name(file.folder().substr(0, file.folder().size() - 1)));
        const auto listed = workspace_.channels.find(folder);
        const Channel& channel =
            listed != workspace_.channels.end() ? listed->second : Channel{folder, folder, {}};
        conversation_.id = channel.id;
        conversation_.is_channel = !channel.name.empty();
        if (conversation_.is_channel) conversation_.name = '#' + channel.name;
        for (const std::string& id : channel.members) {
            if (!id.empty()) conversation_.members.insert(person(id));
        }
    }

    void add(Json entry) {
        const std::string_view subtype = entry["subtype"].text();
        // The API wraps the new state of an edited message.
        const Json current = entry["message"].is_object() ? entry["message"] : entry;
        Message message;
        message.type = type_of(subtype);
        message.id = entry["ts"].scalar();
        message.time = read_unix_time(message.id);
        message.sender = sender_of(current);
        append_text(message.body, current["text"].text());
        if (const std::string_view thread = current["thread_ts"].text(); thread != current["ts"].text())
            message.parent = thread;
        if (subtype == "message_changed" || subtype == "message_deleted") {
            add_change(message, entry, subtype == "message_deleted");
        } else if (const Json edit = current["edited"]) {
            message.edits.push_back({person(edit["user"].text()), read_unix_time(edit["ts"].text())});
        }
        message.is_deleted |= subtype == "tombstone";
        current["reactions"].for_each([&](Json reaction) { add_reaction(message, reaction); });
        add_content(message, current);
        file_.days.add(conversation_, message);
    }

  private:
    static std::string_view type_of(std::string_view subtype) {
        if (subtype.ends_with("_join")) return event_types::join;
        if (subtype.ends_with("_leave")) return event_types::leave;
        const bool is_notice = subtype.starts_with("channel_") || subtype.starts_with("group_");
        return is_notice ? event_types::history : event_types::message;
    }

    const Person* person(std::string_view id, std::string_view name = {}) {
        const auto user = workspace_.users.find(std::string(id));
        if (user == workspace_.users.end()) return file_.days.person(id, name);
        return file_.days.person(id, user->second.name, user->second.address);
    }

    const Person* sender_of(Json entry) {
        if (const std::string_view id = first_text({entry["user"], entry["comment"]["user"]}); !id.empty()) {
            const Json profile = entry["user_profile"];
            return person(id, name_in(profile, profile));
        }
        // One bot may post under several names.
        const std::string_view name = first_text({entry["username"], entry["bot_profile"]["name"]});
        return name.empty() ? person(entry["bot_id"].text()) : person(name, name);
    }

    /// An export with edit logs has an entry of its own for each edit and deletion.
    void add_change(Message& message, Json entry, bool is_deletion) {
        Json before;
        for (const std::string_view key : {"previous", "previous_message", "original"}) {
            if (!before) before = entry[key];
        }
        if (message.sender == nullptr) message.sender = sender_of(before);
        Edit edit{person(first_text({entry["editor_id"], entry["edited_by"], entry["deleted_by"]})),
                  message.time};
        append_text(edit.previous, before["text"].text());
        message.edits.push_back(std::move(edit));
        message.is_deleted = is_deletion;
        const Time sent =
            read_unix_time(first_text({entry["original_ts"], entry["deleted_ts"], before["ts"]}));
        if (const std::string time = file_.days.clock().format(sent); !time.empty())
            message.details.push_back({"first sent", time});
        if (is_deletion) add_content(message, before);
    }

    void add_reaction(Message& message, Json listed) {
        Reaction reaction{fmt::format(":{}:", listed["name"].text()),
                          number_in<uint64_t>(listed["count"].scalar())};
        listed["users"].for_each([&](Json id) {
            if (const Person* user = person(id.text())) reaction.people.push_back(user);
        });
        message.reactions.push_back(std::move(reaction));
    }

    void add_content(Message& message, Json entry) {
        const size_t earlier = message.details.size();
        if (entry["file"].is_object()) add_file(message, entry["file"]);
        entry["files"].for_each([&](Json listed) { add_file(message, listed); });
        entry["blocks"].for_each([&](Json block) {
            if (block["type"].text() != "rich_text" || entry["text"].text().empty())
                add_details(message, "text", block, known_keys);
        });
        entry.for_each_member([&](std::string_view key, Json value) {
            if (key != "text" && !known_keys.contains(key)) add_details(message, key, value, known_keys);
        });
        for (Detail& detail : std::span(message.details).subspan(earlier))
            append_text(detail.value, std::exchange(detail.value, {}));
    }

    /// Slack's own export holds only links, but tools that fetch the files put them in one of two places.
    void add_file(Message& message, Json listed) {
        const std::string_view id = listed["id"].text();
        Attachment attachment{std::string(first_text({listed["name"], listed["title"], listed["id"]}))};
        attachment.path = file_.files.find(folder_above(file_.folder()),
                                           fmt::format("__uploads/{}/{}", id, attachment.name));
        if (attachment.path.empty())
            attachment.path =
                file_.files.find(file_.folder(), fmt::format("attachments/{}-{}", id, attachment.name));
        if (listed["title"].text() != attachment.name)
            add_details(message, "title", listed["title"], known_keys);
        for (const std::string_view key :
             {"subject", "from", "to", "cc", "plain_text", "preview", "initial_comment", "permalink"})
            add_details(message, key, listed[key], known_keys);
        message.attachments.push_back(std::move(attachment));
    }

    /// Slack escapes three characters, and writes mentions and links in angle brackets.
    void append_text(std::string& out, std::string_view text) {
        for (size_t at = 0; (at = std::ranges::find_if(text, [](char c) { return c == '<' || c == '&'; }) -
                                  text.begin()) < text.size();) {
            out += text.substr(0, at);
            text.remove_prefix(at);
            const size_t end = text[0] == '<' ? text.find_first_of("<>", 1) : npos;
            if (end != npos && text[end] == '>') {
                append_reference(out, text.substr(1, end - 1));
                text.remove_prefix(end + 1);
            } else if (take_prefix(text, "&lt;")) {
                out += '<';
            } else if (take_prefix(text, "&gt;")) {
                out += '>';
            } else {
                out += text[0];
                if (!take_prefix(text, "&amp;")) text.remove_prefix(1);
            }
        }
        out += text;
    }

    void append_reference(std::string& out, std::string_view reference) {
        std::string_view target = reference.substr(0, reference.find('|'));
        const std::string_view label = reference.substr(std::min(target.size() + 1, reference.size()));
        if (take_prefix(target, "@") && !target.empty()) {
            (out += '@') += person(target, label)->shown_name();
        } else if (take_prefix(target, "#")) {
            const auto known = workspace_.channel_names.find(std::string(target));
            (out += '#') += !label.empty()                            ? label
                            : known != workspace_.channel_names.end() ? known->second
                                                                      : target;
        } else if (take_prefix(target, "!")) {
            label.empty() ? (out += '@') += target : out += label;
        } else {
            take_prefix(target, "mailto:");
            if (label.empty() || label == target) return append_text(out, target);
            append_text(out, label);
            append_text(out += " (", target);
            out += ')';
        }
    }

    const ChatFile& file_;
    const Workspace& workspace_;
    Conversation& conversation_;
};

}  // namespace

void read_slack(const ChatFile& file) {
    SlackReader slack(file);
    read_json(file,
              [&](JsonReader& reader) { reader.parse_elements([&](Json entry) { slack.add(entry); }); });
}

}  // namespace windrow::formats::chats
