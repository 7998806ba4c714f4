#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/builtin/mail/mime_headers.h"
#include "model/sink.h"

namespace windrow::formats {

/// In a message that was made from a store, it holds "Name: value" for a field that mail has no header for.
constexpr std::string_view other_field_header = "X-Windrow-Field";

/// Turns a message's headers into fields.
class MailFields {
  public:
    /// `charset` is for headers that hold raw 8-bit text.
    MailFields(const MimeHeaders& headers, std::string_view charset, Sink& sink);

    /// Correspondents, date, subject and ids.
    void write_heading();
    /// Instead, for a saved web page: title, date and URL. Returns whether there is a title.
    bool write_page_heading();
    /// The rest, and those that write_heading could not wholly parse.
    void write_other_headers();

  private:
    // Each returns whether the fields now hold all that the header says.
    bool write_field(Field field, std::string_view value);
    bool write_addresses(Field field, std::string_view value);
    bool write_date(std::string_view value);
    bool write_ids(Field field, std::string_view value);

    const MimeHeaders& headers_;
    std::string_view charset_;
    Sink& sink_;
    std::vector<bool> written_;
};

}  // namespace windrow::formats
