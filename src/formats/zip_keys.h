#pragma once

#include "formats/zip_listing.h"
#include "model/parse_settings.h"
#include "model/sink.h"

namespace windrow {

/// Decrypts members of one archive.
class ZipKeys {
  public:
    ZipKeys(const Input& input, Sink& sink)
        : content_(input.content), sink_(sink), passwords_(input.settings->passwords) {}

    /// Gives the bytes of the member, whose data starts at `offset`, to the sink's open child.
    Outcome give_bytes(const ListedZipMember& member, uint64_t offset);

  private:
    const Content& content_;
    Sink& sink_;
    const std::vector<std::string>& passwords_;
    /// The password that opened a member last.
    const std::string* proven_ = nullptr;
};

}  // namespace windrow
