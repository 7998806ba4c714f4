#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace windrow::index {

enum class Effort : uint8_t {
    usual,
    /// Hardly looks for repeats. For bytes that have few, it takes half the time and little more room.
    least,
    /// Only gives the commoner bytes shorter codes.
    codes_only,
    /// For bytes that are nearly random.
    none,
};

/// One zstd frame, with its size and checksum. The result is valid until the next call on this thread.
std::string_view compress_frame(std::string_view bytes, Effort effort = Effort::usual);

/// Throws DamageError, which names `path`, unless `frame` is one sound frame.
void decompress_frame(std::string_view frame, std::string& bytes, std::string_view path);

}  // namespace windrow::index
