#pragma once

#include <libewf.h>

#include <optional>
#include <string>
#include <vector>

#include "model/sink.h"

namespace windrow::formats {

/// What an E01 says of how it was made, as properties and as a text with a line for each. None if it cannot
/// be opened.
std::vector<FieldValue> read_acquisition_record(libewf_handle_t* handle);

/// While this lives, the C library's local time is UTC. libewf turns times into local ones, as it opens an
/// image and as it gives them.
class ScopedUtc {
  public:
    ScopedUtc();
    ScopedUtc(const ScopedUtc&) = delete;
    ScopedUtc& operator=(const ScopedUtc&) = delete;
    ~ScopedUtc();

  private:
    std::optional<std::string> earlier_zone_;
};

}  // namespace windrow::formats
