#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_source.h"
#include "base/file_writer.h"
#include "index/format/compression.h"
#include "index/format/manifest.h"
#include "model/schema.h"

// A run's documents, end to end, in zstd's seekable format: frames, and then a table of them.
namespace windrow::index {

class TextWriter {
  public:
    TextWriter(const std::string& path, const Schema& schema);

    void append(std::string_view document);
    /// Checks another store, and copies its frames as they are. Requires that `append` has not been called.
    void append_store(const std::string& index, const StoredFile& store);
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
    explicit TextReader(FileRef file);

    /// The bytes from `begin` to `end` of the uncompressed whole.
    std::string read(uint64_t begin, uint64_t end);

  private:
    /// Where a frame starts, in the file and in the uncompressed whole.
    struct FrameStart {
        uint64_t stored = 0;
        uint64_t text = 0;
    };

    void load_frame(uint64_t offset);

    ByteSource source_;
    uint64_t table_ = 0;
    uint64_t frames_ = 0;
    /// Of every few hundredth frame, so that a large store takes little memory.
    std::vector<FrameStart> checkpoints_;
    std::string frame_;
    uint64_t frame_start_ = 0;
};

}  // namespace windrow::index
