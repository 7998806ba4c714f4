#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/content.h"

// What the readers of all platforms make of their files. It follows RSMF's manifest. All text is UTF-8.
namespace windrow::formats::chats {

/// Milliseconds since 1970.
using Time = std::optional<int64_t>;

struct Person {
    /// Never empty.
    std::string id;
    std::string name;
    /// An email address, or else a telephone number or the name of an account.
    std::string address;

    const std::string& shown_name() const { return !name.empty() ? name : !address.empty() ? address : id; }
};

struct Conversation {
    /// Its place among those of its export.
    uint64_t number = 0;
    std::string id;
    std::string platform;
    /// What all its members call it. If that is empty, it is named after them.
    std::string name;
    /// What only this export calls it. Unlike the name, it does not tell duplicates apart.
    std::string title;
    bool is_channel = false;
    std::set<const Person*> members;
    /// "day-first", "month-first" or "year-first", if the export leaves the order of its dates open.
    std::string_view assumed_date_order;
};

struct Attachment {
    std::string name;
    /// Where it lies in the export. If both are empty, the export lacks it.
    std::string path = {};
    std::optional<Slice> held = {};
};

struct Edit {
    const Person* editor = nullptr;
    Time time = {};
    std::string previous = {};
};

struct Reaction {
    std::string value;
    uint64_t count = 0;
    std::vector<const Person*> people = {};
};

/// Anything else that a message holds, such as a poll or the preview of a link.
struct Detail {
    std::string name;
    std::string value;
};

namespace event_types {
constexpr std::string_view message = "message";
constexpr std::string_view join = "join";
constexpr std::string_view leave = "leave";
/// Any other notice from the platform.
constexpr std::string_view history = "history";
}  // namespace event_types

struct Message {
    std::string_view type = event_types::message;
    std::string id;
    /// The id of the message that it answers.
    std::string parent;
    Time time;
    const Person* sender = nullptr;
    std::string body;
    /// "incoming" or "outgoing", if the export says.
    std::string_view direction;
    bool is_deleted = false;
    bool is_important = false;
    std::vector<Edit> edits;
    std::vector<Reaction> reactions;
    std::vector<Attachment> attachments;
    std::vector<Detail> details;

    /// Adds to the last reaction if that has the same value. `person` may be null.
    void add_reaction(std::string_view value, const Person* person) {
        if (value.empty()) return;
        if (reactions.empty() || reactions.back().value != value) reactions.push_back({std::string(value)});
        ++reactions.back().count;
        if (person != nullptr) reactions.back().people.push_back(person);
    }
};

}  // namespace windrow::formats::chats
