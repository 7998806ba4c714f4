#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/status.h"

// The tables in config/types.
namespace windrow::extract {

/// The types that code names.
namespace types {
constexpr std::string_view unknown = "application/octet-stream";
constexpr std::string_view text = "text/plain";
constexpr std::string_view html = "text/html";
constexpr std::string_view xhtml = "application/xhtml+xml";
constexpr std::string_view xml = "application/xml";
constexpr std::string_view plist = "application/x-plist";
constexpr std::string_view json = "application/json";
constexpr std::string_view json_lines = "application/x-ndjson";
constexpr std::string_view csv = "text/csv";
constexpr std::string_view tsv = "text/tab-separated-values";
constexpr std::string_view vcard = "text/vcard";
constexpr std::string_view calendar = "text/calendar";
constexpr std::string_view rtf = "application/rtf";
/// A message or mailbox that was saved as UTF-16 or UTF-32.
constexpr std::string_view wide_mail = "application/x-wide-mail";
constexpr std::string_view dbf = "application/x-dbf";
constexpr std::string_view mht = "application/x-mimearchive";
constexpr std::string_view smime = "application/pkcs7-mime";
constexpr std::string_view emlx = "message/x-emlx";
constexpr std::string_view mail = "message/rfc822";
constexpr std::string_view mbox = "application/mbox";
constexpr std::string_view zip = "application/zip";
constexpr std::string_view tar = "application/x-tar";
constexpr std::string_view gzip = "application/gzip";
constexpr std::string_view bzip2 = "application/x-bzip2";
constexpr std::string_view xz = "application/x-xz";
constexpr std::string_view zstd = "application/zstd";
constexpr std::string_view ole = "application/x-ole-storage";
/// No file has this type. Asked for it, a parser gives only the readable strings.
constexpr std::string_view strings = "application/x-windrow-strings";
}  // namespace types

/// A final * in the pattern stands for any ending.
bool type_fits(std::string_view type, std::string_view pattern);

/// A table, or a type that has a version of its own. config/types/core.toml explains the members.
struct Reader {
    std::string name;
    uint64_t version = 0;
    std::vector<std::string> uses = {};
    bool is_built_in = true;
};

const std::vector<Reader>& all_readers();

/// Changes when a type or a magic number is added, removed or changed.
uint32_t hash_known_types();

/// The name of the table that lists the type; "core" if none does.
std::string_view module_of_type(std::string_view type);

Kind kind_of_type(std::string_view type);

/// Whether the type's format honours Input::slice, with byte offsets for locators.
bool is_sliceable(std::string_view type);

/// How many slices a file of this type should have, where its size says little of its work; else 0.
uint64_t wanted_slices(std::string_view type);

/// The type whose magic a file that starts with `head` has; else empty.
std::string_view type_by_magic(std::string_view head, bool is_clean_text);

}  // namespace windrow::extract
