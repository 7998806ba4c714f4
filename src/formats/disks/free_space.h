#pragma once

#include <memory>
#include <set>
#include <string>

#include "formats/disks/partitions.h"
#include "formats/sdk/carver.h"

struct evp_md_ctx_st;

namespace windrow::formats {

/// A digest of a file that ignores zeros at its end, which a carver may add.
class UnpaddedDigest {
  public:
    UnpaddedDigest();

    void update(std::string_view bytes);
    std::string finish();

  private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
    uint64_t pending_zeros_ = 0;
};

/// The space of a disk that no live file has: all of it, until parts are set aside.
class FreeSpace {
  public:
    FreeSpace(const DiskImage& image, const DiskBytes& disk, Sink& sink)
        : image_(image), disk_(disk), sink_(sink) {}

    /// For a part that is searched in another way.
    void set_aside(uint64_t begin, uint64_t end) { set_aside_.add(begin, end); }
    /// Sets aside all of a file system but its unallocated blocks. False if they cannot all be listed.
    bool add_file_system(const Partition& place);
    /// A deleted file lies in free space, but is not to be given again.
    void add_recovered(std::string unpadded_digest) { recovered_.insert(std::move(unpadded_digest)); }

    CarvingResult carve(const Input& input) const;

  private:
    const DiskImage& image_;
    const DiskBytes& disk_;
    Sink& sink_;
    Gaps set_aside_;
    Gaps unallocated_;
    std::set<std::string> recovered_;
};

}  // namespace windrow::formats
