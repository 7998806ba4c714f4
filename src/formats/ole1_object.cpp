#include "formats/ole1_object.h"

#include "base/ascii.h"
#include "base/bytes.h"
#include "text/charset.h"

namespace windrow {
namespace {

std::string_view take_sized(ByteReader& in, uint64_t unit = 1) {
    return in.take(in.fixed<uint32_t>() * unit);
}

std::string_view until_zero(std::string_view bytes) {
    return bytes.substr(0, bytes.find('\0'));
}

std::string_view take_terminated(ByteReader& in) {
    return until_zero(in.take(until_zero(in.rest()).size() + 1));
}

/// Object Packager wraps any file. Newer versions repeat its names in UTF-16 after it.
Ole1Object unwrap_package(std::string_view bytes, unsigned code_page) {
    constexpr uint16_t embedded_file = 3;
    ByteReader in(bytes);
    in.take(2);
    Ole1Object file{from_code_page(take_terminated(in), code_page)};
    take_terminated(in);  // The icon's path and number.
    in.take(2);
    if (in.fixed<uint16_t>() != embedded_file) return {file.name, bytes};
    take_sized(in);  // A temporary path.
    file.bytes = take_sized(in);
    ByteReader ahead = in;
    if (in.rest().size() > 12 && ahead.fixed<uint32_t>() * uint64_t{2} + 8 < in.rest().size()) {
        take_sized(in, 2);
        const uint64_t size = in.fixed<uint32_t>() * uint64_t{2};
        if (size > 0 && size <= in.rest().size())
            file.name = to_utf8("\xFF\xFE" + std::string(in.take(size)));
    }
    return file;
}

}  // namespace

Ole1Object unwrap_ole1_object(std::string_view bytes, unsigned code_page) {
    constexpr uint32_t linked = 1;
    ByteReader in(bytes);
    in.take(4);
    const auto format = in.fixed<uint32_t>();
    const std::string_view program = until_zero(take_sized(in));
    const std::string_view topic = until_zero(take_sized(in));
    if (format == linked) return {.link = from_code_page(topic, code_page)};
    take_sized(in);  // The part of it that is shown.
    const std::string_view data = take_sized(in);
    const bool is_package = equal_ignoring_case(program, "package") && !data.starts_with("\xD0\xCF");
    return is_package ? unwrap_package(data, code_page) : Ole1Object{.bytes = data};
}

}  // namespace windrow
