// OneNote's online packaging, as in [MS-ONESTORE] and [MS-FSSHTTPB]. Its parts nest, but each header states
// the size of only the part's own fields, so they can be read as one sequence.
#include "formats/ole/onenote_package.h"

#include <bit>
#include <deque>

#include "formats/ole/binary.h"
#include "model/status.h"

namespace windrow::formats::ole {
namespace {

enum Part : uint8_t {
    file_data = 0x02,
    absent_object = 0x03,
    file_declaration = 0x05,
    object_data = 0x16,
    object_declaration = 0x18,
    file_reference = 0x1C,
    fragment = 0x6A,
};

/// The lowest bit that is set says how many bytes it has.
uint64_t take_number(ByteReader& reader) {
    const auto first = reader.fixed<uint8_t>();
    if (first == 0) return 0;
    if (first == 0x80) return reader.fixed<uint64_t>();
    const int size = std::countr_zero(first) + 1;
    uint64_t value = first;
    for (int byte = 1; byte < size; ++byte) value |= uint64_t{reader.fixed<uint8_t>()} << 8 * byte;
    return value >> size;
}

/// A GUID after a number whose size its lowest bits tell.
void skip_id(ByteReader& reader) {
    const auto first = reader.fixed<uint8_t>();
    if (first == 0) return;
    const int zeros = std::countr_zero(first);
    reader.take(16 + (zeros == 2 ? 0 : zeros == 5 ? 1 : zeros == 6 ? 2 : 4));
}

std::string_view take_object(ByteReader& fields) {
    // The objects that it refers to, and then the cells, which have two ids each.
    for (const int ids : {1, 2}) {
        for (uint64_t left = take_number(fields) * ids; left > 0; --left) skip_id(fields);
    }
    return fields.take(take_number(fields));
}

}  // namespace

void for_each_packaged_object(std::string_view package,
                              const std::function<void(std::string_view, bool)>& take) {
    constexpr size_t header_size = 68;
    constexpr uint64_t properties = 1;
    constexpr uint32_t long_size = 0x7FFF;
    // A group declares what each of its objects is, and then has their data in the same order.
    std::deque<uint64_t> partitions;
    ByteReader reader(from(package, header_size));
    int64_t depth = 0;
    do {
        const unsigned form = at<uint8_t>(reader.rest(), 0) & 3;
        if (form % 2 != 0) {  // The end of a part that holds others.
            reader.take(form == 1 ? 1 : 2);
            --depth;
            continue;
        }
        const uint32_t header = form == 0 ? reader.fixed<uint16_t>() : reader.fixed<uint32_t>();
        const unsigned type = header >> 3 & (form == 0 ? 0x3F : 0x3FFF);
        const uint32_t size = header >> (form == 0 ? 9 : 17);
        ByteReader fields(reader.take(size == long_size ? take_number(reader) : size));
        if ((header & 4) != 0) ++depth;
        if (type == object_declaration) {
            skip_id(fields);
            partitions.push_back(take_number(fields));
        } else if (type == file_declaration) {
            partitions.push_back(0);
        } else if ((type == object_data || type == file_reference || type == absent_object) &&
                   !partitions.empty()) {
            if (type == object_data && partitions.front() == properties) take(take_object(fields), false);
            partitions.pop_front();
        } else if (type == file_data) {
            take(fields.take(take_number(fields)), true);
        } else if (type == fragment) {
            throw Trouble(Status::partial, "some of it is stored in fragments, which are not read");
        }
    } while (depth > 0);
}

}  // namespace windrow::formats::ole
