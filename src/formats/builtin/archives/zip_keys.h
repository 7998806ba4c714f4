#pragma once

#include "formats/builtin/archives/zip_listing.h"
#include "model/sink.h"

namespace windrow::formats {

/// Decrypts members of one archive. What a member gives does not depend on which were asked for before.
class ZipKeys {
  public:
    explicit ZipKeys(const std::vector<ListedZipMember>& members) : members_(members) {}

    /// Gives the member's bytes to the sink's open child.
    Outcome give_bytes(const Input& input, const ListedZipMember& member, Sink& sink);

  private:
    std::optional<std::string> find_password(const Input& input, const ListedZipMember& member, Sink& sink);
    const std::optional<std::string>& main_password(const Input& input, Sink& sink);

    const std::vector<ListedZipMember>& members_;
    /// The password that opened a member last, to try first.
    std::optional<std::string> latest_;
    bool has_sought_main_ = false;
    std::optional<std::string> main_;
};

}  // namespace windrow::formats
