#include "formats/outlook/other_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/ascii.h"
#include "base/time.h"

namespace windrow::formats::mapi {
namespace {

constexpr auto labels = std::to_array<std::pair<Tag, std::string_view>>({
    {0x088530, "Flag"},
    {0x088524, "Vote"},
    {0x0049, "Original-Subject"},
    {0x005A, "Original-Sender"},
    {0x0074, "Original-To"},
    {0x0073, "Original-Cc"},
    {0x0072, "Original-Bcc"},
});

/// A number, a date or a yes or no. Empty for a value of another type, and for "no date".
std::string scalar_text(const Properties& properties, Tag tag) {
    constexpr double currency_unit = 10'000;
    constexpr double days_from_1900_to_1970 = 25'569;
    constexpr double days_to_year_4500 = 949'631;
    const std::optional<int64_t> number = properties.number(tag);
    if (!number) return {};
    const auto real = std::bit_cast<double>(*number);
    switch (properties.type(tag)) {
        case types::short_integer: return std::to_string(static_cast<int16_t>(*number));
        case types::integer: return std::to_string(static_cast<int32_t>(*number));
        case types::long_integer: return std::to_string(*number);
        case types::short_real:
            return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(*number)));
        case types::real: return fmt::format("{}", real);
        case types::currency: return fmt::format("{}", static_cast<double>(*number) / currency_unit);
        case types::boolean: return (*number & 0xFF) != 0 ? "Yes" : "No";
        case types::time: return properties.time(tag) ? format_utc(*properties.time(tag)) : "";
        case types::days:
            if (!(real > 0 && real < days_to_year_4500)) return {};
            return format_utc(std::llround((real - days_from_1900_to_1970) * 86'400));
        default: return {};
    }
}

/// Outlook keeps stamps, flags and version numbers of its own among the users' fields, and names them as
/// schemas do.
bool is_outlooks_name(std::string_view name) {
    return name.starts_with("http://schemas.") || name.starts_with("urn:schemas");
}

}  // namespace

std::vector<std::string> other_fields(const Message& message) {
    constexpr int64_t ole_object_method = 6;
    std::vector<std::string> lines;
    const auto add = [&](std::string_view label, std::string_view text) {
        if (trim(text).empty()) return;
        std::string& line = lines.emplace_back(fmt::format("{}: {}", label, trim(text)));
        std::ranges::replace_if(
            line, [](char c) { return is_ascii(c) && c < ' '; }, ' ');
    };
    const Properties& properties = message.properties;
    for (const auto& [tag, label] : labels) add(label, properties.text(tag));
    for (const auto& [name, tag] : properties.user_fields()) {
        for (const std::string& text : properties.texts(tag)) {
            if (!is_outlooks_name(name) || text.find_first_not_of("0123456789.") != std::string::npos)
                add(name, text);
        }
        if (!is_outlooks_name(name)) add(name, scalar_text(properties, tag));
    }
    for (const Attachment& attachment : message.attachments) {
        const std::string shown = attachment.properties.first_text({tags::display_name});
        // Outlook itself names an OLE object, by its kind.
        const bool is_object = attachment.properties.number(tags::attachment_method) == ole_object_method;
        if (shown != attachment.name() && !is_object) add("Attachment", shown);
    }
    return lines;
}

}  // namespace windrow::formats::mapi
