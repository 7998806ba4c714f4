#include "invert/facts.h"

#include <xapian.h>

#include <algorithm>
#include <vector>

#include "base/quantity.h"
#include "base/serial.h"
#include "base/time.h"
#include "model/field_table.h"
#include "store/keys.h"
#include "text/addresses.h"
#include "text/terms.h"

namespace windrow {
namespace {

std::optional<double> number_in(const Span& span) {
    if (info(span.field).indexing == Indexing::number) return parse_size(span.text);
    const std::optional<Period> period = parse_period(span.text);
    return period ? std::optional<double>(period->first) : std::nullopt;
}

}  // namespace

void for_each_fact(std::string_view document,
                   const std::function<void(std::string_view, uint64_t, std::string_view)>& take) {
    DocumentReader reader(document);
    LineCounter lines(reader.header().first_line);
    std::vector<std::string> filter_terms;
    std::string key;
    unsigned filled_slots = 0;
    for (Span span; reader.next(span);) {
        const FieldInfo& field = info(span.field);
        lines.enter(span);
        if (span.text.empty()) continue;
        if (field.has(FieldInfo::addresses)) {
            for (AddressScanner scanner(span.text); scanner.next();) {
                const uint64_t line = lines.line_at(scanner.begin());
                const uint64_t offset = span.text.data() - document.data() + scanner.begin();
                const std::string place = pack(AddressPlace{span.field, offset});
                take(key.assign(1, static_cast<char>(Space::address)) += scanner.address(), line, place);
                take(make_domain_key(scanner.address(), key), line, place);
            }
        }

        if (field.indexing == Indexing::exact) {
            filter_terms.push_back(exact_term(span.field, span.text));
        } else if (field.indexing != Indexing::words) {
            const uint8_t slot = value_slot(span.field);
            const std::optional<double> number = number_in(span);
            if (!number || (filled_slots >> slot & 1) != 0) continue;
            filled_slots |= 1U << slot;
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
