#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/error.h"
#include "formats/images/image.h"
#include "formats/images/xmp.h"

namespace windrow::formats {
namespace {

/// For all the compressed text of one image.
constexpr size_t most_inflated = size_t{64} << 20;

std::string inflated(std::string_view bytes, size_t& room) {
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = static_cast<uInt>(bytes.size());
    std::string text;
    std::array<char, 4096> piece{};
    int result = Z_OK;
    while (result == Z_OK && text.size() <= room) {
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        result = inflate(&stream, Z_NO_FLUSH);
        text.append(piece.data(), piece.size() - stream.avail_out);
    }
    inflateEnd(&stream);
    if (text.size() > room) throw Trouble(Status::limit, "its metadata unpacks to more than 64M");
    if (result != Z_STREAM_END) throw DamageError("bad compressed text");
    room -= text.size();
    return text;
}

std::string_view take_terminated(ByteReader& in) {
    const std::string_view text = in.take(in.rest().find('\0'));
    in.take(1);
    return text;
}

/// ImageMagick keeps other formats' metadata as a name, a length and lines of hex.
void read_raw_profile(std::string_view name, std::string_view text, Description& description) {
    for (int line = 0; line < 3; ++line) text.remove_prefix(text.find('\n') + 1);
    std::string hex(text);
    std::erase_if(hex, is_space);
    const std::string bytes = from_hex(hex).value_or("");
    if (name == "exif" || name == "APP1") read_exif(bytes, description);
    if (name == "xmp") read_xmp(bytes, description);
    if (name == "iptc") read_iptc(bytes, description);
    if (name == "iptc" || name == "8bim") read_photoshop_resources(bytes, description);
}

void read_text(std::string_view type, ByteReader in, Description& description, size_t& room) {
    constexpr std::string_view profile = "Raw profile type ";
    const std::string_view keyword = take_terminated(in);
    const bool is_compressed = type == "zTXt" || (type == "iTXt" && in.fixed<uint8_t>() != 0);
    if (type != "tEXt") in.take(1);
    if (type == "iTXt") {
        take_terminated(in);  // The language,
        take_terminated(in);  // and the keyword in it.
    }
    const std::string text = is_compressed ? inflated(in.rest(), room) : std::string(in.rest());
    if (keyword == "XML:com.adobe.xmp") return read_xmp(text, description);
    if (keyword.starts_with(profile))
        return read_raw_profile(keyword.substr(profile.size()), text, description);
    if (keyword == "Creation Time" && description.add_date(Field::document_created, text)) return;
    const Field date_field = keyword == "date:modify" ? Field::document_modified : Field::date;
    if (keyword.starts_with("date:") && description.add_date(date_field, text)) return;
    description.add(keyword == "Title"    ? Field::title
                    : keyword == "Author" ? Field::author
                                          : Field::body,
                    text);
}

/// A year of two bytes, and then a byte each from the month to the second, in UTC.
void read_time(std::string_view chunk, Description& description) {
    if (chunk.size() != 7) return;
    const auto at = [&](size_t place) { return unsigned{static_cast<uint8_t>(chunk[place])}; };
    description.add_date(Field::document_modified,
                         fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", at(0) << 8 | at(1), at(2), at(3),
                                     at(4), at(5), at(6)));
}

Image::Page read_header(ByteReader in) {
    const uint64_t width = take_number(in, 4);
    const uint64_t height = take_number(in, 4);
    const uint64_t depth = take_number(in, 1);
    const bool is_plain_grey = take_number(in, 1) == 0;
    // The decoder holds the file's rows as well as the image.
    return {width, height, 2 * (is_plain_grey ? depth : 32)};
}

}  // namespace

void read_png(std::string_view bytes, Image& image) {
    ByteReader in(bytes);
    in.take(8);
    for (size_t room = most_inflated;; in.take(4)) {
        const uint64_t size = take_number(in, 4);
        const std::string_view type = in.take(4);
        if (type == "IEND") return;
        const ByteReader chunk(in.take(size));
        if (type == "IHDR" && image.pages.empty()) image.pages.push_back(read_header(chunk));
        if (type == "fdAT") image.has_unread_frames = true;
        if (type == "tIME") read_time(chunk.rest(), image.description);
        if (type == "eXIf") read_exif(chunk.rest(), image.description);
        if (type == "tEXt" || type == "zTXt" || type == "iTXt")
            read_text(type, chunk, image.description, room);
    }
}

}  // namespace windrow::formats
