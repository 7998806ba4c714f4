#include "formats/sdk/format_module.h"

#include <array>

#include "formats/chats/formats.h"
#include "model/chat_export.h"

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    using namespace windrow::chat_types;
    static constexpr auto list = std::to_array<Format>({
        {day, chats::parse_day},
        {archive, chats::parse_archive},
        {rsmf, chats::parse_rsmf},
        {slack, chats::parse_file},
        {teams, chats::parse_file},
        {telegram, chats::parse_file},
        {facebook, chats::parse_file},
        {whatsapp, chats::parse_file},
        {sms, chats::parse_file},
        {rsmf_manifest, chats::parse_file},
    });
    *formats = list;
}
