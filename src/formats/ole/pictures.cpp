#include "formats/ole/pictures.h"

#include "formats/ole/binary.h"
#include "formats/ole/drawing.h"
#include "formats/ole/inflate.h"

namespace windrow::formats::ole {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view stem = "picture";
constexpr size_t pict_header_size = 512;

enum PictureType : uint16_t { emf = 0xF01A, wmf, pict, jpeg, png, dib, tiff = 0xF029, cmyk_jpeg };

/// How a metafile's description ends.
constexpr std::string_view deflated = "\0\xFE"sv;
constexpr std::string_view stored = "\xFE\xFE";

/// The header that makes a BMP file of a device-independent bitmap.
std::string bmp_header(std::string_view bitmap) {
    constexpr uint32_t header_size = 14;
    constexpr uint32_t bit_fields = 3;
    const auto info_size = at<uint32_t>(bitmap, 0);
    const bool is_old = info_size == 12;
    const auto bits = at<uint16_t>(bitmap, is_old ? 10 : 14);
    uint32_t colors = is_old ? 0 : at<uint32_t>(bitmap, 32);
    if (colors == 0 && bits <= 8) colors = 1U << bits;
    if (info_size == 40 && at<uint32_t>(bitmap, 16) == bit_fields) colors += 3;
    return std::string("BM")
        .append(bytes_of(static_cast<uint32_t>(header_size + bitmap.size())))
        .append(4, '\0')
        .append(bytes_of(header_size + info_size + colors * (is_old ? 3 : 4)));
}

/// A record that may be a picture.
class Picture {
  public:
    Picture(RecordHeader header, std::string_view data) : header_(header), data_(data) {}

    bool is_real() const {
        if (data_.size() <= header_.digests_size() + header_.description_size()) return false;
        const unsigned signature = header_.instance() & ~1U;
        switch (header_.type) {
            case jpeg:
            case cmyk_jpeg: return bytes().starts_with("\xFF\xD8\xFF");
            case png: return bytes().starts_with("\x89PNG");
            case tiff: return bytes().starts_with("II*\0"sv) || bytes().starts_with("MM\0*"sv);
            case dib: return signature == 0x7A8 && bytes().size() > 40 && bytes().substr(1, 3) == "\0\0\0"sv;
            case emf:
            case wmf: return (signature == 0x3D4 || signature == 0x216) && is_described();
            case pict: return signature == 0x542 && is_described();
            default: return false;
        }
    }

    void give(const Storage::Take& take) const {
        if (header_.type == dib) take(bmp_header(bytes()));
        if (header_.type == pict) take(std::string(pict_header_size, '\0'));
        if (header_.is_metafile() && description().ends_with(deflated))
            return Deflated{bytes(), at<uint32_t>(description(), 0)}.read(take);
        take(bytes());
        if (data_.size() < header_.size) throw Trouble(Status::corrupt, "it is cut short");
    }

  private:
    std::string_view description() const {
        return data_.substr(header_.digests_size(), header_.description_size());
    }
    std::string_view bytes() const {
        return data_.substr(header_.digests_size() + header_.description_size());
    }
    bool is_described() const { return description().ends_with(deflated) || description().ends_with(stored); }

    RecordHeader header_;
    std::string_view data_;
};

}  // namespace

// A search needs none of each program's tables of pictures, and a header with the right magic behind it
// does not come about by chance.
void give_pictures(std::string_view bytes, Findings& findings, bool are_last) {
    constexpr size_t type_end = 3;
    for (size_t found = bytes.find('\xF0', type_end); found != std::string_view::npos;
         found = bytes.find('\xF0', found + 1)) {
        const std::string_view record = bytes.substr(found - type_end);
        if (record.size() < sizeof(RecordHeader)) return;
        const auto header = at<RecordHeader>(record, 0);
        const std::string_view data = record.substr(sizeof header, header.size);
        if (!Picture(header, data).is_real()) continue;
        if (are_last || header.type == dib || header.type == pict) {
            findings.last_child(stem, [header, copy = std::string(data)](const Storage::Take& take) {
                Picture(header, copy).give(take);
            });
        } else {
            findings.child({}, stem, [&](const Storage::Take& take) { Picture(header, data).give(take); });
        }
        found += data.size();
    }
}

void give_metafiles(std::string_view bytes, Findings& findings) {
    constexpr std::string_view magic = "\1\0\x09\0\0\3"sv;
    constexpr std::string_view last_record = "\3\0\0\0\0\0"sv;
    constexpr size_t header_size = 18;
    for (size_t found = 0; (found = bytes.find(magic, found)) != std::string_view::npos; ++found) {
        if (bytes.size() - found < header_size) return;
        const std::string_view file = bytes.substr(found, uint64_t{2} * at<uint32_t>(bytes, found + 6));
        if (file.size() < header_size || !file.ends_with(last_record)) continue;
        findings.last_child(stem, std::string(file));
        found += file.size() - 1;
    }
}

void give_dib(std::string_view bitmap, Findings& findings) {
    findings.last_child(stem, bmp_header(bitmap).append(bitmap));
}

void give_pict(std::string_view drawing, Findings& findings) {
    findings.last_child(stem, std::string(pict_header_size, '\0').append(drawing));
}

}  // namespace windrow::formats::ole
