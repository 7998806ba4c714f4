#pragma once

#include "formats/outlook/addresses.h"
#include "model/sink.h"

// From a MAPI message to the standard formats, whose readers do the rest.
namespace windrow::formats::mapi {

/// Gives a message of a store to the sink as one child: EML, vCard or iCalendar. The suffix is added to its
/// name.
void give_as_child(const Message& message, AddressBook& addresses, Child child, Sink& sink);

/// Reads a message that is the input itself. Its attachments become children.
void read_as_item(const Message& message, const Input& input, Sink& sink);

}  // namespace windrow::formats::mapi
