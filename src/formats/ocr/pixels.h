#pragma once

#include <leptonica/allheaders.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace windrow::formats {

struct FreePixels {
    void operator()(Pix* pixels) const { pixDestroy(&pixels); }
};

using Pixels = std::unique_ptr<Pix, FreePixels>;

/// Takes what Leptonica made from a valid image, which fails only for want of memory.
Pixels own(Pix* made);

/// The grey to lay a picture on. Light letters on a clear ground would vanish on white.
int backdrop_for(Pix& colours, Pix& grey);

/// One page of an image file, in grey, opaque, with square pixels and at a size that suits recognition.
/// Throws Trouble if it cannot be decoded.
Pixels decode_page(std::string_view file, uint64_t part);

uint64_t count_pixels(Pix& pixels);
/// The SHA-256 of all that recognition sees.
std::string digest_of(Pix& pixels);

}  // namespace windrow::formats
