#include "review/export/form.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <sstream>

#include "base/ascii.h"
#include "base/error.h"

namespace windrow::review {
namespace {

/// Pages would hide the formulas and structure of these, or cannot show them at all.
constexpr std::string_view usual_natives =
    "type:(spreadsheet OR ms-excel OR lotus-1-2-3 OR quattro OR apple.numbers OR text/csv OR tab-separated "
    "OR "
    "sqlite OR msaccess OR x-dbf OR parquet OR audio/* OR video/*)";

/// The value's place among the choices. An empty value is the first.
size_t choose(std::string_view option, std::string_view value,
              std::initializer_list<std::string_view> choices) {
    if (value.empty()) return 0;
    const auto* found = std::ranges::find(choices, to_lower(value));
    if (found == choices.end())
        throw UsageError(fmt::format("{} is one of {}, not `{}`", option, fmt::join(choices, ", "), value));
    return found - choices.begin();
}

std::optional<ImageStyle> read_images(const VolumeStyle& style) {
    enum : size_t { none, tiff, tiff_and_jpeg, pdf };
    const size_t format = choose("--image-format", style.image_format, {"none", "tiff", "tiff-jpeg", "pdf"});
    const auto paper = static_cast<Paper>(choose("--paper", style.paper, {"letter", "a4"}));
    if (format == none) return std::nullopt;
    return ImageStyle{format == pdf ? ImageFormat::pdf : ImageFormat::tiff, format == tiff_and_jpeg,
                      style.timezone, paper};
}

std::vector<Legend> read_legends(const std::string& lines) {
    std::vector<Legend> legends;
    std::istringstream in(lines);
    for (std::string line; std::getline(in, line);) {
        if (line == "none") continue;
        const size_t sign = line.find('=');
        Legend legend{
            std::string(sign == std::string::npos ? "" : trim(std::string_view(line).substr(0, sign))),
            std::string(trim(std::string_view(line).substr(sign + 1)))};
        if (legend.text.empty() || legend.tag.find('"') != std::string::npos)
            throw UsageError(fmt::format("--legend takes TAG=TEXT, or TEXT for every page, not `{}`", line));
        legends.push_back(std::move(legend));
    }
    return legends;
}

}  // namespace

Form::Form(const VolumeStyle& style)
    : dates{style.timezone.empty() ? TimeZone() : TimeZone(style.timezone),
            style.date_format.empty() ? "%E4Y-%m-%d" : style.date_format},
      images(read_images(style)),
      native_query(style.natives.empty() || style.natives == "usual" ? usual_natives : style.natives),
      legends(read_legends(style.legends)),
      paths(
          static_cast<PathStyle>(choose("--path-style", style.path_style, {"slash", "backslash", "volume"}))),
      mail_as_msg(choose("--mail-format", style.mail_format, {"eml", "msg"}) == 1),
      chats_as_rsmf(choose("--chat-format", style.chat_format, {"zip", "rsmf"}) == 1) {
    if (dates.pattern.find('%') == std::string::npos)
        throw UsageError("--date-format is written as for strftime, such as %m/%d/%Y");
}

}  // namespace windrow::review
