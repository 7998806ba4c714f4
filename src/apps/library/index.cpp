#include <fmt/core.h>

#include "analysis/addresses/kept_domains.h"
#include "index/format/unfinished.h"
#include "index/read/item_tree.h"
#include "index/read/whole_text.h"
#include "model/meta.h"
#include "search/addresses/record_reader.h"
#include "search/addresses/records.h"
#include "search/columns/columns.h"
#include "search/mining/profile.h"

// Last, for the reason that it gives.
#include "apps/library/state.h"

namespace windrow::inline v1 {
namespace {

Schema to_public(const model::Schema& own) {
    constexpr std::array<std::string_view, 4> types = {"words", "exact", "date", "number"};
    Schema schema{own.text, own.fulltext, own.positions, own.addresses, own.stop_words, own.domains};
    for (const Field field : own.all_fields()) {
        const FieldInfo info = own.info(field);
        schema.fields.push_back({std::string(info.name),
                                 std::string(types.at(static_cast<size_t>(info.indexing))),
                                 info.has(FieldInfo::repeats)});
    }
    for (const std::span<const ColumnField> columns : {std::span(own.columns), search::profile_fields()}) {
        for (const ColumnField& column : columns) {
            if (search::find_column_field(own, column.name) == &column)
                schema.fields.push_back({column.name, column.type, column.repeats});
        }
    }
    return schema;
}

std::optional<RowRef> find_row(const index::Index& index, std::string_view id) {
    const std::optional<ItemId> parsed = ItemId::parse(id);
    return parsed ? index.find(*parsed) : std::nullopt;
}

RowRef require_row(const index::Index& index, std::string_view id) {
    if (const std::optional<RowRef> row = find_row(index, id)) return *row;
    throw UsageError(fmt::format("{} has no item {}", index.folder(), id));
}

}  // namespace

Item to_public(const model::Item& item) {
    Item copy{.id = item.id.hex(),
              .parent = item.parent.hex(),
              .family = item.family.hex(),
              .source = item.source,
              .path = item.path,
              .name = std::string(item.name()),
              .kind = std::string(name_of(item.kind)),
              .type = item.type,
              .size = item.size,
              .md5 = item.digests.md5.hex(),
              .sha1 = item.digests.sha1.hex(),
              .sha256 = item.digests.sha256.hex(),
              .status = std::string(name_of(item.outcome.status)),
              .reason = item.outcome.reason,
              .custodian = item.custodian,
              .children = item.children};
    for (MetaField& field : parse_meta(item.meta)) copy.meta[field.name] = std::move(field.values);
    return copy;
}

Item read_item(const index::Index& index, RowRef row, const std::vector<std::string>& also) {
    const model::Item item = index.item(row);
    Item copy = to_public(item);
    if (also.empty() && index.side_columns().empty()) return copy;
    for (MetaField& field : search::meta_with_columns(index, row, item, also))
        copy.meta[field.name] = std::move(field.values);
    return copy;
}

std::string read_text(const index::Index& index, RowRef row) {
    std::string text;
    index::for_each_text_piece(index, row, [&](std::string_view piece) { text += piece; });
    return text;
}

// Files open when they are first needed, so the path must still hold after the program changes its folder.
Index::State::State(const std::string& folder)
    : index(canonical_path(folder), index::read_whole_manifest(folder)),
      schema(to_public(index.schema())),
      warnings(index::describe_unfinished(folder)) {}

Index::Index(const std::string& folder)
    : state_(with_public_errors([&] {
          index::require_index(folder);
          return std::make_shared<State>(folder);
      })) {}

const Schema& Index::schema() const {
    return state_->schema;
}

const std::vector<std::string>& Index::warnings() const {
    return state_->warnings;
}

uint64_t Index::size() const {
    const std::scoped_lock lock(state_->mutex);
    return with_public_errors([&] { return state_->index.live_items(); });
}

std::optional<Item> Index::find(std::string_view id) const {
    const std::scoped_lock lock(state_->mutex);
    return with_public_errors([&] {
        const std::optional<RowRef> row = find_row(state_->index, id);
        return row ? std::optional(read_item(state_->index, *row)) : std::nullopt;
    });
}

std::vector<Item> Index::children(std::string_view id) const {
    const std::scoped_lock lock(state_->mutex);
    return with_public_errors([&] {
        const index::Index& index = state_->index;
        std::vector<Item> items;
        for (const RowRef child : index.children(index.item(require_row(index, id))))
            items.push_back(read_item(index, child));
        return items;
    });
}

std::string Index::text(std::string_view id) const {
    const std::scoped_lock lock(state_->mutex);
    return with_public_errors([&] { return read_text(state_->index, require_row(state_->index, id)); });
}

void Index::for_each_item(const std::function<bool(const Item&)>& take) const {
    const std::scoped_lock lock(state_->mutex);
    with_public_errors([&] {
        index::for_each_item_in_order(state_->index, [&](RowRef row, const model::Item&) {
            return take(read_item(state_->index, row));
        });
    });
}

std::vector<std::string> Index::for_each_address(
    std::string_view pattern, const std::function<bool(const Item&, const AddressRecord&)>& take) const {
    const std::scoped_lock lock(state_->mutex);
    return with_public_errors([&] {
        const std::optional<search::AddressPattern> ranges = search::parse_address_pattern(pattern);
        if (!ranges)
            throw UsageError(
                fmt::format("`{}` is not a pattern such as {}", pattern, search::address_pattern_forms));
        search::RecordFinder finder(state_->index);
        finder.add(*ranges);
        search::RecordReader reader(state_->index);
        // A dump is one item with many records, which come together.
        ItemId last_id;
        Item last_item;
        finder.for_each([&](const model::Item& item, const search::Record& record) {
            if (std::exchange(last_id, item.id) != item.id) last_item = to_public(item);
            search::RecordReader::Text text = reader.read(record);
            return take(last_item, {std::move(text.address), std::move(text.record), record.number});
        });

        std::vector<std::string> warnings;
        if (search::may_fit_other_domains(pattern, analysis::KeptDomains(state_->index.schema())))
            warnings.push_back(fmt::format(
                "this index keeps only the addresses in its index.domains; `{}` may fit others", pattern));
        return warnings;
    });
}

}  // namespace windrow::inline v1
