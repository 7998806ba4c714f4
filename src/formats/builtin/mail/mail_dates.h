#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/builtin/mail/mime_headers.h"
#include "model/file_times.h"

// The dates in mail, as seconds since 1970. One without a zone is in the local zone.
namespace windrow::formats {

/// For a header's value, as written.
std::optional<int64_t> parse_mail_date(std::string_view value);

/// The Delivery-Date, or else the date of the topmost Received header that has one.
std::optional<int64_t> find_received_time(const MimeHeaders& headers);

/// For the "From SENDER DATE" line before a message of an mbox.
std::optional<int64_t> parse_from_line_date(std::string_view line);

/// The times that a Content-Disposition header states for its file: RFC 2183.
FileTimes read_disposition_times(std::string_view value);

}  // namespace windrow::formats
