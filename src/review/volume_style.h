#pragma once

#include <array>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace windrow::review {

/// The options that shape a volume, as they were given. Each is empty for the default. Later volumes inherit
/// them.
struct VolumeStyle {
    std::string timezone;
    std::string inline_pictures;
    std::string date_format;
    std::string fields;
    std::string path_style;
    std::string image_format;
    std::string paper;
    /// A query.
    std::string natives;
    /// One on each line.
    std::string legends;
    std::string mail_format;
    std::string chat_format;

    auto members() {
        return std::tie(timezone, inline_pictures, date_format, fields, path_style, image_format, paper,
                        natives, legends, mail_format, chat_format);
    }
};

/// Each part with its option, but for the first two, which the criteria have too.
constexpr auto style_options = std::to_array<std::pair<std::string VolumeStyle::*, std::string_view>>({
    {&VolumeStyle::date_format, "--date-format"},
    {&VolumeStyle::fields, "--fields"},
    {&VolumeStyle::path_style, "--path-style"},
    {&VolumeStyle::image_format, "--image-format"},
    {&VolumeStyle::paper, "--paper"},
    {&VolumeStyle::natives, "--native"},
    {&VolumeStyle::legends, "--legend"},
    {&VolumeStyle::mail_format, "--mail-format"},
    {&VolumeStyle::chat_format, "--chat-format"},
});

}  // namespace windrow::review
