#include "formats/outlook/other_fields.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"

namespace windrow::formats::mapi {
namespace {

constexpr auto labels = std::to_array<std::pair<Tag, std::string_view>>({
    {0x088530, "Flag"},
    {0x088524, "Vote"},
    {0x3FFA, "Last-Modified-By"},
    {0x0049, "Original-Subject"},
    {0x005A, "Original-Sender"},
    {0x0074, "Original-To"},
    {0x0073, "Original-Cc"},
    {0x0072, "Original-Bcc"},
});

void give(std::string_view label, const Properties& properties, Tag tag, Sink& sink) {
    for (const std::string& text : properties.texts(tag)) {
        if (trim(text).empty()) continue;
        std::string line = std::string(label).append(": ").append(trim(text));
        std::ranges::replace_if(
            line, [](char c) { return is_ascii(c) && c < ' '; }, ' ');
        sink.value(Field::header, line);
    }
}

}  // namespace

void give_other_fields(const Message& message, Sink& sink) {
    for (const auto& [tag, label] : labels) give(label, message.properties, tag, sink);
    for (Tag tag = tags::first_user_field; const std::string& name : message.user_field_names)
        give(name, message.properties, tag++, sink);
    for (const Attachment& attachment : message.attachments) {
        if (attachment.name() != attachment.properties.first_text({tags::display_name}))
            give("Attachment", attachment.properties, tags::display_name, sink);
    }
}

}  // namespace windrow::formats::mapi
