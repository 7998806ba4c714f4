#include "formats/revenge/iwa.h"

#include <snappy.h>

#include "base/bytes.h"
#include "base/error.h"

// The file is Snappy blocks that hold protocol buffers: a header that lists messages, the messages, and so
// on.
namespace windrow::formats {
namespace {

enum MessageType : uint16_t {
    sheet = 2,
    text_storage = 2001,
    other_text_storage = 2005,
    comment = 3056,
    chart = 5021,
    chart_settings = 5023,
    axis_settings = 5027,
    table = 6001,
    table_data = 6005,
    table_data_segment = 6011,
    other_table_data = 6201,
};

std::string unpack(ByteReader file) {
    constexpr size_t largest = size_t{512} << 20;
    std::string bytes;
    while (!file.done()) {
        const std::string_view block = file.take(file.fixed<uint32_t>() >> 8);
        const size_t start = bytes.size();
        size_t size = 0;
        if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) || start + size > largest)
            throw DamageError("a block has a wrong size");
        bytes.resize(start + size);
        if (!snappy::RawUncompress(block.data(), block.size(), &bytes[start]))
            throw DamageError("a block is damaged");
    }
    return bytes;
}

/// Calls `take` with the bytes of each field with this number.
void for_each_field(std::string_view message, uint64_t number,
                    const std::function<void(std::string_view)>& take) {
    for (ByteReader fields(message); !fields.done();) {
        const uint64_t tag = fields.varint();
        std::string_view value = fields.rest();
        switch (tag & 7) {
            case 0:
                fields.varint();
                value.remove_suffix(fields.rest().size());
                break;
            case 1: value = fields.take(8); break;
            case 2: value = fields.counted(); break;
            case 5: value = fields.take(4); break;
            default: throw DamageError("a field has no known form");
        }
        if (tag >> 3 == number) take(value);
    }
}

/// Follows the numbers of fields through messages within messages.
void for_each_at(std::string_view message, std::initializer_list<uint64_t> path,
                 const std::function<void(std::string_view)>& take, size_t step = 0) {
    if (step == path.size()) return take(message);
    for_each_field(message, path.begin()[step],
                   [&](std::string_view inner) { for_each_at(inner, path, take, step + 1); });
}

uint64_t number_field(std::string_view message, uint64_t number) {
    uint64_t value = 0;
    for_each_field(message, number, [&](std::string_view bytes) { value = ByteReader(bytes).varint(); });
    return value;
}

}  // namespace

void for_each_iwa_text(std::string_view file, const std::function<void(std::string_view)>& take) {
    constexpr uint64_t extension = 10000;
    const std::string bytes = unpack(ByteReader(file));
    for (ByteReader stream(bytes); !stream.done();) {
        for_each_field(stream.counted(), 2, [&](std::string_view description) {
            const std::string_view message = stream.take(number_field(description, 3));
            switch (number_field(description, 1)) {
                case text_storage:
                case other_text_storage: return for_each_field(message, 3, take);
                case comment: return for_each_field(message, 1, take);
                case table: return for_each_field(message, 8, take);
                case table_data:
                case table_data_segment:
                case other_table_data: return for_each_at(message, {3, 3}, take);
                case chart:
                    for_each_at(message, {extension, 7, 1}, take);
                    return for_each_at(message, {extension, 7, 2}, take);
                case chart_settings: return for_each_at(message, {extension, 23}, take);
                case axis_settings:
                    for_each_at(message, {extension, 15}, take);
                    return for_each_at(message, {extension, 16}, take);
                case sheet:
                    // In Keynote this type is the show, and its first field is a reference.
                    return for_each_field(message, 1, [&](std::string_view name) {
                        if (!name.starts_with('\b')) take(name);
                    });
                default: return;
            }
        });
    }
}

}  // namespace windrow::formats
