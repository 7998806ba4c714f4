#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <thread>

#include "base/file.h"

namespace windrow::inline model {

/// Bytes that are in no file, behind a descriptor that can be passed to a parser as a file's can. It is a
/// socket that a thread answers, and only Content::read can read it.
class ServedFile {
  public:
    /// It is called on the thread. A SystemError that it throws is taken for a failure of scratch, and any
    /// other exception becomes the reader's Trouble (unreadable).
    using Read = std::function<std::string(uint64_t offset, size_t size, const std::stop_token& closing)>;

    ServedFile(const std::string& name, Read read);
    ~ServedFile();

    const File& file() const { return file_; }

  private:
    File file_;
    File requests_;
    std::jthread thread_;
};

/// Fills `buffer` or throws Trouble or ScratchError.
void read_served(const File& file, uint64_t offset, std::span<char> buffer);

}  // namespace windrow::inline model
