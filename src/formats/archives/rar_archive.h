#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/archives/rar_cipher.h"

namespace windrow::formats {

struct RarMember {
    /// The packed bytes that one volume holds.
    struct Part {
        size_t volume;
        uint64_t offset;
        uint64_t size;
    };

    /// UTF-8.
    std::string name;
    uint64_t size = 0;
    FileTimes times;
    std::optional<uint32_t> checksum;
    /// RAR 5's record of a BLAKE2 digest, as stored.
    std::string digest_record;
    /// 0 is for stored bytes.
    uint8_t method = 0;
    /// Of the compression, such as 29 or 50.
    uint8_t version = 0;
    /// The window is the smallest one of the format times two to this power.
    uint8_t window_log = 0;
    /// It can be unpacked only after the member before it.
    bool is_solid = false;
    bool is_folder = false;
    /// Its bytes are a link's target.
    bool is_link = false;
    /// It goes on in the next volume.
    bool is_unfinished = false;
    std::optional<RarLock> lock;
    std::vector<Part> parts;
    /// Why it has no bytes to read; else ok.
    Outcome obstacle;

    uint64_t packed_size() const;
};

/// The headers and packed bytes of a RAR 4 or RAR 5 archive, with volumes joined and encryption taken off.
class RarArchive {
  public:
    /// For a later volume, it flags the item in the sink and throws Trouble.
    RarArchive(const Input& input, Sink& sink, RarKeys& keys);

    /// Without folders.
    const std::vector<RarMember>& members() const { return members_; }
    /// Why there may be more.
    const Outcome& outcome() const { return outcome_; }
    bool is_rar5() const { return is_rar5_; }

    /// Fewer bytes only at the end. Requires that the member's password has been found.
    std::string read_packed(const RarMember& member, uint64_t offset, size_t size);

  private:
    const Content& open_volume(size_t number);
    std::string read_stored(const RarMember& member, uint64_t offset, size_t size);
    bool read_volume(size_t number);
    std::string next_header();
    std::string read_header(uint64_t& offset);
    bool take_header4(std::string_view header);
    bool take_header5(std::string_view header);
    void add(RarMember member, uint64_t packed_size, bool is_continued);

    const Input& input_;
    Sink& sink_;
    RarKeys& keys_;
    std::vector<std::string> later_paths_;
    File later_file_;
    Content volume_;
    size_t volume_number_ = 0;

    bool is_rar5_ = false;
    bool is_solid_ = false;
    bool has_next_volume_ = false;
    uint64_t offset_ = 0;
    std::optional<RarLock> header_lock_;
    bool has_header_password_ = false;
    std::vector<RarMember> members_;
    Outcome outcome_;
};

}  // namespace windrow::formats
