#include "analysis/keys/facts.h"

#include <xapian.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cmath>
#include <vector>

#include "analysis/keys/keys.h"
#include "analysis/words/terms.h"
#include "base/quantity.h"
#include "base/time.h"
#include "model/document.h"
#include "model/field_table.h"
#include "model/schema.h"

namespace windrow::analysis {
namespace {

std::optional<double> number_in(const Span& span, const FieldInfo& field) {
    if (span.field == Field::size) return parse_size(span.text);
    if (field.indexing == Indexing::number) {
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

}  // namespace

void for_each_fact(std::string_view document, const Schema& schema, const TakeFact& take) {
    DocumentReader reader(document);
    std::vector<std::string> filter_terms;
    std::bitset<UINT8_MAX + 1> filled_slots;
    for (Span span; reader.next(span);) {
        const FieldInfo field = schema.info(span.field);
        if (span.text.empty()) continue;
        // With neither text nor words kept, no value from inside an item may be.
        if (!schema.text && !schema.fulltext && !is_added_by_rank(span.field)) continue;

        if (field.indexing == Indexing::exact) {
            filter_terms.push_back(exact_term(field, span.text));
        } else if (field.indexing == Indexing::date || field.indexing == Indexing::number) {
            const uint8_t slot = value_slot(span.field);
            const std::optional<double> number = number_in(span, field);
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

}  // namespace windrow::analysis
