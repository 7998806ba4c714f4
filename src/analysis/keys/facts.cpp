#include "analysis/keys/facts.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/words/terms.h"
#include "base/time.h"
#include "model/document.h"

namespace windrow::analysis {
namespace {

std::optional<double> number_in(const Span& span, const FieldInfo& field) {
    if (field.indexing == Indexing::number) {
        double number = 0;
        const auto [end, error] = std::from_chars(span.text.begin(), span.text.end(), number);
        const bool is_number = error == std::errc() && end == span.text.end() && std::isfinite(number);
        return is_number ? std::optional(number) : std::nullopt;
    }
    const std::optional<Period> period = parse_period(span.text);
    return period ? std::optional<double>(period->first) : std::nullopt;
}

bool comes_from_catalog(Field field) {
    return field >= Field::type && field <= Field::sha256;
}

}  // namespace

void Facts::read(const Row& row) {
    terms_.clear();
    values_.clear();
    // With neither text nor words kept, no value from inside an item may be.
    if (schema_->text || schema_->fulltext) read_document(row.document);
    if (row.is_text_chunk) return;

    const Item& item = row.item;
    values_.push_back({value_slot(Field::size), static_cast<double>(item.size)});
    add_item_term(Field::type, item.type);
    add_item_term(Field::kind, name_of(item.kind));
    add_item_term(Field::status, name_of(item.outcome.status));
    add_item_term(Field::custodian, item.custodian);
    if (schema_->is_compact()) return;
    add_item_term(Field::md5, item.digests.md5.hex());
    add_item_term(Field::sha1, item.digests.sha1.hex());
    add_item_term(Field::sha256, item.digests.sha256.hex());
}

void Facts::read_document(std::string_view document) {
    document_terms_.clear();
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if (span.text.empty() || comes_from_catalog(span.field)) continue;
        const FieldInfo field = schema_->info(span.field);
        if (field.indexing == Indexing::exact) {
            document_terms_.push_back(exact_term(field, span.text));
        } else if (field.indexing == Indexing::date || field.indexing == Indexing::number) {
            const uint8_t slot = value_slot(span.field);
            const std::optional<double> number = number_in(span, field);
            if (number && std::ranges::count(values_, slot, &SlotValue::slot) == 0)
                values_.push_back({slot, *number});
        }
    }
    std::ranges::sort(document_terms_);
    terms_.assign(document_terms_.begin(), std::unique(document_terms_.begin(), document_terms_.end()));
}

void Facts::add_item_term(Field field, std::string_view value) {
    if (value.empty()) return;
    LastTerm& last = item_terms_[static_cast<size_t>(field)];
    if (value != last.value) last = {std::string(value), exact_term(built_in_info(field), value)};
    terms_.emplace_back(last.term);
}

}  // namespace windrow::analysis
