#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "extract/source/s3/objects.h"
#include "model/served_file.h"

namespace windrow::extract::s3 {

/// A large object as a file. Its blocks are fetched as they are read, and ahead of a reader that goes in
/// order. A bounded number are kept in scratch.
class ObjectFile {
  public:
    /// The file is the object's bytes from `start` on. Reading fails once the object no longer has `file
    /// signature`.
    ObjectFile(std::string url, const FileSignature& signature, const std::string& scratch,
               uint64_t start = 0);

    const File& file() const { return served_.file(); }
    bool is(std::string_view url, const FileSignature& signature) const {
        return url == url_ && signature == signature_;
    }
    /// The reader is likely to stop about here.
    void expect_end(uint64_t offset) { expected_end_ = offset; }

  private:
    std::string read(uint64_t offset, size_t size, const std::stop_token& closing);
    bool holds(uint64_t block) const { return slots_[block % slots_.size()] == block; }
    void request(uint64_t block);
    void read_ahead(uint64_t block);
    void await_block(uint64_t block, const std::stop_token& closing);

    std::string url_;
    FileSignature signature_;
    uint64_t start_;
    std::atomic<uint64_t> expected_end_ = UINT64_MAX;
    File cache_;
    /// The block in each place of the cache.
    std::vector<uint64_t> slots_;
    std::map<uint64_t, Fetch> coming_;
    uint64_t last_block_ = UINT64_MAX;
    /// Last, so that its thread ends first.
    ServedFile served_;
};

}  // namespace windrow::extract::s3
