#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_source.h"
#include "base/file_writer.h"
#include "index/format/compression.h"
#include "model/schema.h"

// A run's documents, end to end, in zstd's seekable format: frames of one size, and then a table of them.
namespace windrow::index {

class TextWriter {
  public:
    TextWriter(const std::string& path, const Schema& schema);

    void append(std::string_view document);
    /// Syncs the file and returns its checksum.
    uint64_t finish();
    uint64_t file_size() const { return file_.size(); }

  private:
    Effort choose_effort(std::string_view bytes);
    void write_frame(std::string_view bytes);

    FileWriter file_;
    bool has_fulltext_;
    std::string pending_;
    std::vector<uint32_t> seek_table_;
    Effort effort_ = Effort::least;
};

class TextReader {
  public:
    explicit TextReader(const std::string& path);

    /// The bytes from `begin` to `end` of the uncompressed whole.
    std::string read(uint64_t begin, uint64_t end);

  private:
    ByteSource source_;
    std::vector<uint64_t> frame_starts_;
    std::string frame_;
    size_t frame_number_ = SIZE_MAX;
};

}  // namespace windrow::index
