#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "analysis/addresses/kept_domains.h"
#include "analysis/keys/address_keys.h"
#include "base/padded.h"
#include "model/document.h"

namespace windrow::analysis {

using TakeAddressEntry = std::function<void(PaddedView key, uint64_t line, std::string_view payload)>;

/// Finds the entries that documents add to the address index.
class AddressEntries {
  public:
    /// The schema must outlive this object.
    explicit AddressEntries(const Schema& schema) : schema_(schema), domains_(schema) {}

    void for_each(std::string_view document, const TakeAddressEntry& take);

  private:
    void take_addresses(std::string_view document, const Span& span, LineCounter& lines,
                        const TakeAddressEntry& take);

    const Schema& schema_;
    KeptDomains domains_;
    AddressEntryWriter writer_;
};

}  // namespace windrow::analysis
