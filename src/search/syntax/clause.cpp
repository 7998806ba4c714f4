#include "search/syntax/clause.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/parsing.h"
#include "base/quantity.h"
#include "base/time.h"
#include "base/utf8.h"
#include "index/read/column_values.h"
#include "model/bates.h"
#include "model/family_date.h"
#include "model/field_table.h"
#include "model/schema.h"
#include "model/status.h"
#include "search/bates_numbers.h"
#include "search/columns/columns.h"
#include "search/columns/likeness.h"
#include "search/match/vocabulary.h"
#include "search/mining/profile.h"
#include "search/mining/prose.h"
#include "search/syntax/path_pattern.h"
#include "search/syntax/phrase.h"
#include "search/syntax/search_fields.h"
#include "search/syntax/ssdeep_field.h"
#include "search/syntax/tag_fields.h"
#include "search/syntax/word_patterns.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;

Query read_correspondent(const std::vector<Field>& fields, const Clause& clause) {
    // Read as words, "ann*" finds both the names and the addresses that start so.
    const std::string_view value = clause.value();
    const std::optional<AddressPattern> pattern =
        value.find('@') == npos ? std::nullopt : parse_address_pattern(value);
    return pattern ? Query{Addresses{fields, *pattern, std::string(value)}} : read_phrase(fields, clause);
}

double read_size(std::string_view text) {
    if (const std::optional<uint64_t> size = parse_size(text)) return static_cast<double>(*size);
    throw UsageError("a size is written 1500, 10K or 2M, and a range 1M..5M");
}

double read_decimal(std::string_view text) {
    if (const auto number = exact_number<double>(text); number && std::isfinite(*number)) return *number;
    throw UsageError("a number is written 12 or -1.5, and a range 10..20");
}

double read_date(std::string_view text, bool is_upper, const TimeZone& given_zone) {
    const std::optional<Period> period = parse_period(text);
    if (!period)
        throw UsageError("a date is written year first: 2001, 2001-06, 2001-06-30 or 2001-01..2001-06");
    const TimeZone zone = to_lower(text.back()) == 'z' ? TimeZone() : given_zone;
    return static_cast<double>(is_upper ? zone.to_utc(period->last + 1) - 1 : zone.to_utc(period->first));
}

/// Of dates or numbers. The field matters only if it is `size`.
Range read_bounds(Field field, bool is_date, std::string_view value, const TimeZone& zone) {
    const auto read_end = [&](std::string_view text, bool is_upper) {
        if (text.empty()) return is_upper ? HUGE_VAL : -HUGE_VAL;
        return is_date                ? read_date(text, is_upper, zone)
               : field == Field::size ? read_size(text)
                                      : read_decimal(text);
    };
    const size_t dots = value.find("..");
    const Range range{field, read_end(value.substr(0, dots), false),
                      read_end(dots == npos ? value : value.substr(dots + 2), true)};
    if (range.low > range.high) throw UsageError("this range ends before it starts");
    return range;
}

Query read_range(Field field, std::string_view value, const Clause& clause) {
    if (field != Field::size && equal_ignoring_case(value, "none"))
        return {Not{{read_range(field, "..", clause)}}};
    return {
        read_bounds(field, clause.schema.info(field).indexing == Indexing::date, value, clause.options.zone)};
}

Query read_spans(const std::string& name, const Clause& clause) {
    const std::vector<Field> fields = prose_fields(clause.schema);
    Query query = clause.value() == "*" ? Query{Phrase{fields, {}}} : read_phrase(fields, clause);
    auto* readings = std::get_if<AnyOf>(&query.node);
    for (Query& each : readings != nullptr ? std::span(readings->operands) : std::span(&query, 1))
        std::get<Phrase>(each.node).spans = name;
    return query;
}

Query read_column(const ColumnField& column, std::string_view value, const Clause& clause) {
    using index::ColumnValue;
    if (column.type == "span") return read_spans(column.name, clause);
    ColumnTest test{column.name, std::string(value), [](const ColumnValue&) { return true; }};
    if (value == "*") return {std::move(test)};
    if (column.type != "words" && equal_ignoring_case(value, "none"))
        return {Not{{read_column(column, "*", clause)}}};
    if (column.type == "date" || column.type == "number") {
        const bool is_date = column.type == "date";
        test.passes = [is_date, range = read_bounds(Field::body, is_date, value, clause.options.zone)](
                          const ColumnValue& each) {
            const double first = is_date ? static_cast<double>(each.first) : each.number();
            return first <= range.high && (is_date ? static_cast<double>(each.last) : first) >= range.low;
        };
    } else if (column.type == "exact") {
        const bool is_language = column.maker == profile_maker;
        test.passes = [pattern = is_language ? language_code(value)
                                             : analysis::fold_case(trim(value))](const ColumnValue& each) {
            return fits_wildcard(analysis::fold_case(each.text), pattern);
        };
    } else {
        test.passes = [pattern = split_pattern(value)](const ColumnValue& each) {
            return has_phrase(each.text, pattern);
        };
    }
    return {std::move(test)};
}

/// Matches an item if the first of `fields` that it has lies in the range.
Query read_first_date(std::span<const Field> fields, std::string_view value, const Clause& clause) {
    if (equal_ignoring_case(value, "none")) return {Not{{read_first_date(fields, "..", clause)}}};
    Query first = read_range(fields.front(), value, clause);
    if (fields.size() == 1) return first;
    Query later{AllOf{
        {read_first_date(fields.subspan(1), value, clause), read_range(fields.front(), "none", clause)}}};
    return {AnyOf{{std::move(first), std::move(later)}}};
}

Query read_exact(Field field, std::string_view value) {
    std::string text = analysis::fold_case(escape_stray_bytes(trim(value)));
    const auto require_one_of = [&](const auto& names) {
        if (std::ranges::find(names, text) != names.end()) return;
        throw UsageError(fmt::format("a {} is one of {}", built_in_info(field).name, fmt::join(names, ", ")));
    };
    if (field == Field::status && text == "trouble") {
        return {Not{
            {{AnyOf{{read_exact(field, name_of(Status::ok)), read_exact(field, name_of(Status::known))}}}}}};
    }
    if (field == Field::status) require_one_of(status_names);
    if (field == Field::kind) require_one_of(kind_names);
    if (field == Field::type && text.find_first_of("/*") == npos) text = '*' + text + '*';
    const bool is_message_id = field >= Field::message_id && field <= Field::references;
    if (is_message_id && !text.starts_with('<')) text = '<' + text + '>';
    return {Phrase{{field},
                   {{text, text.find_first_of("*?") == npos ? Word::Match::exact : Word::Match::wildcard}},
                   false}};
}

Query read_value(const Clause& clause) {
    const std::string_view value = clause.value();
    const Schema& schema = clause.schema;
    if (trim(value).empty()) throw UsageError("there is nothing between these quotes");
    const std::string name = to_lower(clause.field);
    if (name.empty()) return value == "*" ? Query{Everything()} : read_phrase(bare_fields(schema), clause);
    if (const ColumnField* column = find_column_field(schema, name))
        return read_column(*column, value, clause);
    if (name == "like" && !schema.find_field(name))
        return {Lookup{{}, name, std::string(value), read_like_field(value, schema)}};
    if (name == cluster_field && !schema.find_field(name)) refuse_without_clusters();
    if (name == "participant") return read_correspondent(correspondent_fields(), clause);
    if (name == "familydate") return {Family{{read_first_date(family_date_fields, value, clause)}, true}};
    if (is_tag_field(name) && !schema.find_field(name))
        return {Lookup{read_tag_field(name, value), name, std::string(value)}};
    if (name == "address") {
        const std::optional<AddressPattern> pattern = parse_address_pattern(value);
        if (!pattern) throw UsageError(fmt::format("address: takes {}", address_pattern_forms));
        return {Addresses{{}, *pattern, std::string(value)}};
    }

    const auto look_up = [&] {
        return Query{Lookup{read_cull_field(name, value, schema), name, std::string(value)}};
    };
    if (name == bates_property && !schema.find_field(name))
        return {Lookup{read_bates_field(value, schema), name, std::string(value)}};
    if (name == "ssdeep" && !schema.find_field(name))
        return {Lookup{read_ssdeep_field(value), name, std::string(value)}};
    // A job's own field takes the name from a path field or an entity.
    if (!schema.find_field(name))
        return is_path_field(name) ? Query{PathFilter{name, std::string(value)}} : look_up();
    if (name == "url" && schema.cull.entities)
        return value == "*" ? look_up() : Query{AnyOf{{look_up(), read_phrase({Field::url}, clause)}}};

    const Field known = schema.find_field(name).value();
    if (std::ranges::count(correspondent_fields(), known) > 0) return read_correspondent({known}, clause);
    switch (schema.info(known).indexing) {
        case Indexing::words: return read_phrase({known}, clause);
        case Indexing::exact: return read_exact(known, value);
        default: return read_range(known, value, clause);
    }
}

}  // namespace

std::vector<Field> bare_fields(const Schema& schema) {
    std::vector<Field> fields = schema.all_fields();
    std::erase_if(fields, [&](Field field) { return !schema.info(field).has(FieldInfo::bare); });
    return fields;
}

std::vector<Field> correspondent_fields() {
    return {Field::from, Field::to, Field::cc, Field::bcc};
}

bool is_query_field(std::string_view name, const Schema& schema) {
    const std::string lower = to_lower(name);
    return schema.find_field(lower) || is_reserved_field(lower) || is_path_field(lower) ||
           lower == "inclusive" || lower == "ssdeep" || lower == bates_property || is_tag_field(lower) ||
           lower == "like" || lower == cluster_field || find_column_field(schema, lower) != nullptr;
}

bool is_reserved_field(std::string_view name) {
    const std::string lower = to_lower(name);
    return is_cull_field(lower) || lower == "participant" || lower == "address" || lower == "familydate";
}

Query read_clause(const Clause& clause) {
    try {
        return read_value(clause);
    } catch (const QueryError&) {
        throw;
    } catch (const UsageError& error) {
        throw QueryError(clause.query, clause.value(), error.what());
    }
}

}  // namespace windrow::search
