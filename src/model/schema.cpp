#include "model/schema.h"

#include <algorithm>
#include <atomic>
#include <forward_list>
#include <mutex>

#include "base/error.h"
#include "base/serial.h"
#include "model/field_table.h"

namespace windrow::inline model {
namespace {

constexpr auto first_custom = static_cast<size_t>(Field::first_custom);
constexpr size_t field_numbers = 128;

FieldInfo describe(const JobField& field, std::string_view prefix, bool other_text) {
    using enum FieldInfo::Trait;
    const Indexing indexing = field.type == "exact"    ? Indexing::exact
                              : field.type == "date"   ? Indexing::date
                              : field.type == "number" ? Indexing::number
                                                       : Indexing::words;
    unsigned traits = meta | (field.repeats ? unsigned{repeats} : 0);
    // An annotator repeats what the text says, and so does a field whose value the other text keeps.
    if (field.annotator.empty()) {
        if (indexing == Indexing::words) traits |= bare;
        if (indexing == Indexing::words || !other_text) traits |= shown | addresses;
    }
    return {field.name, indexing, prefix, traits};
}

/// It points into itself, so it never moves.
struct Table {
    explicit Table(Schema given) : schema(std::move(given)) {
        if (schema.fields.size() > most_job_fields) throw DamageError("the index has too many fields");
        for (size_t number = 0; number < field_table.size(); ++number) add(number, field_table[number]);
        for (size_t place = 0; place < schema.fields.size(); ++place) {
            const JobField& field = schema.fields[place];
            if (std::ranges::count(field_table, field.name, &FieldInfo::name) > 0) continue;
            prefixes[place] = {'X', 'Z', static_cast<char>('A' + place / 26),
                               static_cast<char>('A' + place % 26)};
            add(first_custom + place, describe(field, prefixes[place], schema.records.other_text));
        }
        infos[static_cast<size_t>(record_key)] = {"record key", Indexing::none, "", 0};
        infos[static_cast<size_t>(deleted_key)] = {"deleted key", Indexing::none, "", 0};
    }

    void add(size_t number, const FieldInfo& field) {
        infos[number] = field;
        fields.push_back(static_cast<Field>(number));
    }

    Schema schema;
    std::array<std::string, most_job_fields> prefixes;
    std::array<FieldInfo, field_numbers> infos{};
    std::vector<Field> fields;
};

struct Tables {
    Tables() : current(&all.emplace_front(Schema())) {}

    std::mutex mutex;
    std::forward_list<Table> all;
    std::atomic<const Table*> current;
};

Tables& tables() {
    static Tables only;
    return only;
}

const Table& table() {
    return *tables().current;
}

}  // namespace

const Schema& current_schema() {
    return table().schema;
}

void use_schema(const Schema& schema) {
    const std::lock_guard lock(tables().mutex);
    if (pack(schema) != pack(current_schema())) tables().current = &tables().all.emplace_front(schema);
}

const FieldInfo& job_field_info(Field field) {
    return table().infos.at(static_cast<size_t>(field));
}

bool is_field(Field field) {
    const auto number = static_cast<size_t>(field);
    return number < field_table.size() || (number < field_numbers && !job_field_info(field).name.empty());
}

const std::vector<Field>& all_fields() {
    return table().fields;
}

std::optional<Field> find_field(std::string_view name) {
    const auto found = std::ranges::find(all_fields(), name, [](Field field) { return info(field).name; });
    return found == all_fields().end() ? std::nullopt : std::optional(*found);
}

}  // namespace windrow::inline model
