#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/shared_files.h"
#include "extract/walk/work_item.h"

// A spill file is a file in scratch by which one rank hands work items to another, so that no content passes
// through rank 0. It holds their bytes, then their list as a record file, and then the list's size.
namespace windrow::extract {

std::string spill_path(const std::string& folder, uint64_t number);

struct PackedWorkItem {
    WorkItem work_item;
    bool has_content = false;
    uint64_t offset = 0;
    uint64_t size = 0;
    uint64_t checksum = 0;

    void tagged_fields(auto&& field) {
        field(1, work_item);
        field(2, has_content);
        field(3, offset);
        field(4, size);
        field(5, checksum);
    }
};

class SpillWriter {
  public:
    explicit SpillWriter(File file) : file_(std::move(file)) {}
    explicit SpillWriter(const std::string& path) : SpillWriter(File::create(path)) {}

    /// A work item that is too large for memory must be the first.
    void add(const WorkItem& work_item);
    size_t work_items() const { return list_.size(); }
    uint64_t size() const { return written_ + buffer_.size(); }
    /// The last call. It closes the file, after which other nodes may read it. It does not sync, as most
    /// spill files are gone before that would matter.
    void finish();

  private:
    void write();

    File file_;
    std::string buffer_;
    uint64_t written_ = 0;
    std::vector<PackedWorkItem> list_;
};

/// Throws DamageError for a spill file that is not as it was written.
class SpillReader {
  public:
    explicit SpillReader(File file);

    size_t work_items() const { return list_.size(); }
    /// Its content lasts as long as the reader.
    WorkItem read(size_t number) const;
    /// For a look at a few pages of a large item.
    WorkItem read_unchecked(size_t number) const;

  private:
    [[noreturn]] void fail() const;

    File file_;
    std::vector<PackedWorkItem> list_;
    /// All content but a first work item's that is too large for memory.
    std::string held_;
    uint64_t held_from_ = 0;
};

/// Opens a spill file that another node may have written, and waits while this node's caches show none, or
/// only a part of it. Throws SystemError if it stays missing, and DamageError if it stays damaged.
SpillReader await_spill(const std::string& path, Patience patience);
/// Whether a spill file that an earlier job left is there and whole.
bool is_sound_spill(const std::string& path);
void remove_spill(const std::string& path);

}  // namespace windrow::extract
