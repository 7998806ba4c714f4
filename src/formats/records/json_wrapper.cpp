#include "formats/records/json_wrapper.h"

#include <algorithm>

namespace windrow::formats {

JsonWrapper::JsonWrapper(std::string_view text, const Schema& schema)
    : rules_(json_rules(schema)), text_(text), root_(read_json_tree(text_)) {
    if (!root_.IsObject()) return;
    for (JsonValues waiting = {&root_}; !waiting.empty();) {
        const Json& value = *waiting.back();
        waiting.pop_back();
        for (const Json* inner : follow(value, {{}})) {
            if (inner->IsObject() || inner->IsArray())
                (value.IsArray() ? elements_ : waiting).push_back(inner);
        }
    }
    for (const Json* element : elements_) {
        for (const Json* value : with_descendants({element})) listed_.insert(value);
    }
}

bool JsonWrapper::is_record() const {
    if (!root_.IsObject()) return false;
    bool fits_object = false;
    bool fits_element = false;
    for (const FieldRule<analysis::JsonPath>& rule : rules_) {
        for (const analysis::JsonPath& path : rule.paths) {
            const JsonValues found = with_descendants(follow(root_, path));
            const bool fits_inside = std::ranges::any_of(
                elements_, [&](const Json* element) { return !follow(*element, path).empty(); });
            const auto is_listed = [&](const Json* value) { return listed_.contains(value); };
            if (!fits_inside && std::ranges::any_of(found, is_listed)) return true;
            fits_object |= !found.empty();
            fits_element |= fits_inside;
        }
    }
    return fits_object && !fits_element;
}

void JsonWrapper::write_own_fields(Sink& sink) const {
    if (!root_.IsObject()) return;
    FieldWriter writer(sink);
    for (const FieldRule<analysis::JsonPath>& rule : rules_) {
        writer.write(rule, [&](const analysis::JsonPath& path) {
            for (const Json* value : with_descendants(follow(root_, path))) {
                if (!listed_.contains(value)) writer.add(text_of(*value));
            }
        });
    }
    writer.finish();
}

}  // namespace windrow::formats
