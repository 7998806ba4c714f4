#pragma once

#include <functional>
#include <string>

#include "extract/digests.h"
#include "extract/walker.h"
#include "model/source.h"

namespace windrow {

/// Opens a regular file without following a link, waiting on a FIFO or, if it may, moving the access time.
File open_source(const std::string& path);

/// Does pieces: opens, identifies and hashes the top-level file, and has the walker do the rest.
class SourceReader {
  public:
    /// `share` is called when a new source proves worth slicing. Its slices are then other pieces.
    SourceReader(Walker& walker, uint64_t slice_size, std::string password_file,
                 std::function<void(const Piece&)> share)
        : walker_(walker),
          slice_size_(slice_size),
          password_file_(std::move(password_file)),
          share_(std::move(share)) {}

    /// Settles a new piece's version before it gives any row.
    void read(Piece& piece);

  private:
    void load(Piece& piece, Found& found);

    Walker& walker_;
    uint64_t slice_size_;
    std::string password_file_;
    std::function<void(const Piece&)> share_;
    File file_;
    std::string buffer_;
    Digester digester_;
};

}  // namespace windrow
