#include "formats/ole/biff.h"

#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/ole/binary.h"

namespace windrow::formats::ole {
namespace {

constexpr size_t header_size = 4;
constexpr uint16_t continuation = 0x003C;

}  // namespace

void BiffReader::restart(std::string_view stream) {
    rest_ = stream;
    size_ = stream.size();
    unread_ = data_ = {};
}

void BiffReader::take_version() {
    const auto stated = at<uint16_t>(data_, 0);
    is_graph_ = stated == 0x0680;
    if (type_ != 0x0809) {
        version_ = 2 + (type_ >> 9);
    } else {
        version_ = stated >= 0x0600 || (stated == 0 && data_.size() >= 16) ? 8 : 5;
    }
}

uint64_t BiffReader::offset() const {
    return size_ - rest_.size() - data_.size() - header_size;
}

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

std::string BiffReader::rest() {
    std::string all(std::exchange(unread_, {}));
    while (next_part()) all += std::exchange(unread_, {});
    return all;
}

std::string BiffReader::characters(size_t length, unsigned font_code_page) {
    if (version_ == 8) return unicode(length);
    return extract::from_code_page(bytes(length), font_code_page != 0 ? font_code_page : code_page_);
}

uint64_t BiffReader::number(size_t size) {
    uint64_t value = 0;
    std::memcpy(&value, bytes(size).data(), size);
    return value;
}

std::string BiffReader::unicode(size_t length) {
    enum Flag : uint8_t { wide = 1, phonetic = 4, rich = 8 };
    reading_.clear();
    if (length == 0 && unread_.empty()) return {};
    uint64_t options = number(1);
    const uint64_t formats_size = (options & rich) != 0 ? 4 * number(2) : 0;
    const uint64_t phonetic_size = (options & phonetic) != 0 ? number(4) : 0;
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
    skip(formats_size);
    constexpr size_t reading_start = 14;
    if (const std::string extra = bytes(phonetic_size); extra.size() > reading_start)
        reading_ = from_utf16(from(extra, reading_start).substr(0, size_t{2} * at<uint16_t>(extra, 12)));
    return text.append(from_utf16(wide_text));
}

}  // namespace windrow::formats::ole
