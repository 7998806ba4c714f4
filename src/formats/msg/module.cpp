#include "formats/sdk/format_module.h"

#include <array>

#include "formats/msg/conversions.h"
#include "formats/outlook/formats.h"
#include "formats/sdk/page_sources.h"

namespace windrow::formats::mapi {
namespace {

void refuse_protected_message(const Input& /*input*/, Sink& /*sink*/) {
    throw Trouble(Status::encrypted, "it is protected by rights management");
}

constexpr auto message_formats = std::to_array<Format>({
    {"application/vnd.ms-outlook", parse_msg},
    {msg_as_mail_type, give_msg_as_mail},
    {"application/vnd.ms-tnef", parse_tnef},
    {"application/x-microsoft-rpmsg-message", refuse_protected_message},
    {"x-convert/msg", convert_to_msg},
    {"x-convert/rsmf", convert_to_rsmf},
});

}  // namespace
}  // namespace windrow::formats::mapi

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::mapi::message_formats;
}
