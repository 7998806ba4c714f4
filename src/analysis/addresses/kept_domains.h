#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "model/schema.h"

namespace windrow::analysis {

/// The domains whose addresses an index keeps.
class KeptDomains {
  public:
    explicit KeptDomains(const Schema& schema);

    /// True if the job lists no domains.
    bool keeps_all() const { return keeps_all_; }
    /// Whether the job lists this folded domain or one above it.
    bool is_listed(std::string_view domain) const;

  private:
    bool keeps_all_;
    std::set<std::string, std::less<>> spellings_;
};

}  // namespace windrow::analysis
