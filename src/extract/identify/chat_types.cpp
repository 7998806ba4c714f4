#include "extract/identify/chat_types.h"

#include <algorithm>
#include <string>

#include "analysis/records/json_value.h"
#include "base/ascii.h"
#include "base/parsing.h"
#include "base/simd.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/mail_syntax.h"
#include "extract/identify/whatsapp_syntax.h"
#include "model/chat_export.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Other files are searched only this far, so that the tests cost them little.
constexpr size_t short_reach = 8 << 10;

/// What follows the first `key` that lies within at most `depth` objects and lists; else empty.
std::string_view find_value(std::string_view json, std::string_view key, int depth) {
    if (find_bytes(json, key) == npos) return {};
    for (size_t at = 0; at < json.size(); ++at) {
        depth += analysis::is_json_closer(json[at]) ? 1 : analysis::is_json_opener(json[at]) ? -1 : 0;
        if (json[at] != '"') continue;
        const size_t end = analysis::json_string_end(json, at + 1);
        if (end == npos) break;
        if (depth >= 0 && json.substr(at, end - at) == key) {
            if (std::string_view rest = trim(json.substr(end)); take_prefix(rest, ":")) return trim(rest);
        }
        at = end - 1;
    }
    return {};
}

/// Such as "1452837318.000002", in its quotes.
bool is_slack_time(std::string_view value) {
    return value.size() > 12 && value[0] == '"' && value[11] == '.' &&
           std::ranges::all_of(value.substr(1, 10), is_digit);
}

std::string_view json_chat_type(std::string_view json) {
    const std::string_view start = json.substr(0, short_reach);
    const auto has = [&](std::string_view key, int depth) { return !find_value(json, key, depth).empty(); };
    if (find_value(start, R"("messageType")", 3).starts_with('"') && has(R"("createdDateTime")", 3) &&
        find_value(json, R"("body")", 3).starts_with('{'))
        return chat_types::teams;
    if (json.starts_with('[')) {
        const bool is_slack = is_slack_time(find_value(json, R"("ts")", 2)) &&
                              find_value(json, R"("type")", 2).starts_with(R"("message")");
        return is_slack ? chat_types::slack : "";
    }
    const std::string_view first_key = trim(start.substr(1));
    if (first_key.starts_with(R"("userId")") && has(R"("MessageList")", 3)) return chat_types::teams;
    if (first_key.starts_with(R"("about")") || first_key.starts_with(R"("chats")") ||
        first_key.starts_with(R"("personal_information")")) {
        // The contacts may fill all of the head.
        const bool names_telegram = start.find("Telegram") != npos &&
                                    (has(R"("personal_information")", 1) || has(R"("contacts")", 1));
        if (names_telegram || (has(R"("list")", 2) && has(R"("messages")", 4) && has(R"("from_id")", 6)))
            return chat_types::telegram;
    }
    const bool has_participants = find_value(start, R"("participants")", 1).starts_with('[');
    if (find_value(has_participants ? json : start, R"("messages")", 1).starts_with('[')) {
        if (has(R"("sender_name")", 3) && has(R"("timestamp_ms")", 3)) return chat_types::facebook;
        if (has(R"("threadName")", 1) && has(R"("senderName")", 3)) return chat_types::facebook;
        if ((has(R"("from_id")", 3) || has(R"("actor_id")", 3)) && has(R"("text")", 3) &&
            find_value(json, R"("date")", 3).starts_with('"'))
            return chat_types::telegram;
    }
    const bool is_manifest =
        has_participants && has(R"("version")", 1) && has(R"("conversations")", 1) && has(R"("platform")", 3);
    return is_manifest ? chat_types::rsmf_manifest : "";
}

/// The root must be the first element.
bool starts_as_sms_backup(std::string_view xml) {
    const size_t root = find_bytes(xml.substr(0, short_reach), "<smses");
    if (root == npos) return false;
    for (size_t at = 0; (at = xml.find('<', at)) < root; ++at) {
        if (xml[at + 1] != '?' && xml[at + 1] != '!') return false;
    }
    return true;
}

bool has_rsmf_header(std::string_view mail) {
    const size_t at = find_bytes(mail.substr(0, short_reach), "X-RSMF-");
    if (at == npos || (at > 0 && mail[at - 1] != '\n')) return false;
    const std::string_view before = mail.substr(0, at);
    return before.find("\n\n") == npos && before.find("\n\r\n") == npos;
}

}  // namespace

std::string_view with_chats(std::string_view type, std::string_view head, std::string_view declared_type) {
    if (type == types::mail) return declared_type != type && has_rsmf_header(head) ? chat_types::rsmf : type;
    const bool is_json = type == types::json || type == types::json_lines;
    // The comma after each date makes a chat look like a table.
    const bool is_text = type == types::text || type == types::csv;
    if ((!is_json && !is_text && type != types::xml) || declared_type == chat_types::piece) return type;
    std::string decoded;
    if (head.substr(0, 16).find('\0') != npos) head = decoded = to_utf8(head);
    head.remove_prefix(blank_start_size(head));
    if (is_text) return starts_as_whatsapp(head) ? chat_types::whatsapp : type;
    if (!is_json) return starts_as_sms_backup(head) ? chat_types::sms : type;
    head = trim(head);
    const std::string_view chat =
        !head.empty() && analysis::is_json_opener(head[0]) ? json_chat_type(head) : "";
    return chat.empty() ? type : chat;
}

bool is_named_as_chat(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (name.starts_with("._")) return false;
    if (name.ends_with(".txt")) return name.find("chat") != npos || name.find("whatsapp") != npos;
    if (name.ends_with(".xml")) return name.starts_with("sms");
    return name.ends_with(".json") && (name == "result.json" || name == "rsmf_manifest.json" ||
                                       path.find("message") != npos || adjacent_parts(name));
}

}  // namespace windrow::extract
