#include "formats/ole/biff.h"

#include <utility>

#include "base/error.h"
#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"

namespace windrow::formats::ole {
namespace {

constexpr size_t header_size = 4;
constexpr uint16_t continuation = 0x003C;

/// How much of the start of a record is never encrypted.
size_t plain_size(uint16_t type, size_t size) {
    switch (type) {
        case 0x0809:  // BOF, FilePass, InterfaceHdr, RRDHead, UsrExcl, FileLock, RRDInfo
        case 0x002F:
        case 0x00E1:
        case 0x0138:
        case 0x0194:
        case 0x0195:
        case 0x0196: return size;
        case 0x0085: return std::min<size_t>(size, 4);  // BoundSheet8
        default: return 0;
    }
}

}  // namespace

bool BiffReader::step() {
    if (rest_.size() < header_size) return false;
    const size_t size = load<uint16_t>(&rest_[2]);
    if (size > rest_.size() - header_size) return false;
    unread_ = data_ = rest_.substr(header_size, size);
    rest_.remove_prefix(header_size + size);
    return true;
}

bool BiffReader::next_part() {
    return rest_.size() >= header_size && load<uint16_t>(rest_.data()) == continuation && step();
}

bool BiffReader::next() {
    while (next_part()) {
    }
    if (rest_.size() >= header_size) type_ = load<uint16_t>(rest_.data());
    return step();
}

std::string_view BiffReader::take_some(uint64_t size) {
    while (unread_.empty()) {
        if (!next_part()) throw DamageError("a record ends too soon");
    }
    const std::string_view taken = unread_.substr(0, size);
    unread_.remove_prefix(taken.size());
    return taken;
}

void BiffReader::skip(uint64_t size) {
    while (size > 0) size -= take_some(size).size();
}

std::string BiffReader::bytes(size_t size) {
    std::string all;
    while (all.size() < size) all += take_some(size - all.size());
    return all;
}

uint64_t BiffReader::number(size_t size) {
    uint64_t value = 0;
    std::memcpy(&value, bytes(size).data(), size);
    return value;
}

std::string BiffReader::unicode(size_t length) {
    enum Flag : uint8_t { wide = 1, phonetic = 4, rich = 8 };
    if (length == 0 && unread_.empty()) return {};
    uint64_t options = number(1);
    uint64_t trailer = (options & rich) != 0 ? 4 * number(2) : 0;
    if ((options & phonetic) != 0) trailer += number(4);
    std::string text;
    // Held back, since a continuation may fall between the halves of a character.
    std::string wide_text;
    while (length > 0) {
        // Each continuation says anew how wide its characters are.
        if (unread_.empty()) {
            options = number(1);
        } else if ((options & wide) != 0) {
            const std::string_view taken = take_some(2 * length);
            wide_text += taken;
            length -= taken.size() / 2;
        } else {
            const std::string_view taken = take_some(length);
            text.append(from_utf16(std::exchange(wide_text, {}))).append(from_narrow_utf16(taken));
            length -= taken.size();
        }
    }
    skip(trailer);
    return text.append(from_utf16(wide_text));
}

void decrypt_biff(std::string& stream, const Rc4Key& key) {
    // The key stream runs on over the bytes that stay plain.
    const std::string original = stream;
    key.decrypt_stream(stream, 1024);
    for (size_t offset = 0; offset + header_size <= original.size();) {
        const size_t size = at<uint16_t>(original, offset + 2);
        original.copy(&stream[offset], header_size + plain_size(at<uint16_t>(original, offset), size),
                      offset);
        offset += header_size + size;
    }
}

}  // namespace windrow::formats::ole
