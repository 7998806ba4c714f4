#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/file_times.h"
#include "model/status.h"

// What PST, OST, MSG and TNEF all hold: MAPI messages. [MS-OXPROPS] lists the properties.
namespace windrow::formats::mapi {

/// A property's id. A named property has another id in each file, so here it is 0xSSNNNN instead, for the
/// number NNNN in the set {000620SS-0000-0000-C000-000000000046}.
using Tag = uint32_t;

namespace tags {
constexpr Tag none = 0;
constexpr Tag importance = 0x0017;
constexpr Tag message_class = 0x001A;
constexpr Tag wants_delivery_receipt = 0x0023;
constexpr Tag wants_read_receipt = 0x0029;
constexpr Tag sensitivity = 0x0036;
constexpr Tag subject = 0x0037;
constexpr Tag submit_time = 0x0039;
constexpr Tag conversation_index = 0x0071;
constexpr Tag transport_headers = 0x007D;
constexpr Tag shown_bcc = 0x0E02;
constexpr Tag shown_cc = 0x0E03;
constexpr Tag shown_to = 0x0E04;
constexpr Tag delivery_time = 0x0E06;
constexpr Tag message_flags = 0x0E07;
constexpr Tag body = 0x1000;
constexpr Tag rtf_body = 0x1009;
constexpr Tag html_body = 0x1013;
constexpr Tag message_id = 0x1035;
constexpr Tag in_reply_to = 0x1042;
constexpr Tag flag_status = 0x1090;
constexpr Tag display_name = 0x3001;
constexpr Tag creation_time = 0x3007;
constexpr Tag modification_time = 0x3008;
constexpr Tag attachment_data = 0x3701;
constexpr Tag short_file_name = 0x3704;
constexpr Tag attachment_method = 0x3705;
constexpr Tag long_file_name = 0x3707;
constexpr Tag media_type = 0x370E;
constexpr Tag content_id = 0x3712;
constexpr Tag internet_code_page = 0x3FDE;
constexpr Tag code_page = 0x3FFD;
/// These are named by strings. For the user's own fields, see Properties::tag_for_name.
constexpr Tag categories = 0x1000000;
constexpr Tag first_user_field = 0x2000000;
}  // namespace tags

namespace types {
constexpr uint16_t short_integer = 0x0002;
constexpr uint16_t integer = 0x0003;
constexpr uint16_t short_real = 0x0004;
constexpr uint16_t real = 0x0005;
constexpr uint16_t currency = 0x0006;
constexpr uint16_t days = 0x0007;
constexpr uint16_t boolean = 0x000B;
constexpr uint16_t object = 0x000D;
constexpr uint16_t long_integer = 0x0014;
constexpr uint16_t narrow_string = 0x001E;
constexpr uint16_t wide_string = 0x001F;
constexpr uint16_t time = 0x0040;
constexpr uint16_t binary = 0x0102;
/// Added to another type.
constexpr uint16_t multiple = 0x1000;
}  // namespace types

constexpr uint16_t first_named_id = 0x8000;
/// The bit of tags::message_flags.
constexpr int64_t read_flag = 1;
constexpr int64_t embedded_message_method = 5;
constexpr int64_t seconds_from_1601_to_1970 = 11'644'473'600;
constexpr int64_t ticks_per_second = 10'000'000;
constexpr std::string_view public_strings_set{"\x29\x03\x02\0\0\0\0\0\xC0\0\0\0\0\0\0\x46", 16};

/// Gives tags::none for a property that Windrow does not use.
Tag tag_for_number(std::string_view set, uint32_t number);

/// For one value of a string, binary or object type.
bool has_variable_size(uint16_t type);
/// UTF-8, without the zeros that end it.
std::string decode_string(std::string_view bytes, bool is_wide, std::string_view charset = {});
/// The MIME name of a Windows code page; empty if it has none.
std::string charset_of_code_page(int64_t code_page);

/// CRC-32 without the inversions at its start and end.
uint32_t checksum(std::string_view bytes, uint32_t start = 0);

/// A missing property reads as empty.
class Properties {
  public:
    void set(Tag tag, uint16_t type, std::vector<std::string> values);
    void set(Tag tag, uint16_t type, std::string value);

    /// For a property that a string names. Any public name but that of the categories is a user's field.
    Tag tag_for_name(std::string_view set, std::string_view utf8);
    /// By name.
    const std::map<std::string, Tag>& user_fields() const { return user_fields_; }

    /// In rising order.
    std::vector<Tag> all_tags() const;
    bool has(Tag tag) const { return values_.contains(tag); }
    /// 0 if it is missing.
    uint16_t type(Tag tag) const;
    bool is_string(Tag tag) const;
    std::span<const std::string> values(Tag tag) const;
    std::string_view bytes(Tag tag) const;
    std::optional<int64_t> number(Tag tag) const;
    /// Seconds since 1970.
    std::optional<int64_t> time(Tag tag) const;
    /// When the item or attachment was created and last changed.
    FileTimes file_times() const;
    std::vector<std::string> texts(Tag tag) const;
    std::string text(Tag tag) const;
    /// The first that is not blank, trimmed.
    std::string first_text(std::initializer_list<Tag> choices) const;
    /// The lines of its 8-bit strings that are not ASCII, to guess a charset from.
    std::string narrow_sample() const;

    /// Of its 8-bit strings.
    std::string charset;

  private:
    struct Value {
        uint16_t type;
        std::vector<std::string> items;
    };

    std::map<Tag, Value> values_;
    std::map<std::string, Tag> user_fields_;
};

struct Message;

struct Attachment {
    Properties properties;
    /// Null unless it is an embedded message.
    std::unique_ptr<Message> message;
    Outcome outcome;

    /// Empty if it has none.
    std::string name() const;
};

struct Message {
    Properties properties;
    std::vector<Properties> recipients;
    std::vector<Attachment> attachments;
    /// Of its properties and its tables. Each attachment has its own.
    Outcome outcome;

    /// Whether its class is this one, such as "IPM.Contact", or derives from it.
    bool is_a(std::string_view base_class) const;
    std::string subject() const;
    /// Sets the charset of all its properties, at every depth. Call it once it is read.
    void settle_charsets(const std::string& inherited = {});
};

/// Bounds one message with all that it embeds, as it is held in memory. Both throw Trouble (limit).
class Budget {
  public:
    void spend(uint64_t bytes);
    static void check_depth(int depth);

  private:
    uint64_t spent_ = 0;
};

/// Runs one step of reading, and keeps in `outcome` the first trouble that any step meets.
template <class Step>
void attempt(Outcome& outcome, Step step) {
    try {
        step();
    } catch (const Trouble& trouble) {
        if (outcome.ok()) outcome = trouble.outcome();
    } catch (const DamageError&) {
        if (outcome.ok()) outcome = {Status::partial, "a record is cut short"};
    }
}

}  // namespace windrow::formats::mapi
