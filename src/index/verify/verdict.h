#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "index/format/manifest.h"

namespace windrow::index {

/// What `windrow verify` is asked.
struct VerifyRequest {
    std::string index;
    bool postings = false;
    bool sources = false;
    bool json = false;

    auto members() { return std::tie(index, postings, sources, json); }
};

/// Prints each problem as it is found, and the sum at the end.
class Verdict {
  public:
    Verdict(const VerifyRequest& request, const Folder& folder, const Manifest& manifest);

    void report(const std::string& problem);
    /// A source that differs is no damage to the index.
    void report_source(const std::string& problem);
    /// Once the files are checked: checks their items. Returns false if they are too damaged for that.
    bool check_contents();
    /// Throws Error if there was any problem.
    void finish() const;

    /// How many were checked.
    std::optional<uint64_t> natives;
    std::optional<uint64_t> sources;

  private:
    const VerifyRequest& request_;
    const Folder& folder_;
    const Manifest& manifest_;
    uint64_t items_ = 0;
    uint64_t problems_ = 0;
    uint64_t source_problems_ = 0;
};

}  // namespace windrow::index
