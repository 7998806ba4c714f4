#include "formats/sdk/ole1_object.h"

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/sdk/utf16.h"

namespace windrow::formats {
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

Ole1Object unwrap_package(std::string_view bytes, unsigned code_page) {
    const PackagedFile file = read_packaged_file(bytes);
    if (file.is_cut_short) throw DamageError("a packaged file is cut short");
    return {file.wide_label.empty() ? extract::from_code_page(file.label, code_page)
                                    : from_utf16(file.wide_label),
            file.kind == PackagedFile::embedded ? file.bytes : bytes};
}

}  // namespace

PackagedFile read_packaged_file(std::string_view bytes) {
    ByteReader in(bytes);
    in.take(2);
    PackagedFile file{.label = take_terminated(in), .path = take_terminated(in)};
    in.take(2);
    file.kind = in.fixed<uint16_t>();
    file.bytes = in.rest();
    if (file.kind != PackagedFile::embedded) return file;
    take_sized(in);  // A temporary path.
    const auto size = in.fixed<uint32_t>();
    file.is_cut_short = size > in.rest().size();
    file.bytes = in.take(std::min<uint64_t>(size, in.rest().size()));
    try {
        take_sized(in, 2);
        file.wide_label = take_sized(in, 2);
    } catch (const DamageError&) {
        // Only newer writers repeat the names in Unicode.
    }
    return file;
}

Ole1Object unwrap_ole1_object(std::string_view bytes, unsigned code_page) {
    constexpr uint32_t linked = 1;
    ByteReader in(bytes);
    in.take(4);
    const auto format = in.fixed<uint32_t>();
    const std::string_view program = until_zero(take_sized(in));
    const std::string_view topic = until_zero(take_sized(in));
    if (format == linked) return {.link = extract::from_code_page(topic, code_page)};
    take_sized(in);  // The part of it that is shown.
    const std::string_view data = take_sized(in);
    const bool is_package = equal_ignoring_case(program, "package") && !data.starts_with("\xD0\xCF");
    return is_package ? unwrap_package(data, code_page) : Ole1Object{.bytes = data};
}

}  // namespace windrow::formats
