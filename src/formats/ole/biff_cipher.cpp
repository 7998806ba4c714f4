#include "formats/ole/biff_cipher.h"

#include "formats/ole/biff.h"
#include "formats/ole/binary.h"

namespace windrow::formats::ole {
namespace {

constexpr uint16_t end_of_part = 0x000A;
constexpr uint16_t file_password = 0x002F;

/// How much of the start of a record is never encrypted.
size_t plain_size(uint16_t type, size_t size) {
    switch (type) {
        case file_password:
        case 0x00E1:  // InterfaceHdr, RRDHead, UsrExcl, FileLock, RRDInfo
        case 0x0138:
        case 0x0194:
        case 0x0195:
        case 0x0196: return size;
        case 0x0085: return std::min<size_t>(size, 4);  // BoundSheet8
        default: return begins_part(type) ? size : 0;
    }
}

}  // namespace

BiffCipher::BiffCipher(std::string_view workbook, const ParseSettings& settings) {
    for (BiffReader reader(workbook); reader.next() && reader.type() != end_of_part;) {
        if (reader.type() != file_password) continue;
        const std::string_view data = reader.data();
        if (data.size() > 6) {
            rc4_.emplace(from(data, 2), settings);
        } else {
            // Excel 97 names the method first.
            const std::string_view words = from(data, data.size() == 6 ? 2 : 0);
            xor_.emplace(at<uint16_t>(words, 0), at<uint16_t>(words, 2), settings);
        }
        return;
    }
}

void BiffCipher::decrypt(std::string& stream) const {
    constexpr size_t header_size = 4;
    if (!rc4_ && !xor_) return;
    // RC4's key stream runs on over the bytes that stay plain.
    const std::string original = stream;
    if (rc4_) rc4_->decrypt_stream(stream, 1024);
    for (size_t offset = 0; offset + header_size <= original.size();) {
        const size_t size = at<uint16_t>(original, offset + 2);
        const size_t start = offset + header_size;
        if (xor_) xor_->decrypt_excel({&stream[start], std::min(size, stream.size() - start)}, start + size);
        original.copy(&stream[offset], header_size + plain_size(at<uint16_t>(original, offset), size),
                      offset);
        offset = start + size;
    }
}

}  // namespace windrow::formats::ole
