#include "analysis/keys/address_entries.h"

#include "analysis/addresses/addresses.h"

namespace windrow::analysis {
namespace {

/// In a log, "\nancy@example.org" may be a line break and an address, or a Windows login.
bool may_start_with_escape(std::string_view text, size_t begin) {
    return begin > 0 && text[begin - 1] == '\\' &&
           (text[begin] == 'n' || text[begin] == 'r' || text[begin] == 't');
}

}  // namespace

void AddressEntries::take_addresses(std::string_view document, const Span& span, LineCounter& lines,
                                    const TakeAddressEntry& take) {
    const bool has_text = schema_.text;
    const bool keeps_all = domains_.keeps_all();
    const auto place_of = [&](size_t begin) {
        return AddressPlace{span.field, span.text.data() - document.data() + begin};
    };
    const auto take_address = [&](const AddressScanner& found, std::string_view payload, uint64_t line) {
        take(writer_.address_key(found.address()), line, payload);
        if (found.has_tag()) take(writer_.untagged_key(found.address()), line, payload);
    };
    for (AddressScanner scanner(span.text); scanner.next();) {
        if (!keeps_all && !domains_.is_listed(scanner.domain())) continue;
        if (!has_text && is_password_in_url(span.text, scanner.begin(), scanner.end())) continue;
        const uint64_t line = lines.line_at(scanner.begin());
        std::string_view payload = writer_.payload(place_of(scanner.begin()));
        take_address(scanner, payload, line);
        if (!has_text) payload = writer_.payload(place_of(scanner.begin()), scanner.local_part());
        take(writer_.domain_key(scanner.domain()), line, payload);
        if (may_start_with_escape(span.text, scanner.begin())) {
            const size_t begin = scanner.begin() + 1;
            AddressScanner rest(span.text.substr(begin, scanner.end() - begin));
            if (rest.next()) take_address(rest, writer_.payload(place_of(begin + rest.begin())), line);
        }
    }
}

void AddressEntries::for_each(std::string_view document, const TakeAddressEntry& take) {
    if (!schema_.addresses) return;
    DocumentReader reader(document);
    LineCounter lines(schema_, reader.header().first_line);
    for (Span span; reader.next(span);) {
        lines.enter(span);
        if (schema_.info(span.field).has(FieldInfo::addresses)) take_addresses(document, span, lines, take);
    }
}

}  // namespace windrow::analysis
