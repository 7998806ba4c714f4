#pragma once

#include <string_view>

#include "model/status.h"

// The tables in config/types.
namespace windrow {

/// The types that code names.
namespace types {
constexpr std::string_view unknown = "application/octet-stream";
constexpr std::string_view text = "text/plain";
constexpr std::string_view html = "text/html";
constexpr std::string_view xhtml = "application/xhtml+xml";
constexpr std::string_view mail = "message/rfc822";
constexpr std::string_view mbox = "application/mbox";
constexpr std::string_view zip = "application/zip";
constexpr std::string_view tar = "application/x-tar";
constexpr std::string_view gzip = "application/gzip";
constexpr std::string_view bzip2 = "application/x-bzip2";
constexpr std::string_view xz = "application/x-xz";
constexpr std::string_view zstd = "application/zstd";
constexpr std::string_view ole = "application/x-ole-storage";
}  // namespace types

/// A final * in the pattern stands for any ending.
bool type_fits(std::string_view type, std::string_view pattern);

/// The name of the table that lists the type; "core" if none does.
std::string_view family_of_type(std::string_view type);

Kind kind_of_type(std::string_view type);

/// Whether the type's format honours Input::slice, with byte offsets for locators.
bool is_sliceable(std::string_view type);

/// The type whose magic a file that starts with `head` has; else empty.
std::string_view type_by_magic(std::string_view head, bool is_clean_text);

}  // namespace windrow
