#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Each reads an entity that starts at the start of `text`.
namespace windrow::analysis {

/// False if there is none.
struct EntityReading {
    size_t size = 0;
    std::string key = {};

    explicit operator bool() const { return size > 0; }
};

/// Some numbers count only after a word such as "fax", which is looked for at the end of `before`.
EntityReading read_phone(std::string_view before, std::string_view text);
EntityReading read_card(std::string_view text);
EntityReading read_iban(std::string_view text);
/// The digits from last to first, without the zeros that dialling puts before them, and "+" if it has a
/// country code.
std::string phone_key(std::string_view written);

/// The key is sixteen bytes: IPv4 is mapped into IPv6.
EntityReading read_ip(std::string_view text);
EntityReading read_url(std::string_view text);
/// The host's labels from last to first, "/" and the rest, in lower case, without scheme, "www." or port.
/// Empty if there is no host.
std::string url_key(std::string_view written);
/// Keys are cut here, and end in a hash of the whole.
constexpr size_t longest_url_key = 200;

struct Money {
    size_t size = 0;
    /// In ten-thousandths.
    uint64_t amount = 0;
    /// By ISO 4217. Empty if none is written.
    std::string_view currency = {};

    /// The amount, big-endian, and the currency.
    std::string key() const;
};

/// An amount, with or without a currency.
std::optional<Money> read_money(std::string_view text);

}  // namespace windrow::analysis
