#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/disks/partitions.h"

namespace windrow::formats {

/// The slack of a disk's files: what lies between the end of a file and the end of its last cluster. It is
/// given after all files, as a child for each slack that is not all zeros.
class SlackList {
  public:
    struct Owner {
        uint64_t locator;
        std::string name;
        Partition partition;
        /// What icat takes.
        std::string address;
        uint64_t size;
        uint64_t cluster_size;
        /// Where the file ends in the disk, if that is known. It saves a run of icat.
        std::optional<uint64_t> end;
    };

    SlackList(const DiskImage& image, const DiskBytes& disk, Sink& sink)
        : image_(image), disk_(disk), sink_(sink) {}

    void add(Owner owner);
    /// Returns the number of children.
    uint64_t give() const;

  private:
    /// Empty if it is all zeros.
    std::string read(const Owner& owner) const;

    const DiskImage& image_;
    const DiskBytes& disk_;
    Sink& sink_;
    std::vector<Owner> owners_;
};

}  // namespace windrow::formats
