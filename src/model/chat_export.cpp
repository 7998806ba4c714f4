#include "model/chat_export.h"

#include <fmt/core.h>

#include "base/parsing.h"
#include "base/time.h"

namespace windrow::inline model {
namespace {

/// With its last slash. The root is its own folder.
std::string_view folder_of(std::string_view path) {
    return path.size() < 2 ? path : path.substr(0, path.rfind('/', path.size() - 2) + 1);
}

}  // namespace

std::string_view chat_export_folder(std::string_view type, std::string_view path) {
    using namespace chat_types;
    const std::string_view folder = folder_of(path);
    if (type == slack) return folder_of(folder);
    if (type == facebook) {
        // Stickers lie beside the inbox.
        const std::string_view above_inbox = folder_of(folder_of(folder));
        return above_inbox.ends_with("/messages/") ? above_inbox : folder;
    }
    return type == teams || type == telegram || type == whatsapp || type == rsmf_manifest ? folder : "";
}

std::optional<AdjacentParts> adjacent_parts(std::string_view path) {
    constexpr std::string_view extension = ".json";
    constexpr size_t date_size = 10;
    constexpr int64_t day = 86'400;
    if (!path.ends_with(extension)) return std::nullopt;
    const std::string_view folder = folder_of(path);
    std::string_view stem = path.substr(0, path.size() - extension.size()).substr(folder.size());
    if (take_prefix(stem, "message_")) {
        const std::optional<uint32_t> number = exact_number<uint32_t>(stem);
        if (!number || stem.starts_with('0')) return std::nullopt;
        const auto part = [&](uint64_t other) { return fmt::format("{}message_{}.json", folder, other); };
        return AdjacentParts{*number > 1 ? part(*number - 1) : "", part(uint64_t{*number} + 1)};
    }
    const std::optional<Period> date = stem.size() == date_size ? parse_period(stem) : std::nullopt;
    if (!date) return std::nullopt;
    const auto part = [&](int64_t time) { return fmt::format("{}{:.10}.json", folder, format_utc(time)); };
    return AdjacentParts{part(date->first - day), part(date->first + day)};
}

}  // namespace windrow::inline model
