#include <cstdlib>

#include "formats/images/image.h"

namespace windrow::formats {

void read_bmp(std::string_view bytes, Image& image) {
    constexpr uint32_t oldest_header_size = 12;
    ByteReader in(bytes);
    in.take(14);
    const bool is_oldest = in.fixed<uint32_t>() == oldest_header_size;
    // A negative height means that the top row comes first.
    const auto take_side = [&] {
        return static_cast<uint64_t>(
            std::abs(is_oldest ? int64_t{in.fixed<uint16_t>()} : in.fixed<int32_t>()));
    };
    image.pages.push_back({take_side(), take_side()});
}

}  // namespace windrow::formats
