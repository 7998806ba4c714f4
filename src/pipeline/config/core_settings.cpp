#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/memory_limit.h"
#include "pipeline/config/setting_lists.h"

namespace windrow::pipeline {
namespace {

constexpr uint64_t kib = 1024;
constexpr uint64_t mib = kib << 10;
constexpr uint64_t tib = mib << 20;

Setting converter_setting(std::vector<Converter>& converters) {
    const auto read = [&converters](const Given& given) {
        if (!given.is_list || given.texts.empty())
            throw UsageError(R"(a converter is written "type/name" = ["program", "argument", "{}"])");
        converters.push_back({given.name, given.texts});
    };
    const auto show = [&converters] {
        std::vector<index::NamedValue> values;
        values.reserve(converters.size());
        // Only the program: its arguments may hold a key.
        for (const Converter& each : converters)
            values.push_back({"converters." + each.type, each.command[0]});
        return values;
    };
    return {"converters.*", read, show};
}

Setting steering_setting(std::vector<extract::SteeringRule>& steering) {
    const auto read = [&steering](const Given& given) {
        if (given.name != "ocr" && given.name.find('/') == std::string::npos) {
            throw UsageError(fmt::format(
                "what is steered is ocr or a media type, such as application/pdf or image/*, not `{}`",
                given.name));
        }
        std::erase_if(steering, [&](const extract::SteeringRule& each) { return each.what == given.name; });
        if (!given.text().empty()) steering.push_back({given.name, std::string(given.text())});
    };
    const auto show = [&steering] {
        std::vector<index::NamedValue> values;
        values.reserve(steering.size());
        for (const extract::SteeringRule& each : steering)
            values.push_back({"steering." + each.what, each.tag});
        return values;
    };
    return {"steering.*", read, show};
}

}  // namespace

SettingList core_settings(Settings& settings) {
    extract::ExtractSettings& extract = settings.extract;
    return {
        count_setting("ranks", settings.ranks, 0, 4096),
        size_setting("memory", settings.memory, least_rank_memory, tib),
        path_setting("scratch", settings.scratch),
        text_setting("custodian", settings.custodian, 1000),
        choice_setting("readers", settings.readers, {"owner", "group", "all"}),
        path_setting("passwords", settings.passwords),
        switch_setting("strict", settings.strict),
        switch_setting("prune", settings.prune),
        switch_setting("retry", settings.retry),
        list_setting("tags", settings.tags),
        steering_setting(settings.steering),
        converter_setting(extract.formats.converters),
        switch_setting("ocr.enabled", extract.formats.ocr.enabled),
        text_setting("ocr.languages", extract.formats.ocr.languages, 1000),
        count_setting("ocr.least_pixels_in_mail", extract.formats.ocr.least_pixels_in_mail, 0, 1'000'000'000),
        count_setting("work.batch_files", settings.batch_files, 1, 100'000),
        size_setting("work.slice_size", extract.slice_size, kib, tib),
        size_setting("work.part_size", extract.part_size, kib, 16 * mib),
        count_setting("work.commit_seconds", settings.commit_seconds, 0, 1'000'000),
        count_setting("work.segment_words", settings.segment_words, 100, 4'000'000'000),
        count_setting("limits.depth", extract.depth, 0, 200),
        size_setting("limits.expansion", extract.expansion, 0, 1024 * tib),
        count_setting("limits.expansion_ratio", extract.expansion_ratio, 0, 1'000'000'000),
        size_setting("limits.parser_memory", extract.parser.memory, 64 * mib, tib),
        count_setting("limits.parser_seconds", extract.parser.seconds, 1, 1'000'000),
        count_setting("limits.parser_seconds_per_mib", extract.parser.seconds_per_mib, 0, 1'000'000),
    };
}

}  // namespace windrow::pipeline
