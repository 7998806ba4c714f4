#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <unordered_set>

#include "formats/chats/chat_file.h"
#include "formats/chats/json.h"

// What the readers of JSON share, so that they lose nothing that they do not know.
namespace windrow::formats::chats {

/// As JsonReader::read_file, in any charset. What cannot be parsed becomes a child, and the export partial.
void read_json(const ChatFile& file, const std::function<void(JsonReader&)>& read);

/// The keys whose values a reader has dealt with, or that hold nothing to search for.
using KnownKeys = std::unordered_set<std::string_view>;

/// Adds the strings and numbers of `value` at any depth, but not those that the message has already.
void add_details(Message& message, std::string_view name, Json value, const KnownKeys& known);

/// Adds the strings of a value that belongs to no message to the export's own text.
void note_strings(Days& days, Json value);

}  // namespace windrow::formats::chats
