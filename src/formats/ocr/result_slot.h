#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace windrow {

/// The place of one image's text among the results that a job's parsers share. While one parser holds it, any
/// other that wants it waits, and then finds the text; if the holder dies, the system passes it on.
///
/// Results are spread over 64 files. Each starts with a sparse table of chains, and a record joins its chain
/// only when it is whole. Any failure of these files costs no more than recognising the image again.
class ResultSlot {
  public:
    /// With no `scratch`, nothing is kept.
    ResultSlot(const std::string& scratch, std::string_view sha256);

    std::optional<std::string> find() const;
    void keep(std::string_view text) const;

  private:
    uint64_t newest_record() const;

    std::string digest_;
    File file_;
    /// Where the table holds the offset of the chain's newest record.
    uint64_t chain_;
};

}  // namespace windrow
