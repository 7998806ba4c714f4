#include "search/columns/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "search/columns/likeness.h"
#include "search/mining/profile.h"

namespace windrow::search {

const ColumnField* find_column_field(const Schema& schema, std::string_view name) {
    if (const ColumnField* stored = schema.find_column(name)) return stored;
    return schema.text && !schema.find_field(name) ? find_profile_field(name) : nullptr;
}

index::ColumnValues values_of(const index::Index& index, const ColumnField& field, RowRef item) {
    if (const index::SideColumn* column = index.side_column(index::column_name(field.name))) {
        if (std::optional<index::ColumnValues> stored = find_values(index, *column, item))
            return std::move(*stored);
    }
    return field.maker == profile_maker ? take_profile(index, item).values_of(field.name)
                                        : index::ColumnValues();
}

std::optional<MetaField> list_values(const index::Index& index, const ColumnField& field, RowRef item) {
    MetaField listed{field.name, {}, field.repeats};
    std::unordered_set<std::string> seen;
    for (index::ColumnValue& value : values_of(index, field, item)) {
        if (seen.insert(value.text).second) listed.values.push_back(std::move(value.text));
    }
    return listed.values.empty() ? std::nullopt : std::optional(std::move(listed));
}

Meta meta_with_columns(const index::Index& index, RowRef row, const Item& item,
                       const std::vector<std::string>& also) {
    Meta meta = parse_meta(item.meta);
    const auto add = [&](const ColumnField& field) {
        std::erase_if(meta, [&](const MetaField& each) { return each.name == field.name; });
        if (std::optional<MetaField> listed = list_values(index, field, row))
            meta.push_back(std::move(*listed));
    };
    for (const ColumnField& field : index.schema().columns) {
        if (field.type != "span" && field.maker != profile_maker && field.maker != cluster_maker) add(field);
    }
    for (const std::string& name : also) {
        if (const ColumnField* field = find_column_field(index.schema(), name)) add(*field);
    }
    return meta;
}

Hits items_with_values(const index::Index& index, std::string_view field) {
    Hits hits;
    scan_column(
        index, *index.side_column(index::column_name(field)),
        [](const index::ColumnValues& values) {
            return values.empty() ? std::nullopt : std::optional<int64_t>(0);
        },
        [&](RowRef item, int64_t) { hits.push_back({item}); });
    return hits;
}

std::string describe_outdated_column(const index::Index& index, std::string_view field) {
    const ColumnField* column = index.schema().find_column(field);
    if (column == nullptr || column->maker.empty() || column->maker == profile_maker ||
        column->index_words == index.live_words())
        return {};
    return fmt::format("some items may have no `{}` yet; run `windrow {}` again", field,
                       column->maker == cluster_maker ? "cluster" : "annotate");
}

}  // namespace windrow::search
