#include <array>
#include <map>
#include <set>

#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/images/image.h"
#include "formats/images/xmp.h"

// TIFF and BigTIFF, and EXIF, which is a TIFF without pixels.
namespace windrow::formats {
namespace {

enum Tag : uint16_t {
    subfile_type = 254,
    width = 256,
    height = 257,
    bits_per_sample = 258,
    document_name = 269,
    image_description = 270,
    make = 271,
    model = 272,
    samples_per_pixel = 277,
    page_name = 285,
    software = 305,
    date_changed = 306,
    artist = 315,
    host_computer = 316,
    xmp = 700,
    copyright = 33432,
    iptc = 33723,
    photoshop = 34377,
    exif_directory = 34665,
    date_taken = 36867,
    zone_changed = 36880,
    zone_taken = 36881,
    user_comment = 37510,
    windows_title = 40091,
    windows_comment = 40092,
    windows_author = 40093,
    windows_keywords = 40094,
    windows_subject = 40095,
    camera_owner = 42032,
    camera_serial_number = 42033,
};

class TiffReader {
  public:
    TiffReader(std::string_view bytes, Description& description)
        : bytes_(bytes), description_(description), is_big_endian_(bytes.starts_with("MM")) {}

    /// With no `pages`, reads only the first directory: the second of an EXIF block is a thumbnail.
    void read(std::vector<Image::Page>* pages) {
        constexpr uint64_t big_version = 43;
        constexpr uint64_t thumbnail_or_mask = 5;
        ByteReader header = reader_at(2);
        if (take(header, 2) == big_version) {
            offset_size_ = 8;
            header.take(4);
        }
        std::set<uint64_t> visited;
        for (uint64_t offset = take(header, offset_size_); offset != 0 && visited.insert(offset).second;) {
            const Directory directory = read_directory(offset);
            // Scanners' software marks even a sole page as a thumbnail.
            if (pages != nullptr &&
                (pages->empty() || (number(directory, subfile_type) & thumbnail_or_mask) == 0)) {
                const bool has_colour = number(directory, samples_per_pixel) > 1;
                const uint64_t bits =
                    has_colour ? 32 : std::max<uint64_t>(number(directory, bits_per_sample), 1);
                pages->push_back({number(directory, width), number(directory, height), bits * 2, offset});
            }
            describe(directory);
            if (const uint64_t exif = number(directory, exif_directory); exif != 0 && exif < bytes_.size())
                describe(read_directory(exif));
            offset = pages != nullptr ? directory.next : 0;
        }
    }

  private:
    struct Entry {
        size_t element_size = 0;
        std::string_view bytes;
    };

    struct Directory {
        std::map<uint64_t, Entry> entries;
        uint64_t next = 0;

        std::string_view operator[](Tag tag) const {
            const auto found = entries.find(tag);
            return found == entries.end() ? std::string_view() : found->second.bytes;
        }
    };

    ByteReader reader_at(uint64_t offset) const {
        ByteReader in(bytes_);
        in.take(offset);
        return in;
    }

    uint64_t take(ByteReader& in, size_t size) const { return take_number(in, size, is_big_endian_); }

    /// Pages may share values, but not so often that time stops being linear.
    void charge(uint64_t size) {
        constexpr uint64_t most_readings = 16;
        spent_ += size;
        if (spent_ > most_readings * bytes_.size()) throw DamageError("directories overlap");
    }

    Directory read_directory(uint64_t offset) {
        constexpr std::array<uint8_t, 19> sizes = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
        ByteReader in = reader_at(offset);
        Directory directory;
        for (uint64_t left = take(in, offset_size_ == 8 ? 8 : 2); left > 0; --left) {
            const uint64_t tag = take(in, 2);
            const uint64_t type = take(in, 2);
            const uint64_t count = take(in, offset_size_);
            ByteReader value(in.take(offset_size_));
            charge(4 + 2 * offset_size_);
            if (type >= sizes.size() || count > bytes_.size()) continue;
            const uint64_t size = count * sizes[type];
            directory.entries[tag] = {
                sizes[type], size <= offset_size_
                                 ? value.take(size)
                                 : bytes_.substr(std::min(take(value, offset_size_), bytes_.size()), size)};
        }
        if (in.rest().size() >= offset_size_) directory.next = take(in, offset_size_);
        return directory;
    }

    /// The first of the tag's numbers, or 0.
    uint64_t number(const Directory& directory, Tag tag) const {
        ByteReader in(directory[tag]);
        return in.done() ? 0 : take(in, directory.entries.at(tag).element_size);
    }

    /// EXIF keeps it in its own directory, apart from the date.
    std::string_view zone_of_change(const Directory& directory) try {
        constexpr size_t zone_size = 6;
        const uint64_t exif = number(directory, exif_directory);
        const std::string_view zone =
            exif == 0 ? "" : read_directory(exif)[zone_changed].substr(0, zone_size);
        return zone.substr(0, zone.find('\0'));
    } catch (const DamageError&) {
        return {};
    }

    void describe(const Directory& directory) {
        const auto value = [&](Tag tag) {
            charge(directory[tag].size());
            return directory[tag];
        };
        const auto text = [&](Tag tag) { return value(tag).substr(0, directory[tag].find('\0')); };
        const auto wide = [&](Tag tag) {
            return value(tag).empty() ? "" : extract::to_utf8("\xFF\xFE" + std::string(directory[tag]));
        };

        description_.add_date(Field::document_created,
                              std::string(text(date_taken)).append(text(zone_taken)));
        if (!text(date_changed).empty())
            description_.add_date(Field::document_modified,
                                  std::string(text(date_changed)).append(zone_of_change(directory)));
        if (!value(xmp).empty()) read_xmp(directory[xmp], description_);
        description_.add(Field::title, wide(windows_title));
        description_.add(Field::title, value(document_name));
        description_.add(Field::author, wide(windows_author));
        description_.add(Field::author, value(artist));
        for (const Tag tag : {windows_subject, windows_comment, windows_keywords})
            description_.add(Field::body, wide(tag));
        for (const Tag tag : {image_description, page_name, copyright})
            description_.add(Field::body, value(tag));
        for (const Tag tag : {make, model, camera_owner, camera_serial_number, software, host_computer})
            description_.add(Field::body, text(tag));
        read_user_comment(value(user_comment));
        read_iptc(value(iptc), description_);
        read_photoshop_resources(value(photoshop), description_);
    }

    void read_user_comment(std::string_view comment) {
        constexpr size_t label_size = 8;
        if (comment.size() <= label_size) return;
        std::string text(comment.substr(label_size));
        // It should be in the file's byte order, and often is not.
        if (comment.starts_with("UNICODE") && extract::non_ascii_charset(text).empty())
            text.insert(0, is_big_endian_ ? "\xFE\xFF" : "\xFF\xFE");
        description_.add(Field::body, comment.starts_with("UNICODE") ? extract::to_utf8(text) : text);
    }

    std::string_view bytes_;
    Description& description_;
    bool is_big_endian_;
    size_t offset_size_ = 4;
    uint64_t spent_ = 0;
};

}  // namespace

void read_tiff(std::string_view bytes, Image& image) {
    TiffReader(bytes, image.description).read(&image.pages);
}

void read_exif(std::string_view bytes, Description& description) {
    if (bytes.starts_with(exif_mark)) bytes.remove_prefix(exif_mark.size());
    if (!bytes.starts_with("II") && !bytes.starts_with("MM")) return;
    try {
        TiffReader(bytes, description).read(nullptr);
    } catch (const DamageError&) {
        // The directories before the damage count.
    }
}

}  // namespace windrow::formats
