#pragma once

#include <optional>
#include <string>
#include <string_view>

// The types of chat exports, and which other files one of them needs when it lies unpacked in a folder.
namespace windrow::inline model {

namespace chat_types {
constexpr std::string_view slack = "application/x-slack+json";
constexpr std::string_view teams = "application/x-teams+json";
constexpr std::string_view telegram = "application/x-telegram+json";
constexpr std::string_view facebook = "application/x-facebook+json";
constexpr std::string_view whatsapp = "application/x-whatsapp-chat";
constexpr std::string_view sms = "application/x-sms-backup+xml";
constexpr std::string_view rsmf = "application/x-rsmf";
constexpr std::string_view rsmf_manifest = "application/x-rsmf+json";
constexpr std::string_view archive = "application/x-chat-export+zip";
constexpr std::string_view day = "application/x-chat-day+zip";
/// No file has this type. An export declares it for a piece of itself, which is then no export again.
constexpr std::string_view piece = "application/x-chat-piece";
}  // namespace chat_types

/// The start of `path` that names the export's folder, with its last slash. No name in the file leads out of
/// that folder. Empty if a file of this type needs no other.
std::string_view chat_export_folder(std::string_view type, std::string_view path);

/// Slack cuts a conversation into files such as 2016-01-14.json, and Facebook into message_1.json and so on,
/// at places where the job's days need not end.
struct AdjacentParts {
    std::string previous;
    std::string next;
};

/// The paths that the files before and after this one would have. None unless it is named as such a part.
std::optional<AdjacentParts> adjacent_parts(std::string_view path);

}  // namespace windrow::inline model
