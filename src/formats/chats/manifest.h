#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/chats/clock.h"
#include "formats/chats/conversation.h"
#include "formats/chats/day_archive.h"

// Writes the manifest of RSMF 2.0, with a line for each participant and each event.
namespace windrow::formats::chats {

/// All of a message's event but its attachments and its last brace.
void begin_event(std::string& out, const Message& message, Clock& clock);

struct ListedAttachment {
    DayMember member;
    std::string name;
    bool is_missing;
};

void end_event(std::string& out, std::span<const ListedAttachment> attachments);

/// All that comes before the first event. `people` are all whom the day mentions, and its members.
std::string begin_manifest(const Conversation& conversation, std::string_view name,
                           std::span<const Person* const> people);

constexpr std::string_view event_separator = ",\n";
constexpr std::string_view manifest_end = "\n]}\n";

}  // namespace windrow::formats::chats
