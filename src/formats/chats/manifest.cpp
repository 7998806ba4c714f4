#include "formats/chats/manifest.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/simd.h"

namespace windrow::formats::chats {
namespace {

/// Each day has one conversation, and every event names it.
constexpr std::string_view conversation_id = "1";

void put_string(std::string& out, std::string_view text) {
    if (has_byte(text, [](auto c) { return ((c >= 0) & (c < ' ')) | (c == '"') | (c == '\\'); })) {
        thread_local JsonWriter writer;
        out += writer.string(text).take();
    } else {
        ((out += '"') += text) += '"';
    }
}

/// Starts a member, or with no key an element.
std::string& put_key(std::string& out, std::string_view key = {}) {
    if (out.back() != '{' && out.back() != '[') out += ',';
    return key.empty() ? out : ((out += '"') += key) += "\":";
}

/// Leaves out an empty value, which the schema refuses in most places.
void put(std::string& out, std::string_view key, std::string_view value) {
    if (!value.empty()) put_string(put_key(out, key), value);
}

template <class List, class PutMembers>
void put_objects(std::string& out, std::string_view key, const List& list, PutMembers put_members) {
    if (list.empty()) return;
    put_key(out, key) += '[';
    for (const auto& each : list) {
        put_key(out) += '{';
        put_members(each);
        out += '}';
    }
    out += ']';
}

void put_people(std::string& out, std::span<const Person* const> people) {
    put_key(out, "participants") += '[';
    for (const Person* person : people) put_string(put_key(out), person->id);
    out += ']';
}

void put_details(std::string& out, const std::vector<Detail>& details) {
    put_objects(out, "custom", details, [&](const Detail& detail) {
        put(out, "name", detail.name.empty() ? "value" : detail.name);
        put(out, "value", detail.value);
    });
}

}  // namespace

void begin_event(std::string& out, const Message& message, Clock& clock) {
    out += '{';
    put(out, "timestamp", clock.format(message.time));
    if (message.sender != nullptr) put(out, "participant", message.sender->id);
    put(out, "body", message.body);
    put(out, "type", message.type);
    put(out, "conversation", conversation_id);
    put(out, "id", message.id);
    put(out, "parent", message.parent);
    put(out, "direction", message.direction);
    if (message.is_deleted) put_key(out, "deleted") += "true";
    if (message.is_important) put(out, "importance", "high");
    put_objects(out, "edits", message.edits, [&](const Edit& edit) {
        put(out, "participant", edit.editor->id);
        put(out, "timestamp", clock.format(edit.time));
        put(out, "previous", edit.previous);
    });
    put_objects(out, "reactions", message.reactions, [&](const Reaction& reaction) {
        put(out, "value", reaction.value);
        put_key(out, "count") += std::to_string(std::max<uint64_t>(reaction.count, reaction.people.size()));
        put_people(out, reaction.people);
    });
    put_details(out, message.details);
}

void end_event(std::string& out, std::span<const ListedAttachment> attachments) {
    put_objects(out, "attachments", attachments, [&](const ListedAttachment& attachment) {
        put(out, "id", attachment.member.name);
        put(out, "display", attachment.name);
        if (!attachment.is_missing) put_key(out, "size") += std::to_string(attachment.member.size);
        // The schema has no such member, but allows others than its own.
        put(out, "damage", attachment.member.outcome.reason);
    });
    out += '}';
}

std::string begin_manifest(const Conversation& conversation, std::string_view name,
                           std::span<const Person* const> people) {
    std::string out = "{\"version\":\"2.0.0\",\n\"participants\":[";
    for (const Person* person : people) {
        put_key(out) += "\n{";
        put(out, "id", person->id);
        put(out, "display", person->name);
        put(out, person->address.find('@') != std::string::npos ? "email" : "account_id", person->address);
        out += '}';
    }
    out += "],\n\"conversations\":[{";
    put(out, "id", conversation_id);
    put(out, "display", name);
    put(out, "platform", conversation.platform.empty() ? "Chat" : conversation.platform);
    put(out, "type", conversation.is_channel ? "channel" : "direct");
    put_people(out, people);
    std::vector<Detail> details = {{"conversation_id", conversation.id},
                                   {"title", conversation.title},
                                   {"assumed_date_order", std::string(conversation.assumed_date_order)}};
    std::erase_if(details, [](const Detail& detail) { return detail.value.empty(); });
    put_details(out, details);
    return out += "}],\n\"events\":[\n";
}

}  // namespace windrow::formats::chats
