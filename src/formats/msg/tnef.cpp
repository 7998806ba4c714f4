#include <ctime>
#include <numeric>

#include "base/bytes.h"
#include "base/local_zone.h"
#include "formats/outlook/formats.h"
#include "formats/outlook/item.h"

// [MS-OXTNEF]: a run of attributes. A few hold MAPI properties; the rest are older forms of some of them.
namespace windrow::formats::mapi {
namespace {

enum class Attribute : uint16_t {
    from = 0x8000,
    subject = 0x8004,
    date_sent = 0x8005,
    date_received = 0x8006,
    message_class = 0x8008,
    body = 0x800C,
    priority = 0x800D,
    attachment_data = 0x800F,
    attachment_title = 0x8010,
    attachment_created = 0x8012,
    attachment_modified = 0x8013,
    date_modified = 0x8020,
    attachment_start = 0x9002,
    message_properties = 0x9003,
    recipients = 0x9004,
    attachment_properties = 0x9005,
    code_page = 0x9007,
};

std::string_view take_padded(ByteReader& in, size_t size) {
    const std::string_view bytes = in.take(size);
    in.take(std::min(in.rest().size(), (4 - size % 4) % 4));
    return bytes;
}

size_t fixed_size(uint16_t type) {
    switch (type) {
        case 0x01:
        case 0x03:
        case 0x04:
        case 0x0A: return 4;
        case 0x02:
        case 0x0B: return 2;
        case 0x05:
        case 0x06:
        case 0x07:
        case 0x14:
        case 0x40: return 8;
        case 0x48: return 16;
        default: throw Trouble(Status::partial, "a property has an unknown type");
    }
}

/// The attribute has no zone.
std::string as_file_time(std::string_view attribute, const TimeZone& zone) {
    ByteReader in(attribute);
    std::tm clock{};
    for (int* field :
         {&clock.tm_year, &clock.tm_mon, &clock.tm_mday, &clock.tm_hour, &clock.tm_min, &clock.tm_sec})
        *field = in.fixed<uint16_t>();
    clock.tm_year -= 1900;
    clock.tm_mon -= 1;
    const int64_t seconds = zone.to_utc(::timegm(&clock));
    return std::string(
        bytes_of(static_cast<uint64_t>(seconds + seconds_from_1601_to_1970) * ticks_per_second));
}

/// The attribute has the name that Microsoft Mail had for a plain message.
std::string_view modern_class(std::string_view attribute) {
    return attribute.starts_with("IPM.Microsoft Mail.Note") ? "IPM.Note" : attribute;
}

class TnefReader {
  public:
    TnefReader(Message& message, Budget& budget, int depth)
        : message_(message), budget_(budget), depth_(depth) {}

    void read(std::string_view stream) {
        constexpr size_t signature_and_key_size = 6;
        Budget::check_depth(depth_);
        attempt(message_.outcome, [&] {
            ByteReader in(stream);
            in.take(signature_and_key_size);
            // Mail systems add line ends and padding.
            while (in.rest().find_first_not_of(std::string_view("\r\n\0", 3)) != std::string_view::npos)
                read_attribute(in);
        });
    }

  private:
    void read_attribute(ByteReader& in) {
        constexpr uint8_t message_level = 1;
        constexpr uint8_t attachment_level = 2;
        const auto level = in.fixed<uint8_t>();
        if (level != message_level && level != attachment_level)
            throw Trouble(Status::partial, "it is damaged between two attributes");
        const auto attribute = static_cast<Attribute>(in.fixed<uint32_t>() & UINT16_MAX);
        const auto size = in.fixed<uint32_t>();
        const std::string_view bytes = in.take(std::min<size_t>(size, in.rest().size()));
        if (attribute == Attribute::attachment_start) {
            budget_.spend(sizeof(Attachment));
            message_.attachments.emplace_back();
        }
        Outcome& outcome = level == attachment_level ? attachment().outcome : message_.outcome;
        if (bytes.size() < size) outcome = message_.outcome = {Status::partial, "it is cut short"};
        attempt(outcome, [&] { apply(attribute, bytes); });
        const uint16_t sum = std::accumulate(bytes.begin(), bytes.end(), 0U,
                                             [](unsigned total, uint8_t byte) { return total + byte; });
        // Old writers are known to get the sum of the class wrong.
        if (in.fixed<uint16_t>() != sum && attribute != Attribute::message_class && outcome.ok())
            outcome = {Status::partial, "an attribute has a wrong checksum"};
    }

    Attachment& attachment() {
        return message_.attachments.empty() ? message_.attachments.emplace_back()
                                            : message_.attachments.back();
    }

    void apply(Attribute attribute, std::string_view bytes) {
        Properties& properties = message_.properties;
        ByteReader in(bytes);
        switch (attribute) {
            case Attribute::from: return read_author(in);
            case Attribute::subject: return fill(properties, tags::subject, bytes);
            case Attribute::message_class: return fill(properties, tags::message_class, modern_class(bytes));
            case Attribute::body: return fill(properties, tags::body, bytes);
            case Attribute::date_sent: return fill_time(properties, tags::submit_time, bytes);
            case Attribute::date_received: return fill_time(properties, tags::delivery_time, bytes);
            case Attribute::date_modified: return fill_time(properties, tags::modification_time, bytes);
            case Attribute::attachment_created:
                return fill_time(attachment().properties, tags::creation_time, bytes);
            case Attribute::attachment_modified:
                return fill_time(attachment().properties, tags::modification_time, bytes);
            case Attribute::priority:
                // It runs from 1 for high to 3 for low.
                return fill(properties, tags::importance, bytes_of(3 - in.fixed<uint16_t>()), types::integer);
            case Attribute::code_page: return fill(properties, tags::code_page, in.take(4), types::integer);
            case Attribute::attachment_title:
                return fill(attachment().properties, tags::short_file_name, bytes);
            case Attribute::attachment_data:
                return fill(attachment().properties, tags::attachment_data, bytes, types::binary);
            case Attribute::message_properties: return read_properties(in, properties);
            case Attribute::attachment_properties:
                return read_properties(in, attachment().properties, &attachment());
            case Attribute::recipients:
                for (auto count = in.fixed<uint32_t>(); count > 0; --count)
                    read_properties(in, message_.recipients.emplace_back());
                return;
            default: return;
        }
    }

    /// A MAPI property counts for more than the attribute with the same meaning.
    void fill(Properties& properties, Tag tag, std::string_view bytes, uint16_t type = types::narrow_string) {
        budget_.spend(bytes.size());
        if (!properties.has(tag)) properties.set(tag, type, std::string(bytes));
    }

    /// An embedded message's times become part of its bytes, which must not depend on a job's zone.
    void fill_time(Properties& properties, Tag tag, std::string_view bytes) {
        fill(properties, tag, as_file_time(bytes, depth_ == 0 ? local_zone() : TimeZone()), types::time);
    }

    void read_author(ByteReader& in) {
        in.take(4);
        const auto name_size = in.fixed<uint16_t>();
        const auto address_size = in.fixed<uint16_t>();
        fill(message_.properties, roles::sender.name, in.take(name_size));
        // As TYPE:ADDRESS, like a search key.
        fill(message_.properties, roles::sender.search_key, in.take(address_size), types::binary);
    }

    static Tag read_tag(ByteReader& in, Properties& properties) {
        const auto id = in.fixed<uint16_t>();
        if (id < first_named_id) return id;
        const std::string_view set = in.take(16);
        const bool is_number = in.fixed<uint32_t>() == 0;
        const auto number_or_size = in.fixed<uint32_t>();
        return is_number ? tag_for_number(set, number_or_size)
                         : properties.tag_for_name(set, decode_string(take_padded(in, number_or_size), true));
    }

    void read_properties(ByteReader& in, Properties& properties, Attachment* owner = nullptr) {
        budget_.spend(0);
        for (auto count = in.fixed<uint32_t>(); count > 0; --count) {
            const auto stated_type = in.fixed<uint16_t>();
            const uint16_t type = stated_type & ~types::multiple;
            const Tag tag = read_tag(in, properties);
            const bool is_variable = has_variable_size(type);
            std::vector<std::string> values;
            for (auto left = is_variable || type != stated_type ? in.fixed<uint32_t>() : 1; left > 0;
                 --left) {
                std::string_view bytes =
                    take_padded(in, is_variable ? in.fixed<uint32_t>() : fixed_size(type));
                if (type == types::object && owner != nullptr) bytes = read_object(bytes, *owner);
                budget_.spend(bytes.size());
                values.emplace_back(bytes);
            }
            properties.set(tag, type, std::move(values));
        }
    }

    /// An object starts with the id of its interface. Gives its bytes, unless it is a message.
    std::string_view read_object(std::string_view object, Attachment& owner) {
        constexpr uint32_t message_interface = 0x00020307;
        ByteReader in(object);
        if (load<uint32_t>(in.take(16).data()) != message_interface) return in.rest();
        auto embedded = std::make_unique<Message>();
        TnefReader(*embedded, budget_, depth_ + 1).read(in.rest());
        owner.message = std::move(embedded);
        return {};
    }

    Message& message_;
    Budget& budget_;
    int depth_;
};

}  // namespace

void parse_tnef(const Input& input, Sink& sink) {
    Budget().spend(input.content.size());
    Message message;
    {
        Budget budget;
        std::string buffer;
        TnefReader(message, budget, 0).read(input.content.read(0, input.content.size(), buffer));
    }
    message.settle_charsets();
    read_as_item(message, input, sink);
}

}  // namespace windrow::formats::mapi
