#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/content.h"
#include "model/status.h"

namespace windrow::formats {

struct ZipMember {
    /// As stored, which may not be UTF-8.
    std::string name;
    /// Where its header lies.
    uint64_t offset = 0;
    uint64_t stored_size = 0;
    uint32_t checksum = 0;
    uint16_t method = 0;
    bool is_encrypted = false;
    /// False for a member whose size and checksum were only in a directory that is lost.
    bool is_described = true;
    /// Where the next member begins, so that no bytes are unpacked twice.
    uint64_t limit = 0;
};

/// The members of a ZIP in any order, which documents made of parts need and libarchive does not offer.
class ZipDirectory {
  public:
    using Take = std::function<void(std::string_view)>;

    /// A directory of more bytes than `largest` counts as damaged.
    explicit ZipDirectory(const Content& content, uint64_t largest = uint64_t{64} << 20);

    /// In the order of their bytes, without folders.
    const std::vector<ZipMember>& members() const { return members_; }
    /// False if the directory is damaged or missing. The members are then those that a search found.
    bool is_whole() const { return is_whole_; }

    /// Calls `take` with a stored or deflated member's bytes, in pieces, and says how that ended.
    Outcome read(const ZipMember& member, const Take& take) const;

  private:
    bool read_directory(uint64_t largest);
    void search_for_members();
    uint64_t find_header(uint64_t from) const;

    const Content& content_;
    std::vector<ZipMember> members_;
    bool is_whole_;
};

}  // namespace windrow::formats
