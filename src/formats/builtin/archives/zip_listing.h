#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "model/content.h"
#include "model/file_times.h"

// What libarchive keeps to itself about a ZIP.
namespace windrow::formats {

struct ListedZipMember {
    /// Of its local header, in the file.
    uint64_t offset;
    uint64_t packed_size;
    uint64_t size;
    /// Where its name lies in ZipListing::names.
    uint64_t name_offset;
    uint32_t checksum;
    uint32_t attributes;
    uint16_t name_size;
    uint16_t made_by;
    uint16_t flags;
    uint16_t method;
    uint16_t time;
    bool is_folder;
    /// WinZip's extra field, if it uses AES.
    std::string aes_field;
    /// Those that its extra fields in the directory state.
    FileTimes times = {};

    bool is_encrypted() const { return (flags & 1) != 0; }
    /// Whether libarchive lacks its compression or its cipher.
    bool needs_7z() const;
};

struct ZipEntry {
    /// As stored, in the directory's bytes.
    std::string_view name;
    ListedZipMember member;
    std::string_view comment;
};

/// Takes one entry of the central directory. Throws DamageError.
ZipEntry read_zip_entry(ByteReader& directory);

/// What the records after the central directory state, unchecked.
struct ZipEnd {
    /// Where they lie in the file.
    uint64_t position;
    uint64_t directory_offset;
    uint64_t directory_size;
    std::string comment;
    bool ends_split_set = false;
};

std::optional<ZipEnd> read_zip_end(const Content& content);

struct ZipListing {
    /// In the order of their offsets.
    std::vector<ListedZipMember> members;
    std::string names;
    /// The archive's own, and then a line for that of each member.
    std::string comment;
    /// Where the directory starts, in the file.
    uint64_t offset = 0;
    /// This file is the last of several volumes. Then no member is listed.
    bool ends_split_set = false;

    /// As stored, which may not be UTF-8.
    std::string_view name_of(const ListedZipMember& member) const {
        return std::string_view(names).substr(member.name_offset, member.name_size);
    }
};

/// None if it is missing or damaged. Other bytes may come before the archive, and up to 64 KB after it.
std::optional<ZipListing> read_zip_listing(const Content& content);

/// Where the bytes begin of the member whose local header lies at `offset`; 0 if none does.
uint64_t zip_data_offset(const Content& content, uint64_t offset);

/// Whether a member needs 7z, and the local headers lead to the end of the file. 7z would stop at other
/// damage.
bool is_cut_zip_for_7z(const Content& content);

/// A local header that states the member's sizes, and marks it as encrypted only if it uses AES.
std::string write_zip_header(const ListedZipMember& member, uint64_t packed_size);
/// A directory of just these members, without their names, and the records that end an archive.
std::string write_zip_directory(std::span<const ListedZipMember* const> members, uint64_t offset);

}  // namespace windrow::formats
