#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "analysis/keys/keys.h"
#include "base/bytes.h"
#include "base/padded.h"
#include "model/key_range.h"

// An occurrence of an address has an entry under the address, and one under its domain. One with a tag, such
// as ann+shop@example.org, has a third under ann@example.org+shop, next to the address without it.
namespace windrow::analysis {

/// Makes entries' keys and payloads. Each is valid until the next of its kind is made.
class AddressEntryWriter {
  public:
    PaddedView address_key(PaddedView address) {
        char* const out = key_.room_for(1 + address.size());
        *out = static_cast<char>(Space::address);
        return key_.up_to(address.copy_to(out + 1));
    }

    /// The third key for an address with a tag, and the first for one without.
    PaddedView untagged_key(PaddedView address);
    /// "mail.example.org" sorts as "org.example.mail@".
    PaddedView domain_key(PaddedView domain);

    PaddedView payload(const AddressPlace& place, std::string_view local_part = {}) {
        char* out = payload_.room_for(2 * max_varint_size + local_part.size());
        out = write_varint(write_varint(out, static_cast<uint64_t>(place.field)), place.offset);
        return payload_.up_to(std::copy(local_part.begin(), local_part.end(), out));
    }

  private:
    PaddedBuffer key_;
    PaddedBuffer payload_;
};

std::string make_untagged_key(std::string_view address);
std::string make_domain_key(std::string_view domain);

/// Whether a key of Space::address is such a third one.
bool is_untagged_key(std::string_view key);
std::string domain_of_key(std::string_view key);

/// The address of an entry. Under a domain, only an index without stored text has it: its payloads go on with
/// the local part.
std::string address_of_entry(std::string_view key, std::string_view payload);

}  // namespace windrow::analysis
