#include "extract/identify/bson_syntax.h"

#include <algorithm>

#include "base/bytes.h"

namespace windrow::extract {
namespace {

/// A size and the zero that ends the document.
constexpr size_t empty_size = 5;
constexpr size_t longest_first_name = 256;

}  // namespace

size_t bson_document_size(std::string_view bytes) {
    // MongoDB allows a quarter of this.
    constexpr size_t largest = size_t{64} << 20;
    constexpr uint8_t last_type = 0x13;
    if (bytes.size() < empty_size) return 0;
    const size_t size = load<uint32_t>(bytes.data());
    const auto type = static_cast<uint8_t>(bytes[4]);
    if (size < empty_size || size > largest || (type == 0) != (size == empty_size)) return 0;
    if (type == 0) return size;
    if (type > last_type && type != 0x7F && type != 0xFF) return 0;
    const std::string_view start = bytes.substr(empty_size, longest_first_name);
    const auto* end = std::ranges::find_if(start, [](unsigned char c) { return c < ' '; });
    return end == start.end() || *end == '\0' ? size : 0;
}

bool starts_as_bson(const Content& content, std::string_view head) {
    const size_t size = bson_document_size(head);
    if (size <= empty_size + 2 || size > content.size() || head[empty_size] == '\0') return false;
    std::string buffer;
    const std::string_view next = content.read(size - 1, 1 + empty_size + longest_first_name, buffer);
    const bool is_of_mongodb = head.substr(empty_size).starts_with({"_id\0", 4});
    return next[0] == '\0' && (is_of_mongodb || next.size() == 1 || bson_document_size(next.substr(1)) > 0);
}

}  // namespace windrow::extract
