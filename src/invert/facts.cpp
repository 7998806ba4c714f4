#include "invert/facts.h"

#include <xapian.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/quantity.h"
#include "base/serial.h"
#include "base/time.h"
#include "model/field_table.h"
#include "model/schema.h"
#include "store/address_keys.h"
#include "text/addresses.h"
#include "text/kept_domains.h"
#include "text/terms.h"

namespace windrow {
namespace {

std::optional<double> number_in(const Span& span) {
    if (span.field == Field::size) return parse_size(span.text);
    if (info(span.field).indexing == Indexing::number) {
        double number = 0;
        const auto [end, error] = std::from_chars(span.text.begin(), span.text.end(), number);
        const bool is_number = error == std::errc() && end == span.text.end() && std::isfinite(number);
        return is_number ? std::optional(number) : std::nullopt;
    }
    const std::optional<Period> period = parse_period(span.text);
    return period ? std::optional<double>(period->first) : std::nullopt;
}

bool is_added_by_rank(Field field) {
    return field >= Field::name && field <= Field::sha256;
}

/// In a log, "\nancy@example.org" may be a line break and an address, or a Windows login.
bool may_start_with_escape(std::string_view text, size_t begin) {
    return begin > 0 && text[begin - 1] == '\\' &&
           (text[begin] == 'n' || text[begin] == 'r' || text[begin] == 't');
}

void take_addresses(std::string_view document, const Span& span, LineCounter& lines, const TakeFact& take) {
    const bool has_text = current_schema().text;
    const bool keeps_all = current_schema().domains.empty();
    std::string key;
    std::string place;
    const auto take_address = [&](std::string_view address, size_t begin, uint64_t line) {
        place.clear();
        pack_into(place, AddressPlace{span.field, span.text.data() - document.data() + begin});
        take(set_address_key(key, address), line, place);
        if (has_tag(address)) take(set_untagged_key(key, address), line, place);
    };
    // An address in a domain that the job lists is not doubted for following another.
    size_t previous_end = 0;
    for (AddressScanner scanner(span.text); scanner.next(); previous_end = keeps_all ? scanner.end() : 0) {
        const std::string_view address = scanner.address();
        const size_t sign = address.find('@');
        if (!is_kept_domain(address.substr(sign + 1))) continue;
        if (!has_text && may_be_password(span.text, previous_end, scanner.begin(), scanner.end())) continue;
        const uint64_t line = lines.line_at(scanner.begin());
        take_address(address, scanner.begin(), line);
        if (!has_text) place += address.substr(0, sign);
        take(set_domain_key(key, address.substr(sign + 1)), line, place);
        if (may_start_with_escape(span.text, scanner.begin())) {
            const size_t begin = scanner.begin() + 1;
            AddressScanner rest(span.text.substr(begin, scanner.end() - begin));
            if (rest.next()) take_address(rest.address(), begin + rest.begin(), line);
        }
    }
}

}  // namespace

void for_each_fact(std::string_view document, const TakeFact& take) {
    const Schema& schema = current_schema();
    DocumentReader reader(document);
    LineCounter lines(reader.header().first_line);
    std::vector<std::string> filter_terms;
    std::bitset<UINT8_MAX + 1> filled_slots;
    for (Span span; reader.next(span);) {
        const FieldInfo& field = info(span.field);
        lines.enter(span);
        if (span.text.empty()) continue;
        if (schema.addresses && field.has(FieldInfo::addresses)) take_addresses(document, span, lines, take);
        // With neither text nor words kept, no value from inside an item may be.
        if (!schema.text && !schema.fulltext && !is_added_by_rank(span.field)) continue;

        if (field.indexing == Indexing::exact) {
            filter_terms.push_back(exact_term(span.field, span.text));
        } else if (field.indexing == Indexing::date || field.indexing == Indexing::number) {
            const uint8_t slot = value_slot(span.field);
            const std::optional<double> number = number_in(span);
            if (!number || filled_slots[slot]) continue;
            filled_slots[slot] = true;
            const std::string value = Xapian::sortable_serialise(*number);
            take(make_key(Space::value_bounds, bytes_of(slot)), 0, value);
            take(make_key(Space::values, bytes_of(slot)), 0, value);
        }
    }

    std::ranges::sort(filter_terms);
    filter_terms.erase(std::unique(filter_terms.begin(), filter_terms.end()), filter_terms.end());
    for (const std::string& term : filter_terms) take(term, 0, {});
}

}  // namespace windrow
