#include "formats/disks/acquisition.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "base/ascii.h"
#include "base/local_zone.h"
#include "base/time.h"
#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

struct Fact {
    enum Kind : uint8_t { text, time, hash };

    /// libewf's name for it.
    std::string_view key;
    std::string_view property;
    std::string_view label;
    Kind kind = text;
};

constexpr auto facts = std::to_array<Fact>({
    {"case_number", "case_number", "Case number"},
    {"evidence_number", "evidence_number", "Evidence number"},
    {"description", "evidence_description", "Description"},
    {"examiner_name", "examiner", "Examiner"},
    {"notes", "acquisition_notes", "Notes"},
    {"acquiry_date", "acquired", "Acquired", Fact::time},
    {"system_date", "acquisition_system_date", "System date", Fact::time},
    {"acquiry_operating_system", "acquisition_system", "Operating system"},
    {"acquiry_software", "acquisition_software", "Software"},
    {"acquiry_software_version", "acquisition_software_version", "Software version"},
    {"model", "drive_model", "Drive model"},
    {"serial_number", "drive_serial_number", "Drive serial number"},
    {"MD5", "acquisition_md5", "MD5", Fact::hash},
    {"SHA1", "acquisition_sha1", "SHA-1", Fact::hash},
});

std::string value_of(const Fact& fact, libewf_handle_t* handle) {
    const bool is_hash = fact.kind == Fact::hash;
    const auto get_size =
        is_hash ? libewf_handle_get_utf8_hash_value_size : libewf_handle_get_utf8_header_value_size;
    const auto get = is_hash ? libewf_handle_get_utf8_hash_value : libewf_handle_get_utf8_header_value;
    const auto* key = reinterpret_cast<const uint8_t*>(fact.key.data());
    size_t size = 0;
    if (get_size(handle, key, fact.key.size(), &size, nullptr) != 1) return {};
    // For a time, the size is not always that of the form in which it is given.
    std::string value(size + 64, '\0');
    if (get(handle, key, fact.key.size(), reinterpret_cast<uint8_t*>(value.data()), value.size(), nullptr) !=
        1)
        return {};
    return extract::to_utf8(trim(value.c_str()));
}

/// The older kinds of image, which FTK Imager still writes, hold what the examiner's clock showed.
bool has_local_times(libewf_handle_t* handle) {
    uint8_t format = 0;
    libewf_handle_get_format(handle, &format, nullptr);
    return format <= LIBEWF_FORMAT_ENCASE3 || format == LIBEWF_FORMAT_SMART ||
           format == LIBEWF_FORMAT_FTK_IMAGER || format == LIBEWF_FORMAT_EWF;
}

}  // namespace

std::vector<FieldValue> read_acquisition_record(libewf_handle_t* handle) {
    libewf_handle_set_header_values_date_format(handle, LIBEWF_DATE_FORMAT_ISO8601, nullptr);
    std::vector<FieldValue> values;
    std::string lines;
    for (const Fact& fact : facts) {
        std::string value = value_of(fact, handle);
        if (const std::optional<Period> time = fact.kind == Fact::time ? parse_period(value) : std::nullopt)
            value = format_utc(has_local_times(handle) ? local_zone().to_utc(time->first) : time->first);
        if (value.empty()) continue;
        values.push_back({Field::property, make_property(fact.property, value)});
        lines += fmt::format("{}: {}\n", fact.label, value);
    }
    if (!lines.empty()) values.push_back({Field::body, lines});
    return values;
}

ScopedUtc::ScopedUtc() {
    if (const char* zone = std::getenv("TZ")) earlier_zone_ = zone;
    ::setenv("TZ", "UTC", 1);
    ::tzset();
}

ScopedUtc::~ScopedUtc() {
    earlier_zone_ ? ::setenv("TZ", earlier_zone_->c_str(), 1) : ::unsetenv("TZ");
    ::tzset();
}

}  // namespace windrow::formats
