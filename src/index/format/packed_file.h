#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "index/format/manifest.h"

// Small files that hold the format's version and then one packed value.
namespace windrow::index {

template <class T>
std::string pack_with_version(const T& value) {
    return pack(format_version) + pack(value);
}

/// Nothing if there is no such file. Another node may be replacing it.
template <class T>
std::optional<T> read_packed_file(const std::string& path) {
    std::optional<T> value;
    read_latest(path, [&](const std::string& bytes) {
        try {
            ByteReader in(bytes);
            check_format_version(in.varint(), path);
            value = unpack<T>(in.rest());
        } catch (const DamageError&) {
            throw DamageError(path + " is damaged");
        }
    });
    return value;
}

}  // namespace windrow::index
