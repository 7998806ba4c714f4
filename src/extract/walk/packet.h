#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/shared_files.h"
#include "extract/walk/parcel.h"

// A packet is a file in scratch by which one rank hands parcels to another, so that no content passes through
// rank 0. It holds their bytes, then their list, and then the list's size and hash.
namespace windrow::extract {

std::string packet_path(const std::string& folder, uint64_t number);

struct PackedParcel {
    Parcel parcel;
    bool has_content = false;
    uint64_t offset = 0;
    uint64_t size = 0;
    uint64_t checksum = 0;

    auto members() { return std::tie(parcel, has_content, offset, size, checksum); }
};

class PacketWriter {
  public:
    explicit PacketWriter(File file) : file_(std::move(file)) {}
    explicit PacketWriter(const std::string& path) : PacketWriter(File::create(path)) {}

    /// A parcel that is too large for memory must be the first.
    void add(const Parcel& parcel);
    size_t parcels() const { return list_.size(); }
    uint64_t size() const { return written_ + buffer_.size(); }
    /// Closes the file, after which other nodes may read it. It is not synced, as most packets are gone
    /// before that would matter.
    void finish();

  private:
    void write();

    File file_;
    std::string buffer_;
    uint64_t written_ = 0;
    std::vector<PackedParcel> list_;
};

/// Throws DamageError for a packet that is not as it was written.
class PacketReader {
  public:
    explicit PacketReader(File file);

    size_t parcels() const { return list_.size(); }
    /// Its content lasts as long as the reader.
    Parcel read(size_t number) const;
    /// For a look at a few pages of a large item.
    Parcel read_unchecked(size_t number) const;

  private:
    [[noreturn]] void fail() const;

    File file_;
    std::vector<PackedParcel> list_;
    /// All content but a first parcel's that is too large for memory.
    std::string held_;
    uint64_t held_from_ = 0;
};

/// Opens a packet that another node may have written, and waits while this node's caches show none, or only a
/// part of it. Throws SystemError if it stays missing, and DamageError if it stays damaged.
PacketReader await_packet(const std::string& path, Patience patience);
/// Whether a packet that an earlier job left is there and whole.
bool is_sound_packet(const std::string& path);
void remove_packet(const std::string& path);

}  // namespace windrow::extract
