#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "pipeline/config/settings.h"
#include "review/criteria.h"
#include "review/volume_style.h"

namespace windrow::review {

enum class LoadFormat : uint8_t { dat, csv, jsonl };

constexpr std::array<std::string_view, 3> load_format_names = {"dat", "csv", "jsonl"};

/// What `windrow export` asks of a worker.
struct ExportRequest {
    std::string index;
    /// Canonical.
    std::string folder;
    Criteria criteria;
    LoadFormat format = LoadFormat::dat;
    /// Each part is empty for that of the earlier exports, or else the usual one.
    VolumeStyle style;
    /// Empty or 0 for what the earlier exports lead to.
    std::string prefix;
    uint64_t start = 0;
    uint64_t digits = 0;
    /// The volume has page images, in the style's format if that names one.
    bool wants_images = false;
    bool with_natives = true;
    /// Beside page images.
    bool with_all_natives = false;
    bool with_text = true;
    bool json = false;
    pipeline::Settings settings;

    auto members() {
        return std::tie(index, folder, criteria, format, style, prefix, start, digits, wants_images,
                        with_natives, with_all_natives, with_text, json, settings);
    }
};

}  // namespace windrow::review
