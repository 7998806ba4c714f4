#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "base/file.h"
#include "base/huge_array.h"

namespace windrow::inline base {

/// Writes a file that this job will not read. The disk takes one buffer as it is while the next is filled,
/// which spares a copy and leaves the page cache to the sources.
class DirectWriter {
  public:
    /// The file must outlive it.
    DirectWriter(const File& file, size_t buffer_size) : file_(file), buffer_size_(buffer_size) {}

    /// The one to fill.
    char* buffer() { return buffers_[filling_].room_for(buffer_size_); }

    /// Starts to write the buffer, and moves to the other. It may throw for the write before.
    void write(uint64_t offset, size_t size);
    /// Returns when all is written, though not yet synced.
    void wait();

  private:
    struct Piece {
        uint64_t offset;
        std::string_view bytes;
    };

    void serve(const std::stop_token& stop);

    const File& file_;
    size_t buffer_size_;
    std::array<HugeArray<char>, 2> buffers_;
    size_t filling_ = 0;
    /// The thread holds it while it writes.
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::optional<Piece> piece_;
    std::exception_ptr failure_;
    std::jthread thread_;
};

}  // namespace windrow::inline base
