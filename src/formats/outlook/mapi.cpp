#include "formats/outlook/mapi.h"

#include <zlib.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/quantity.h"
#include "extract/charset/charset.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats::mapi {
namespace {

/// 8-bit strings are in the Windows code page for the script that the message travelled in.
int64_t windows_code_page_like(int64_t internet_code_page) {
    switch (internet_code_page) {
        case 20127:
        case 65000:
        case 65001:
        case 1200: return 0;
        case 28591:
        case 28605: return 1252;
        case 28592: return 1250;
        case 20866:
        case 21866:
        case 28595: return 1251;
        case 28597: return 1253;
        case 28599: return 1254;
        case 28598:
        case 38598: return 1255;
        case 28596: return 1256;
        case 28594:
        case 28603: return 1257;
        case 50220:
        case 50221:
        case 50222:
        case 51932: return 932;
        case 52936:
        case 54936: return 936;
        case 50225:
        case 51949: return 949;
        default: return internet_code_page;
    }
}

/// 0 for the Western languages, whose users' mail may be in any script.
int64_t code_page_of_locale(int64_t locale) {
    switch (locale & 0x3FF) {
        case 0x04: return locale == 0x0804 || locale == 0x1004 ? 936 : 950;
        case 0x11: return 932;
        case 0x12: return 949;
        case 0x1E: return 874;
        case 0x05:
        case 0x0E:
        case 0x15:
        case 0x18:
        case 0x1B:
        case 0x24: return 1250;
        case 0x02:
        case 0x19:
        case 0x22:
        case 0x23: return 1251;
        case 0x08: return 1253;
        case 0x1F: return 1254;
        case 0x0D: return 1255;
        case 0x01:
        case 0x29: return 1256;
        case 0x25:
        case 0x26:
        case 0x27: return 1257;
        case 0x2A: return 1258;
        default: return 0;
    }
}

std::string stated_charset(const Properties& properties) {
    constexpr Tag locale = 0x3FF1;
    for (const int64_t code_page :
         {properties.number(tags::code_page).value_or(0),
          windows_code_page_like(properties.number(tags::internet_code_page).value_or(0)),
          code_page_of_locale(properties.number(locale).value_or(0))}) {
        if (std::string charset = charset_of_code_page(code_page); !charset.empty()) return charset;
    }
    return {};
}

}  // namespace

Tag tag_for_number(std::string_view set, uint32_t number) {
    const bool is_outlook_set = set.size() == 16 && set.substr(1, 3) == std::string_view("\x20\x06\0", 3) &&
                                set[0] != 0 && set.substr(4) == public_strings_set.substr(4);
    return is_outlook_set && number <= UINT16_MAX ? Tag{static_cast<uint8_t>(set[0])} << 16 | number
                                                  : tags::none;
}

bool has_variable_size(uint16_t type) {
    return type == types::narrow_string || type == types::wide_string || type == types::binary ||
           type == types::object;
}

std::string decode_string(std::string_view bytes, bool is_wide, std::string_view charset) {
    if (!is_wide) return extract::to_utf8(bytes.substr(0, bytes.find_last_not_of('\0') + 1), charset);
    bytes.remove_suffix(bytes.size() % 2);
    while (!bytes.empty() && load<uint16_t>(bytes.end() - 2) == 0) bytes.remove_suffix(2);
    // Most strings are short and ASCII, and not worth opening a converter for.
    std::string ascii(bytes.size() / 2, '\0');
    for (size_t at = 0; at < ascii.size(); ++at) {
        if (load<uint16_t>(&bytes[2 * at]) >= 0x80)
            return extract::to_utf8(std::string("\xFF\xFE").append(bytes));
        ascii[at] = bytes[2 * at];
    }
    return ascii;
}

std::string charset_of_code_page(int64_t code_page) {
    switch (code_page) {
        case 932: return "shift_jis";
        case 936: return "gbk";
        case 949:
        case 51949: return "euc-kr";
        case 950: return "big5";
        case 10000: return "macintosh";
        case 20127: return "us-ascii";
        case 20866: return "koi8-r";
        case 21866: return "koi8-u";
        case 38598: return "iso-8859-8";
        case 50220:
        case 50221:
        case 50222: return "iso-2022-jp";
        case 50225: return "iso-2022-kr";
        case 51932: return "euc-jp";
        case 52936: return "hz-gb-2312";
        case 54936: return "gb18030";
        case 65000: return "utf-7";
        case 65001: return "utf-8";
        default: break;
    }
    if (code_page == 874 || (code_page >= 1250 && code_page <= 1258))
        return "windows-" + std::to_string(code_page);
    if (code_page >= 28591 && code_page <= 28605) return "iso-8859-" + std::to_string(code_page - 28590);
    return code_page >= 437 && code_page <= 869 ? "ibm" + std::to_string(code_page) : "";
}

uint32_t checksum(std::string_view bytes, uint32_t start) {
    return bytes.empty() ? start
                         : ~crc32_z(~start, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void Properties::set(Tag tag, uint16_t type, std::vector<std::string> values) {
    if (tag != tags::none) values_[tag] = {static_cast<uint16_t>(type & ~types::multiple), std::move(values)};
}

void Properties::set(Tag tag, uint16_t type, std::string value) {
    std::vector<std::string> one;
    one.push_back(std::move(value));
    set(tag, type, std::move(one));
}

Tag Properties::tag_for_name(std::string_view set, std::string_view utf8) {
    if (set != public_strings_set) return tags::none;
    if (utf8 == "Keywords") return tags::categories;
    const auto next = static_cast<Tag>(tags::first_user_field + user_fields_.size());
    return user_fields_.try_emplace(std::string(utf8), next).first->second;
}

std::vector<Tag> Properties::all_tags() const {
    std::vector<Tag> all;
    all.reserve(values_.size());
    for (const auto& [tag, value] : values_) all.push_back(tag);
    return all;
}

uint16_t Properties::type(Tag tag) const {
    const auto found = values_.find(tag);
    return found == values_.end() ? 0 : found->second.type;
}

bool Properties::is_string(Tag tag) const {
    const uint16_t its_type = type(tag);
    return its_type == types::narrow_string || its_type == types::wide_string;
}

std::span<const std::string> Properties::values(Tag tag) const {
    const auto found = values_.find(tag);
    return found == values_.end() ? std::span<const std::string>() : found->second.items;
}

std::string_view Properties::bytes(Tag tag) const {
    const std::span<const std::string> all = values(tag);
    return all.empty() ? std::string_view() : all.front();
}

std::optional<int64_t> Properties::number(Tag tag) const {
    const std::string_view value = bytes(tag);
    if (value.empty() || value.size() > sizeof(int64_t) || is_string(tag)) return std::nullopt;
    int64_t number = 0;
    std::memcpy(&number, value.data(), value.size());
    return number;
}

std::optional<int64_t> Properties::time(Tag tag) const {
    // Outlook writes the first day of 1601 or of 4501 for "none".
    constexpr int64_t year_4500 = 79'839'216'000;
    constexpr int64_t year_1602 = -11'612'937'600;
    const int64_t seconds = number(tag).value_or(0) / ticks_per_second - seconds_from_1601_to_1970;
    return seconds >= year_1602 && seconds < year_4500 ? std::optional(seconds) : std::nullopt;
}

FileTimes Properties::file_times() const {
    return {.modified = if_set(time(tags::modification_time).value_or(0)),
            .created = if_set(time(tags::creation_time).value_or(0))};
}

std::vector<std::string> Properties::texts(Tag tag) const {
    std::vector<std::string> all;
    if (!is_string(tag)) return all;
    const Value& value = values_.at(tag);
    all.reserve(value.items.size());
    for (const std::string& item : value.items)
        all.push_back(decode_string(item, value.type == types::wide_string, charset));
    return all;
}

std::string Properties::text(Tag tag) const {
    std::vector<std::string> all = texts(tag);
    return all.empty() ? std::string() : std::move(all.front());
}

std::string Properties::first_text(std::initializer_list<Tag> choices) const {
    for (const Tag tag : choices) {
        if (std::string found(trim(text(tag))); !found.empty()) return found;
    }
    return {};
}

std::string Properties::narrow_sample() const {
    constexpr size_t enough = 4096;
    std::string sample;
    for (const auto& [tag, value] : values_) {
        // A user's field must not change how the rest of the item reads.
        if (value.type != types::narrow_string || tag >= tags::first_user_field) continue;
        for (const std::string_view item : value.items) {
            const size_t first = std::find_if_not(item.begin(), item.end(), is_ascii) - item.begin();
            if (first == item.size() || sample.size() > enough) continue;
            sample.append(item.substr(item.find_last_of(" \n", first) + 1, enough)) += '\n';
        }
    }
    std::erase(sample, '\0');
    return sample;
}

std::string Attachment::name() const {
    return properties.first_text({tags::long_file_name, tags::short_file_name, tags::display_name});
}

bool Message::is_a(std::string_view base_class) const {
    return to_lower(properties.text(tags::message_class) + '.').starts_with(to_lower(base_class) + '.');
}

std::string Message::subject() const {
    constexpr Tag prefix = 0x003D;
    constexpr Tag without_prefix = 0x0E1D;
    std::string text = properties.text(tags::subject);
    // A store puts a mark and the length of any "RE: " in front.
    if (text.size() >= 2 && text[0] == '\1' && is_ascii(text[1])) text.erase(0, 2);
    return text.empty() ? properties.text(prefix) + properties.text(without_prefix) : text;
}

void Message::settle_charsets(const std::string& inherited) {
    std::string charset = stated_charset(properties);
    if (charset.empty()) charset = inherited;
    if (charset.empty()) {
        if (const std::string sample = properties.narrow_sample(); !extract::is_utf8(sample))
            charset = extract::guess_charset(sample);
    }
    properties.charset = charset;
    for (Properties& recipient : recipients) recipient.charset = charset;
    for (Attachment& attachment : attachments) {
        attachment.properties.charset = charset;
        if (attachment.message) attachment.message->settle_charsets(charset);
    }
}

void Budget::spend(uint64_t bytes) {
    constexpr uint64_t most = uint64_t{400} << 20;
    constexpr uint64_t cost_of_any_value = 128;
    if (bytes > most || spent_ + bytes + cost_of_any_value > most)
        throw Trouble(Status::limit, "the message holds more than " + format_size(most));
    spent_ += bytes + cost_of_any_value;
}

void Budget::check_depth(int depth) {
    constexpr int deepest = 64;
    if (depth > deepest)
        throw Trouble(Status::limit, "messages are embedded more than " + std::to_string(deepest) + " deep");
}

}  // namespace windrow::formats::mapi
