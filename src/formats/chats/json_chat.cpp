#include "formats/chats/json_chat.h"

#include <fmt/core.h>

#include <algorithm>

#include "extract/charset/charset.h"
#include "model/parse_settings.h"

namespace windrow::formats::chats {
namespace {

/// Platforms say the same in several ways. The search for that is bounded, so that its time is linear.
bool is_repeated(const Message& message, std::string_view text, bool is_string) {
    constexpr size_t most_compared = 32;
    constexpr size_t most_searched = 16 << 10;
    if (!is_string) return false;
    if (std::string_view(message.body).substr(0, most_searched).find(text) != std::string_view::npos)
        return true;
    const std::span recent = std::span(message.details).last(std::min(message.details.size(), most_compared));
    return std::ranges::find(recent, text, &Detail::value) != recent.end();
}

}  // namespace

void read_json(const ChatFile& file, const std::function<void(JsonReader&)>& read) {
    constexpr size_t head_size = 4096;
    Content content = file.content;
    Spool decoded(file.settings.scratch);
    // PowerShell saves UTF-16.
    if (std::string head; !extract::non_ascii_charset(content.read(0, head_size, head)).empty()) {
        extract::Decoder decoder({}, [&](std::string_view utf8) { decoded.append(utf8); });
        content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
        decoder.finish();
        content = decoded.content();
    }
    const auto keep_unread = [&](Slice range) {
        file.days.report(
            fmt::format("the JSON of {} is damaged or cut short at byte {}", file.path, range.begin));
        if (range.begin == range.end) return;
        const std::string name = fmt::format("{} (unread).txt", file.path);
        read_range(content, range, [&](std::string_view bytes) { file.days.keep(name, bytes); });
        file.days.keep(name, "\n");
    };
    JsonReader::read_file(content, keep_unread, read);
}

void add_details(Message& message, std::string_view name, Json value, const KnownKeys& known) {
    if (value.is_object()) {
        value.for_each_member([&](std::string_view key, Json member) {
            if (!known.contains(key)) add_details(message, key, member, known);
        });
    } else if (value.is_list()) {
        value.for_each([&](Json element) { add_details(message, name, element, known); });
    } else if (std::string text = value.scalar();
               !text.empty() && !is_repeated(message, text, !value.text().empty())) {
        message.details.push_back({std::string(name), std::move(text)});
    }
}

void note_strings(Days& days, Json value) {
    days.note(value.text());
    value.for_each([&](Json element) { note_strings(days, element); });
    value.for_each_member([&](std::string_view /*key*/, Json member) { note_strings(days, member); });
}

}  // namespace windrow::formats::chats
