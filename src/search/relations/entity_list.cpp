#include "search/relations/entity_list.h"

#include <set>

#include "analysis/keys/cull_keys.h"

namespace windrow::search {

Meta list_entities(const index::Index& index, RowRef item) {
    constexpr size_t most_listed = 10'000;
    Meta kinds;
    for (const std::string_view name : analysis::entity_names) kinds.push_back({std::string(name), {}, true});
    std::set<std::string> seen;
    for (const RowRef row : index.rows_of(item)) {
        if (seen.size() == most_listed) break;
        analysis::for_each_entity_in_document(
            index.document(row), index.schema(), [&](const analysis::Entity& entity) {
                if (seen.size() < most_listed &&
                    seen.insert(analysis::make_key(entity.kind, entity.key)).second)
                    kinds[static_cast<size_t>(entity.kind)].values.emplace_back(entity.text);
            });
    }
    std::erase_if(kinds, [](const MetaField& kind) { return kind.values.empty(); });
    return kinds;
}

}  // namespace windrow::search
