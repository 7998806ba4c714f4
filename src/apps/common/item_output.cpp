#include "apps/common/item_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>
#include <variant>

#include "base/ascii.h"
#include "base/error.h"
#include "base/output.h"
#include "base/parsing.h"
#include "base/utf8.h"
#include "index/read/collection_paths.h"
#include "index/read/meta_fields.h"
#include "index/read/natives.h"
#include "index/tags/tags.h"
#include "model/extension.h"
#include "model/field_table.h"
#include "model/meta.h"
#include "search/bates_numbers.h"
#include "search/columns/columns.h"
#include "search/columns/likeness.h"
#include "search/relations/entity_list.h"
#include "search/relations/relations.h"

namespace windrow::apps {

class ItemCaches : public search::Relations {
  public:
    using Relations::Relations;

    const index::Natives& natives() { return natives_ ? *natives_ : natives_.emplace(index.storage()); }
    const index::Tags& tags() { return tags_ ? *tags_ : *(tags_ = index.tags()); }
    search::BatesNumbers& bates() { return bates_ ? *bates_ : bates_.emplace(index); }

    /// The fields of side columns that are asked for as parts of `meta`.
    std::vector<std::string> columns_in_meta;

  private:
    std::optional<search::BatesNumbers> bates_;
    std::optional<index::Natives> natives_;
    std::shared_ptr<const index::Tags> tags_;
};

namespace {

using index::meta_prefix;

struct Subject {
    const index::Index& index;
    RowRef row;
    ItemCaches& caches;
    Ranking ranking;
    Item item = index.item(row);
    mutable std::optional<Meta> known_meta = {};

    const Meta& meta() const {
        if (!known_meta) known_meta = search::meta_with_columns(index, row, item, caches.columns_in_meta);
        return *known_meta;
    }
};

/// Empty for null.
struct Optional {
    std::string text;
};

/// A number as it was written.
struct Decimal {
    std::string text;
};

using List = std::vector<std::string>;
using Value = std::variant<std::string, Optional, uint64_t, double, Decimal, bool, Meta, List>;

Value whole_text(const Subject& of) {
    std::string text;
    index::for_each_text_piece(of.index, of.row, [&](std::string_view piece) { text += piece; });
    return text;
}

Value all_paths(const Subject& of) {
    List paths;
    for (const RowRef copy : of.caches.copies.copies(of.row))
        paths.push_back(index::location_of(of.index.item(copy)));
    return paths;
}

/// An attachment lies where its family does.
Value folder(const Subject& of) {
    const bool is_head = of.item.family == of.item.id;
    return of.index.collection_paths().folder_of(is_head ? of.item
                                                         : of.index.item(of.index.require(of.item.family)));
}

Value kept_family(const Subject& of) {
    return of.index.id(of.caches.copies.kept_family(of.row)).hex();
}

Value inclusive(const Subject& of) {
    const std::optional<bool> answer = of.caches.inclusive.is_inclusive(of.row);
    return answer ? Value(*answer) : Value(Optional());
}

/// An item's tags or notes: all, or only those in one state.
Value list_labels(const Subject& of, bool are_notes, std::optional<index::TagState> state = {}) {
    List texts;
    for (const index::Tags::Held& held : of.caches.tags().held_by(of.row, are_notes)) {
        if (!state || held.state == *state) texts.emplace_back(held.label->text);
    }
    return texts;
}

enum class When : uint8_t { always, ranked, asked };

struct Key {
    std::string_view name;
    Value (*get)(const Subject&);
    When when = When::always;
};

const auto all_keys = std::to_array<Key>({
    {"id", [](const Subject& of) -> Value { return of.item.id.hex(); }},
    {"source", [](const Subject& of) -> Value { return of.item.source; }},
    {"path", [](const Subject& of) -> Value { return of.item.path; }},
    {"name", [](const Subject& of) -> Value { return std::string(of.item.name()); }},
    {"parent", [](const Subject& of) -> Value { return Optional{of.item.parent.hex()}; }},
    {"family", [](const Subject& of) -> Value { return of.item.family.hex(); }},
    {"kind", [](const Subject& of) -> Value { return std::string(name_of(of.item.kind)); }},
    {"type", [](const Subject& of) -> Value { return of.item.type; }},
    {"size", [](const Subject& of) -> Value { return of.item.size; }},
    {"md5", [](const Subject& of) -> Value { return Optional{of.item.digests.md5.hex()}; }},
    {"sha1", [](const Subject& of) -> Value { return Optional{of.item.digests.sha1.hex()}; }},
    {"sha256", [](const Subject& of) -> Value { return Optional{of.item.digests.sha256.hex()}; }},
    {"status", [](const Subject& of) -> Value { return std::string(name_of(of.item.outcome.status)); }},
    {"reason", [](const Subject& of) -> Value { return Optional{of.item.outcome.reason}; }},
    {"custodian", [](const Subject& of) -> Value { return Optional{of.item.custodian}; }},
    {"children", [](const Subject& of) -> Value { return of.item.children; }},
    {"declared_children",
     [](const Subject& of) -> Value {
         return of.item.declared_children ? Value(*of.item.declared_children) : Value(Optional());
     }},
    {"meta", [](const Subject& of) -> Value { return of.meta(); }},
    {"score", [](const Subject& of) -> Value { return of.ranking.score; }, When::ranked},
    {"snippet", [](const Subject& of) -> Value { return std::string(of.ranking.snippet); }, When::ranked},
    {"text", whole_text, When::asked},
    {"collection_path",
     [](const Subject& of) -> Value { return of.index.collection_paths().path_of(of.item); }, When::asked},
    {"folder", folder, When::asked},
    {"ext", [](const Subject& of) -> Value { return Optional{extension_of(of.item.name())}; }, When::asked},
    {"native",
     [](const Subject& of) -> Value {
         return Optional{of.caches.natives().describe(of.item.digests.sha256)};
     },
     When::asked},
    {"digest", [](const Subject& of) -> Value { return Optional{of.caches.copies.digest(of.row).hex()}; },
     When::asked},
    {"kept_family", kept_family, When::asked},
    {"all_custodians", [](const Subject& of) -> Value { return of.caches.copies.custodians(of.row); },
     When::asked},
    {"all_paths", all_paths, When::asked},
    {"thread_id", [](const Subject& of) -> Value { return Optional{of.caches.threads.id(of.row).hex()}; },
     When::asked},
    {"inclusive", inclusive, When::asked},
    {"near_group",
     [](const Subject& of) -> Value { return Optional{of.caches.near_copies.group(of.row).hex()}; },
     When::asked},
    {"entities", [](const Subject& of) -> Value { return search::list_entities(of.index, of.row); },
     When::asked},
    {"bates", [](const Subject& of) -> Value { return of.caches.bates().of(of.item); }, When::asked},
    {"tags", [](const Subject& of) { return list_labels(of, false); }, When::asked},
    {"changed_tags", [](const Subject& of) { return list_labels(of, false, index::TagState::changed); },
     When::asked},
    {"moved_tags", [](const Subject& of) { return list_labels(of, false, index::TagState::moved); },
     When::asked},
    {"notes", [](const Subject& of) { return list_labels(of, true); }, When::asked},
});

Value column_value(const ColumnField& field, const Subject& of) {
    const std::optional<MetaField> listed = search::list_values(of.index, field, of.row);
    if (field.repeats) return listed ? listed->values : List();
    if (!listed || field.type != "number") return Optional{listed ? listed->values.front() : ""};
    if (const std::optional<uint64_t> whole = exact_number<uint64_t>(listed->values.front())) return *whole;
    return Decimal{listed->values.front()};
}

Value value_of(const std::string& key, const Subject& of) {
    if (const auto* known = std::ranges::find(all_keys, key, &Key::name); known != all_keys.end())
        return known->get(of);
    if (!key.starts_with(meta_prefix))
        return column_value(*search::find_column_field(of.index.schema(), key), of);
    for (const MetaField& field : of.meta()) {
        if (field.name == key.substr(meta_prefix.size()))
            return fmt::to_string(fmt::join(field.values, "; "));
    }
    return Optional();
}

struct AsText {
    std::string operator()(const std::string& text) const { return text; }
    std::string operator()(const Optional& value) const { return value.text; }
    std::string operator()(uint64_t number) const { return std::to_string(number); }
    std::string operator()(double number) const { return fmt::format("{:.6f}", number); }
    std::string operator()(const Decimal& number) const { return number.text; }
    std::string operator()(bool value) const { return value ? "yes" : "no"; }
    std::string operator()(const List& list) const { return fmt::to_string(fmt::join(list, "; ")); }

    std::string operator()(const Meta& meta) const {
        JsonWriter json;
        write_meta(json, meta);
        return json.take();
    }
};

/// JSON has escapes of its own.
std::string printable(const Value& value) {
    const std::string text = std::visit(AsText(), value);
    return std::holds_alternative<Meta>(value) ? text : printable_line(text);
}

struct AsJson {
    JsonWriter& json;

    void operator()(const std::string& text) const { json.string(text); }
    void operator()(const Optional& value) const { json.string_or_null(value.text); }
    void operator()(uint64_t number) const { json.number(number); }
    void operator()(double number) const { json.real(number); }
    void operator()(const Decimal& number) const { json.real(exact_number<double>(number.text).value_or(0)); }
    void operator()(bool value) const { json.boolean(value); }
    void operator()(const Meta& meta) const { write_meta(json, meta); }

    void operator()(const List& list) const {
        json.begin_array();
        for (const std::string& text : list) json.string(text);
        json.end_array();
    }
};

}  // namespace

ItemPrinter::ItemPrinter(const index::Index& index, const std::optional<std::string>& keys,
                         bool with_ranking) {
    std::vector<std::string_view> known;
    for (const Key& key : all_keys) {
        if (key.when == When::ranked && !with_ranking) continue;
        known.push_back(key.name);
        if (!keys && key.when != When::asked) keys_.emplace_back(key.name);
    }
    for (size_t start = 0, end = 0; keys && start <= keys->size(); start = end + 1) {
        end = std::min(keys->find(',', start), keys->size());
        const std::string key = to_lower(trim(keys->substr(start, end - start)));
        const std::string name = key.substr(key.starts_with(meta_prefix) ? meta_prefix.size() : 0);
        const bool is_column = search::find_column_field(index.schema(), name) != nullptr;
        if (is_column && name != key) caches(index).columns_in_meta.push_back(name);
        if (!is_column && key == search::cluster_field) search::refuse_without_clusters();
        if (!is_column && std::ranges::count(known, key) == 0 && !index::find_meta_field(index, key)) {
            throw UsageError(
                fmt::format("there is no field `{}`; there are {}, and parts of meta such as meta.subject",
                            key, fmt::join(known, ", ")));
        }
        if (!wants(key)) keys_.push_back(key);
    }
}

bool ItemPrinter::wants(std::string_view key) const {
    return std::ranges::count(keys_, key) > 0;
}

ItemCaches& ItemPrinter::caches(const index::Index& index) const {
    if (!caches_) caches_ = std::make_shared<ItemCaches>(index);
    return *caches_;
}

void ItemPrinter::write_members(JsonWriter& json, const index::Index& index, RowRef item,
                                const Ranking& ranking) const {
    const Subject subject{index, item, caches(index), ranking};
    bool has_meta = wants("meta");
    for (const std::string& key : keys_) {
        if (!key.starts_with(meta_prefix)) {
            std::visit(AsJson{json.key(key)}, value_of(key, subject));
        } else if (!std::exchange(has_meta, true)) {
            Meta meta = subject.meta();
            std::erase_if(
                meta, [&](const MetaField& field) { return !wants(std::string(meta_prefix) + field.name); });
            write_meta(json.key("meta"), meta);
        }
    }
}

void ItemPrinter::print_json(const index::Index& index, RowRef item, const Ranking& ranking) {
    write_members(json_.begin_object(), index, item, ranking);
    print_line(json_.end_object().take());
}

std::vector<std::string> ItemPrinter::cells(const index::Index& index, RowRef item) const {
    const Subject subject{index, item, caches(index)};
    std::vector<std::string> texts;
    texts.reserve(keys_.size());
    for (const std::string& key : keys_) texts.push_back(std::visit(AsText(), value_of(key, subject)));
    return texts;
}

void ItemPrinter::print_row(const index::Index& index, RowRef item, const Ranking& ranking) const {
    const Subject subject{index, item, caches(index), ranking};
    for (const std::string& key : keys_) {
        print(printable(value_of(key, subject)));
        print(&key == &keys_.back() ? "\n" : "\t");
    }
}

void ItemPrinter::print_list(const index::Index& index, RowRef item) const {
    const auto print_value = [](std::string_view name, const std::string& text) {
        if (!text.empty()) print(fmt::format("{:<13}{}\n", name, text));
    };
    const Subject subject{index, item, caches(index)};
    for (const std::string& key : keys_) {
        if (key != "meta") print_value(key, printable(value_of(key, subject)));
    }
    for (const MetaField& field : subject.meta()) {
        for (const std::string& value : field.values) print_value(field.name, printable_line(value));
    }
}

}  // namespace windrow::apps
