#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/ole/storage.h"

namespace windrow::formats::ole {

/// A deflated stream.
struct Deflated {
    enum class Framing : uint8_t { zlib, none };

    std::string_view bytes;
    /// Some writers leave the stream unfinished. It is then whole if it gives this many bytes.
    uint64_t size = UINT64_MAX;
    Framing framing = Framing::zlib;

    /// Office often stores the size in the four bytes before the stream.
    static Deflated after_size(std::string_view record);

    /// Throws Trouble once all before the damage is given.
    void read(const Storage::Take& take) const;
    /// Appends to `all`, which keeps what came before any damage.
    void read_into(std::string& all) const;
};

}  // namespace windrow::formats::ole
