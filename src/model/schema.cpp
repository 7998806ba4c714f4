#include "model/schema.h"

#include <algorithm>

#include "base/error.h"

namespace windrow::inline model {
namespace {

constexpr auto first_custom = static_cast<size_t>(Field::first_custom);

/// The term prefixes of a job's fields: XZAA, XZAB and so on.
constexpr auto prefixes = [] {
    std::array<std::array<char, 4>, most_job_fields> all{};
    for (size_t place = 0; place < all.size(); ++place)
        all[place] = {'X', 'Z', static_cast<char>('A' + place / 26), static_cast<char>('A' + place % 26)};
    return all;
}();

Indexing indexing_of(std::string_view type) {
    return type == "exact"    ? Indexing::exact
           : type == "date"   ? Indexing::date
           : type == "number" ? Indexing::number
                              : Indexing::words;
}

std::optional<Field> find_built_in(std::string_view name) {
    const auto* found = std::ranges::find(field_table, name, &FieldInfo::name);
    if (found == field_table.end()) return std::nullopt;
    return static_cast<Field>(found - field_table.begin());
}

bool is_built_in(const JobField& field) {
    const std::optional<Field> built_in = find_built_in(field.name);
    return built_in && !can_be_hidden(*built_in);
}

}  // namespace

FieldInfo Schema::job_field_info(Field field) const {
    if (field == record_key) return {"record key", Indexing::none, "", 0};
    if (field == deleted_key) return {"deleted key", Indexing::none, "", 0};
    const size_t place = static_cast<size_t>(field) - first_custom;
    if (place >= std::min(fields.size(), most_job_fields))
        throw DamageError("stored text is damaged: it names an unknown field");

    const JobField& own = fields[place];
    const Indexing indexing = indexing_of(own.type);
    unsigned traits = FieldInfo::meta | (own.repeats ? unsigned{FieldInfo::repeats} : 0);
    // An annotator repeats what the text says, and so does a field whose value the other text keeps.
    if (own.annotator.empty()) {
        if (indexing == Indexing::words) traits |= FieldInfo::bare;
        if (indexing == Indexing::words || !records.other_text)
            traits |= FieldInfo::shown | FieldInfo::addresses;
    }
    return {own.name, indexing, {prefixes[place].data(), prefixes[place].size()}, traits};
}

bool Schema::is_field(Field field) const {
    const auto number = static_cast<size_t>(field);
    if (number < field_table.size() || field == record_key || field == deleted_key) return true;
    return number >= first_custom && number - first_custom < fields.size() &&
           !is_built_in(fields[number - first_custom]);
}

bool Schema::is_readers_field(Field field) const {
    return is_field(field) && (field < Field::name || field > Field::accessed);
}

bool Schema::is_hidden(Field field) const {
    return can_be_hidden(field) && std::ranges::count(fields, built_in_info(field).name, &JobField::name) > 0;
}

std::vector<Field> Schema::all_fields() const {
    std::vector<Field> all;
    all.reserve(field_table.size() + fields.size());
    for (size_t number = 0; number < first_custom + std::min(fields.size(), most_job_fields); ++number) {
        if (const auto field = static_cast<Field>(number); is_field(field) && !is_hidden(field))
            all.push_back(field);
    }
    return all;
}

std::optional<Field> Schema::find_field(std::string_view name) const {
    if (const std::optional<Field> built_in = find_built_in(name); built_in && !is_hidden(*built_in))
        return built_in;
    const auto own = std::ranges::find(fields, name, &JobField::name);
    if (own == fields.end()) return std::nullopt;
    return static_cast<Field>(first_custom + static_cast<size_t>(own - fields.begin()));
}

const ColumnField* Schema::find_column(std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &ColumnField::name);
    return found == columns.end() ? nullptr : &*found;
}

}  // namespace windrow::inline model
