#pragma once

#include <string>
#include <string_view>

#include "sort/stream.h"
#include "store/keys.h"

// An occurrence of an address has an entry under the address, and one under its domain. One with a tag, such
// as ann+shop@example.org, has a third under ann@example.org+shop, next to the address without it.
namespace windrow {

/// These reuse the memory of `key`.
std::string& set_address_key(std::string& key, std::string_view address);
/// The third key for an address with a tag, and the first for one without.
std::string& set_untagged_key(std::string& key, std::string_view address);
/// "mail.example.org" sorts as "org.example.mail@".
std::string& set_domain_key(std::string& key, std::string_view domain);

bool has_tag(std::string_view address);
/// Whether a key of Space::address is such a third one.
bool is_untagged_key(std::string_view key);
std::string domain_of_key(std::string_view key);

/// The address of an entry. Under a domain, only an index without stored text has it: its payloads go on with
/// the local part.
std::string address_of_entry(std::string_view key, const Posting& posting);

}  // namespace windrow
