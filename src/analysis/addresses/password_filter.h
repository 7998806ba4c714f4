#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "analysis/addresses/kept_domains.h"

namespace windrow::analysis {

/// For an index without stored text, which must not take a password for an address. It is given the parts of
/// one item's text in order, and counts what each column of a dump holds. The result depends on the text
/// alone, and so is the same on any rank and after resuming.
class PasswordFilter {
  public:
    /// The schema must outlive the filter.
    explicit PasswordFilter(const Schema& schema);
    ~PasswordFilter();

    /// Forgets the item before.
    void reset();
    /// The document, with a space for the '@' of each likely password. Valid until the next call.
    std::string_view apply(std::string_view document);

  private:
    class Census;

    const Schema& schema_;
    std::optional<KeptDomains> domains_;
    std::unique_ptr<Census> census_;
};

}  // namespace windrow::analysis
