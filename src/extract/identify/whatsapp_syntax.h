#pragma once

#include <array>
#include <optional>
#include <string_view>

// What identification and the reader of WhatsApp's text must agree on.
namespace windrow::extract {

/// The left-to-right mark. On an iPhone it starts what the app wrote and no person did.
constexpr std::string_view whatsapp_mark = "\u200E";

/// The first line of a message: "[20.06.19, 15:58:53] John: Hey" or "6/20/19, 3:58 PM - John: Hey".
struct WhatsAppLine {
    /// As written. Their order depends on the phone's locale.
    std::array<int, 3> date{};
    char date_separator = 0;
    /// iPhones write brackets.
    bool has_brackets = false;
    bool has_12_hour_clock = false;
    int second_of_day = 0;
    /// Empty for a notice, such as that someone has joined.
    std::string_view sender;
    std::string_view text;
};

std::optional<WhatsAppLine> read_whatsapp_line(std::string_view line);

/// Whether a text starts as a chat does, and not as a log with lines of the same shape.
bool starts_as_whatsapp(std::string_view text);

}  // namespace windrow::extract
