#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/sdk/registry.h"
#include "formats/sdk/text_sink.h"

// How the `pages` module reaches other modules for a form that it can draw.
namespace windrow::formats {

/// A parse of an MSG file as this type gives one child: the same item as EML, vCard or iCalendar.
constexpr std::string_view msg_as_mail_type = "application/x-windrow-msg-as-mail";
/// A parse of a HEIC or AVIF file as this type gives a PPM file for each of its pictures.
constexpr std::string_view heif_pictures_type = "application/x-windrow-heif-pictures";

/// The children that the input has when it is parsed as this type.
inline std::vector<std::string> children_as(std::string_view type, Input input) {
    struct Collector : TextSink {
        void begin_child(const Child& /*child*/) override { children.emplace_back(); }
        void child_bytes(std::string_view bytes) override { children.back() += bytes; }

        std::vector<std::string> children;
    } collector;
    input.type = type;
    parse_as_typed(input, collector);
    return std::move(collector.children);
}

}  // namespace windrow::formats
