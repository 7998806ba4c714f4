#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "pipeline/config/settings.h"
#include "review/criteria.h"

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
    /// As their options take them. Empty for those of the earlier exports, or else the usual ones.
    std::string fields;
    std::string date_format;
    /// Empty or 0 for what the earlier exports lead to.
    std::string prefix;
    uint64_t start = 0;
    uint64_t digits = 0;
    bool with_natives = true;
    bool with_text = true;
    bool json = false;
    pipeline::Settings settings;

    auto members() {
        return std::tie(index, folder, criteria, format, fields, date_format, prefix, start, digits,
                        with_natives, with_text, json, settings);
    }
};

}  // namespace windrow::review
