#pragma once

#include <string>

#include "formats/outlook/addresses.h"

namespace windrow::formats::mapi {

/// All of a message's mail headers but the Content ones: made from its properties and recipients, and then
/// those that it arrived with.
std::string mail_headers(const Message& message, const AddressBook& addresses);

/// Those in one of the headers that it arrived with, such as "To".
std::vector<Mailbox> received_mailboxes(const Message& message, std::string_view header);

/// For "Name <address>", or an address alone.
Mailbox split_mailbox(std::string_view text);

}  // namespace windrow::formats::mapi
