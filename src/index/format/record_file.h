#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/record.h"
#include "base/shared_files.h"
#include "index/format/folder.h"
#include "index/format/versions.h"

// A record file is its kind's version as a varint, one tagged record, and a checksum of those two. A later
// version must keep the version and the checksum in their places.
namespace windrow::index {

/// The bytes before the checksum at the end of a file. Throws DamageError unless they match it.
std::string_view without_checksum(std::string_view bytes);

/// Puts the version before an encoded record, and the checksum after it.
std::string frame_record(FileKind kind, std::string_view record);
/// The encoded record in a file, which is converted if it is of format 2. Throws DamageError.
std::string unframe_record(FileKind kind, std::string_view bytes, const std::string& path);

template <class T>
std::string encode_record_file(FileKind kind, const T& record) {
    return frame_record(kind, encode_record(record));
}

/// Throws DamageError, or Error for a version that this release cannot read. Both name `path`.
template <class T>
T decode_record_file(FileKind kind, std::string_view bytes, const std::string& path) {
    try {
        return decode_record<T>(unframe_record(kind, bytes, path));
    } catch (const DamageError&) {
        throw DamageError(path + " is damaged");
    }
}

template <class T>
void write_record_file(FileKind kind, const std::string& path, const T& record) {
    replace_file(path, encode_record_file(kind, record));
}

/// Nothing if there is no such file. Another node may be replacing it.
template <class T>
std::optional<T> read_record_file(FileKind kind, const Folder& folder, std::string_view name) {
    std::optional<T> record;
    folder.read_latest(name, [&](const std::string& bytes) {
        record = decode_record_file<T>(kind, bytes, folder.path_of(name));
    });
    return record;
}

template <class T>
std::optional<T> read_record_file(FileKind kind, const std::string& path) {
    return read_record_file<T>(kind, parent_folder(path), base_name(path));
}

/// For a file that must exist, though this node may be slow to see it.
template <class T>
T require_record_file(FileKind kind, const std::string& path) {
    std::optional<T> record;
    if (await_file(path, std::nullopt, Patience::brief)) record = read_record_file<T>(kind, path);
    if (!record) throw DamageError(path + " is missing");
    return std::move(*record);
}

}  // namespace windrow::index
