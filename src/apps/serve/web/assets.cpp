#include "apps/serve/web/assets.h"

#include <utility>

namespace windrow::apps {

std::optional<std::string_view> find_asset(std::string_view name) {
    static constexpr std::pair<std::string_view, const char*> assets[] = {
#include "assets.inc"
    };
    for (const auto& [each, content] : assets) {
        if (each == name) return content;
    }
    return std::nullopt;
}

}  // namespace windrow::apps
