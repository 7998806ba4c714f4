#include "formats/mime/time_stamped.h"

#include <openssl/pkcs7.h>

#include <memory>
#include <utility>

#include "base/ascii.h"
#include "extract/charset/charset.h"

// The time stamps are not verified: the content is evidence whatever they say.
namespace windrow::formats {
namespace {

std::string_view bytes_in(const ASN1_TYPE* element) {
    const ASN1_STRING* string = element->value.asn1_string;
    return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(string)),
            static_cast<size_t>(ASN1_STRING_length(string))};
}

template <class Take>
void for_each_element(const ASN1_TYPE* sequence, Take take) {
    const std::string_view bytes = bytes_in(sequence);
    const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
    const std::unique_ptr<ASN1_SEQUENCE_ANY, void (*)(ASN1_SEQUENCE_ANY*)> elements(
        d2i_ASN1_SEQUENCE_ANY(nullptr, &start, static_cast<long>(bytes.size())),
        [](ASN1_SEQUENCE_ANY* all) { sk_ASN1_TYPE_pop_free(all, ASN1_TYPE_free); });
    if (!elements) throw Trouble(Status::corrupt, "the time-stamped data is damaged");
    for (int number = 0; number < sk_ASN1_TYPE_num(elements.get()); ++number)
        take(sk_ASN1_TYPE_value(elements.get(), number));
}

/// "deed.pdf.tsd" holds "deed.pdf".
Child stamped_file(std::string_view name, const std::string& stored_name) {
    constexpr std::string_view ending = ".tsd";
    if (!stored_name.empty()) return {1, stored_name};
    if (name.size() <= ending.size() || !to_lower(name).ends_with(ending)) return {1, "content", true};
    return {1, std::string(name.substr(0, name.size() - ending.size()))};
}

}  // namespace

void parse_time_stamped(const Input& input, Sink& sink) {
    constexpr uint64_t largest_file = uint64_t{256} << 20;
    if (input.content.size() > largest_file) throw Trouble(Status::limit, "it is larger than 256 MiB");
    std::string buffer;
    const std::string_view bytes = input.content.read(0, largest_file, buffer);
    const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
    const std::unique_ptr<PKCS7, decltype(&PKCS7_free)> envelope(
        d2i_PKCS7(nullptr, &start, static_cast<long>(bytes.size())), PKCS7_free);
    const ASN1_TYPE* data =
        envelope && PKCS7_type_is_other(envelope.get()) != 0 ? envelope->d.other : nullptr;
    if (data == nullptr || data->type != V_ASN1_SEQUENCE)
        throw Trouble(Status::corrupt, "the time-stamped data is damaged");

    // Its address, its metadata and its content are each optional, and differ in type.
    std::string stored_name;
    bool has_content = false;
    for_each_element(data, [&](const ASN1_TYPE* element) {
        if (element->type == V_ASN1_IA5STRING) {
            sink.value(Field::body, extract::to_utf8(bytes_in(element)));
        } else if (element->type == V_ASN1_SEQUENCE) {
            for_each_element(element, [&](const ASN1_TYPE* property) {
                if (property->type == V_ASN1_UTF8STRING) stored_name = extract::to_utf8(bytes_in(property));
            });
        } else if (element->type == V_ASN1_OCTET_STRING && !std::exchange(has_content, true)) {
            sink.begin_child(stamped_file(input.name, stored_name));
            sink.child_bytes(bytes_in(element));
            sink.end_child({});
        }
    });
    if (!has_content) sink.value(Field::body, stored_name);
}

}  // namespace windrow::formats
