#include "apps/serve/web/assets.h"

#include <utility>

#include "base/checksum.h"

namespace windrow::apps {
namespace {

constexpr std::pair<std::string_view, const char*> assets[] = {
#include "assets.inc"
};

}  // namespace

std::optional<std::string_view> find_asset(std::string_view name) {
    for (const auto& [each, content] : assets) {
        if (each == name) return content;
    }
    return std::nullopt;
}

uint64_t hash_assets() {
    uint64_t hash = 0;
    for (const auto& [name, content] : assets) hash = hash64(content, hash);
    return hash;
}

}  // namespace windrow::apps
