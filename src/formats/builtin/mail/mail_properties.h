#pragma once

#include <cstdint>
#include <optional>

#include "formats/builtin/mail/mime_headers.h"
#include "model/sink.h"

namespace windrow::formats {

/// What a mail program keeps about a message outside its headers. It counts for more than they do.
struct MailboxState {
    std::optional<int64_t> received = {};
    std::optional<bool> is_read = {};
    std::optional<bool> is_flagged = {};
};

/// A Maildir keeps it in the name and the folder of the message's file.
MailboxState read_maildir_state(const Input& input);

/// Writes importance, read status and the like, where the message or its mailbox states them.
void write_mail_properties(const MimeHeaders& headers, const MailboxState& state, Sink& sink);

}  // namespace windrow::formats
