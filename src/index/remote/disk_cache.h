#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace windrow::index {

/// What is fetched from object storage, and cached, as a whole.
constexpr uint64_t remote_page_size = uint64_t{16} << 10;

/// Pages of remote files, kept between commands in one private, sparse file.
///
/// It is a set-associative cache: a page's name decides the few slots in which it can lie. So the file never
/// passes its limit, and needs no list of contents. Each slot has a checksum, so a page that is cut, altered
/// or half written by another process only counts as absent, and nothing is locked. Any thread may use it.
class DiskCache {
  public:
    /// Throws UsageError if WINDROW_CACHE_SIZE is not a size. If the file cannot be used, it caches nothing.
    DiskCache();

    /// `name` must differ for any two pages whose bytes may.
    std::optional<std::string> find(std::string_view name, size_t size) const;
    /// A failure to write is ignored.
    void store(std::string_view name, std::string_view page);

  private:
    struct Header;

    uint64_t slot_offset(const Header& header, uint64_t way) const;
    /// The offset of the slot that has the page with this header's key, or else of an empty one.
    std::optional<uint64_t> find_slot(const Header& wanted, bool may_be_empty) const;

    File file_;
    uint64_t sets_ = 0;
    std::atomic<uint64_t> stores_ = 0;
};

}  // namespace windrow::index
