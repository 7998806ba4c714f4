#pragma once

#include <memory>
#include <span>

#include "formats/disks/disk_image.h"

namespace windrow::formats {

class DiskBytes {
  public:
    virtual ~DiskBytes() = default;

    virtual uint64_t size() const = 0;
    /// Fills the buffer as far as the image allows.
    virtual void read(uint64_t offset, std::span<char> buffer) const = 0;
    /// Passes over what is known to be zeros.
    virtual uint64_t next_data(uint64_t offset) const { return offset; }
    /// It reads all of an image that has checksums.
    virtual void find_gaps(Gaps& /*gaps*/, Sink& /*sink*/) const {}
    /// What the image says of how it was made.
    virtual std::vector<FieldValue> acquisition_record() const { return {}; }
};

/// The image must outlive the result.
std::unique_ptr<DiskBytes> open_disk(const DiskImage& image);

}  // namespace windrow::formats
