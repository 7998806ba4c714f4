#pragma once

#include <tiffio.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/spawn.h"

namespace windrow::formats {

/// A TIFF in memory.
class TiffFile {
  public:
    /// For reading these bytes, or for writing if there are none.
    explicit TiffFile(std::string_view bytes = {})
        : file_(memory_file("a TIFF", bytes)),
          tiff_(TIFFFdOpen(file_.descriptor(), "", bytes.empty() ? "wl" : "r")) {}

    /// Null if the bytes are no TIFF.
    TIFF* get() const { return tiff_.get(); }

    std::string read(uint64_t offset, uint64_t size) const {
        std::string bytes(std::min(size, file_.size() - offset), '\0');
        file_.read_at(offset, bytes);
        return bytes;
    }

  private:
    struct Free {
        /// Unlike TIFFClose, this leaves the descriptor open.
        void operator()(TIFF* tiff) const { TIFFCleanup(tiff); }
    };

    File file_;
    std::unique_ptr<TIFF, Free> tiff_;
};

}  // namespace windrow::formats
