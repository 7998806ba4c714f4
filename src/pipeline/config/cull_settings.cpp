#include "pipeline/config/setting_lists.h"

namespace windrow::pipeline {
namespace {

Setting scope_setting(std::string& scope) {
    Setting setting = choice_setting("duplicates.scope", scope, {"global", "custodian"});
    setting.read = [&scope, read = setting.read](const Given& given) {
        read(given);
        if (scope.empty()) scope = CullRules().scope;
    };
    return setting;
}

Setting similarity_setting(std::string& similarity) {
    const std::string key = "near_duplicates.similarity";
    const auto read = [key, &similarity](Given given) {
        if (given.text().ends_with('%'))
            given.texts = {std::string(given.text().substr(0, given.text().size() - 1))};
        uint64_t percent = 0;
        // Below this, the bands would miss too many.
        count_setting(key, percent, 60, 100).read(given);
        similarity = std::to_string(percent);
    };
    return {key, read, [key, &similarity] { return std::vector<index::NamedValue>{{key, similarity}}; }};
}

/// A name may hold a comma, so resolve_priority parts a single text.
Setting priority_setting(std::vector<std::string>& names) {
    Setting setting = list_setting("duplicates.priority", names);
    setting.read = [&names](Given given) {
        given.is_list = true;
        names = given.list();
    };
    return setting;
}

}  // namespace

SettingList cull_settings(Settings& settings) {
    CullRules& rules = settings.schema().cull;
    return {
        path_setting("known", settings.extract.known),
        scope_setting(rules.scope),
        switch_setting("duplicates.bcc", rules.bcc),
        switch_setting("duplicates.date", rules.date),
        priority_setting(rules.priority),
        switch_setting("near_duplicates.enabled", rules.near_duplicates),
        similarity_setting(rules.similarity),
        switch_setting("entities.enabled", rules.entities),
    };
}

}  // namespace windrow::pipeline
