#include "pipeline/config/setting_lists.h"

#include "base/ascii.h"
#include "model/url.h"

namespace windrow::pipeline {

SettingList storage_settings(Settings& settings) {
    constexpr uint64_t most_pages = 1'000'000;
    NativeSettings& natives = settings.natives;
    Setting store = path_setting("natives.store", natives.store);
    store.read = [&natives](const Given& given) {
        const std::string place(given.text());
        natives.store =
            place.empty() ? place : canonical_place(is_url(to_lower(place)) ? place : given.locate(place));
    };
    extract::ThumbnailSettings& thumbnails = settings.thumbnails;
    return {switch_setting("natives.enabled", natives.enabled), store,
            switch_setting("thumbnails.enabled", thumbnails.enabled),
            count_setting("thumbnails.pages", thumbnails.pages, 0, most_pages)};
}

}  // namespace windrow::pipeline
