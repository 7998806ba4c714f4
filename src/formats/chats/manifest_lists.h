#pragma once

#include <string>

#include "formats/chats/json.h"

namespace windrow::formats::chats {

/// Shows `lists` each entry of the three lists of an RSMF manifest, and the manifest's other members.
template <class Lists>
void read_manifest_lists(JsonReader& reader, Lists& lists) {
    reader.read_members([&](const std::string& key) {
        if (key == "participants")
            return reader.parse_elements([&](Json each) { lists.add_participant(each); });
        if (key == "conversations")
            return reader.parse_elements([&](Json each) { lists.add_conversation(each); });
        if (key == "events") return reader.parse_elements([&](Json each) { lists.add_event(each); });
        if (const Json value = reader.parse(); key != "version") lists.add_other(value);
    });
}

}  // namespace windrow::formats::chats
