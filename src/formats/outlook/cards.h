#pragma once

#include <string>
#include <string_view>

#include "formats/outlook/addresses.h"

namespace windrow::formats::mapi {

/// What mail has no headers for, as vCard or iCalendar.
struct Card {
    std::string_view type;
    std::string_view suffix;
    std::string bytes;
    /// It stands for the whole item, which has no other body, and no attachment but a contact's photo.
    bool is_whole = false;
};

/// For a contact, distribution list, appointment, meeting request, task or journal entry.
std::optional<Card> card_of(const Message& message, const AddressBook& addresses);

}  // namespace windrow::formats::mapi
