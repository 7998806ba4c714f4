#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file_writer.h"
#include "extract/source/s3/upload.h"
#include "index/read/natives.h"
#include "model/content.h"

namespace windrow::pipeline {

struct Native {
    Hash<32> sha256;
    index::NativePlace place;

    void tagged_fields(auto&& field) {
        field(1, sha256.value);
        field(2, place);
    }
};

/// What a job knows of a pack that the tables do not list yet. It is written before the pack is begun, so
/// that no pack is ever forgotten, and again when the pack is safe.
struct Journal {
    uint64_t pack = 0;
    std::vector<Native> natives;
    /// The pack is unfinished, or holds a copy that proved wrong.
    bool has_waste = true;

    void tagged_fields(auto&& field) {
        field(1, pack);
        field(2, natives);
        field(3, has_waste);
    }
};

constexpr std::string_view journal_suffix = ".journal";

uint64_t random_name();

/// Writes one pack, in a folder or a bucket: files end to end, as they are.
class PackWriter {
  public:
    PackWriter(const std::string& index, const index::Natives& natives, uint64_t largest_size);

    uint64_t size() const { return size_; }
    size_t count() const { return journal_.natives.size(); }

    /// Throws Trouble if the bytes cannot be read, or do not have that hash.
    void add(const Hash<32>& sha256, const Content& content);
    Journal finish() &&;

  private:
    void append(std::string_view bytes);

    Journal journal_;
    std::string journal_path_;
    std::string place_;
    std::optional<FileWriter> file_;
    std::optional<extract::s3::Upload> upload_;
    uint64_t size_ = 0;
};

}  // namespace windrow::pipeline
