#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace windrow::inline base {

/// Writes a new file from start to end, in large pieces, and keeps its checksum.
class FileWriter {
  public:
    explicit FileWriter(const std::string& path);
    ~FileWriter();

    void append(std::string_view bytes);
    uint64_t size() const { return size_; }
    /// Syncs and closes the file, and returns its checksum.
    uint64_t finish();

  private:
    struct Output;

    void write(size_t size);

    std::unique_ptr<Output> output_;
    uint64_t size_ = 0;
    uint64_t checksum_ = 0;
};

}  // namespace windrow::inline base
