#include "base/error.h"
#include "formats/images/image.h"

namespace windrow::formats {
namespace {

enum DataSet : uint8_t { object_name = 5, date_created = 55, time_created = 60, byline = 80 };

/// The others are codes, dates and previews.
bool holds_words(uint64_t set) {
    return set == 20 || set == 25 || set == 27 || set == 40 || (set >= 85 && set <= 122);
}

}  // namespace

void read_iptc(std::string_view bytes, Description& description) {
    constexpr uint64_t application_record = 2;
    constexpr uint64_t long_form = 0x8000;
    std::string date;
    std::string time;
    try {
        for (ByteReader in(bytes); !in.done() && in.fixed<uint8_t>() == 0x1C;) {
            const uint64_t record = take_number(in, 1);
            const uint64_t set = take_number(in, 1);
            const uint64_t size = take_number(in, 2);
            const std::string_view value =
                in.take(size < long_form ? size : take_number(in, size - long_form));
            if (record != application_record) continue;
            if (set == object_name) description.add(Field::title, value);
            if (set == byline) description.add(Field::author, value);
            if (set == date_created) date = value;
            if (set == time_created) time = value;
            if (holds_words(set)) description.add(Field::body, value);
        }
    } catch (const DamageError&) {
        // The data sets before the damage count.
    }
    description.add_date(Field::document_created, date + time);
}

void read_photoshop_resources(std::string_view bytes, Description& description) {
    constexpr uint64_t iptc_resource = 0x404;
    try {
        for (ByteReader in(bytes); !in.done() && in.take(4) == "8BIM";) {
            const uint64_t resource = take_number(in, 2);
            // The name with its length, and the data, are each padded to an even size.
            in.take(take_number(in, 1) | 1);
            const std::string_view data = in.take(take_number(in, 4));
            if (resource == iptc_resource) read_iptc(data, description);
            in.take(data.size() % 2);
        }
    } catch (const DamageError&) {
        // The resources before the damage count.
    }
}

}  // namespace windrow::formats
