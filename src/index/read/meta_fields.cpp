#include "index/read/meta_fields.h"

#include <algorithm>

#include "analysis/words/terms.h"
#include "index/postings/segment_postings.h"

namespace windrow::index {

std::optional<FieldInfo> find_meta_field(const Index& index, std::string_view key) {
    if (!key.starts_with(meta_prefix)) return std::nullopt;
    const std::string_view name = key.substr(meta_prefix.size());
    if (const std::optional<Field> field = index.schema().find_field(name)) {
        const FieldInfo info = index.schema().info(*field);
        return field != Field::property && info.has(FieldInfo::meta) ? std::optional(info) : std::nullopt;
    }
    FieldInfo property = built_in_info(Field::property);
    const std::string start(
        analysis::unshortened_start(analysis::exact_term(property, std::string(name) + '=')));
    const auto has_it = [&](const Segment& segment) { return segment.postings().has_term_starting(start); };
    if (std::ranges::none_of(index.segments(), has_it)) return std::nullopt;
    property.name = name;
    return property;
}

}  // namespace windrow::index
