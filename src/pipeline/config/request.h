#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "extract/annotator/annotator.h"
#include "extract/walk/passwords.h"
#include "index/format/job_status.h"
#include "model/url.h"
#include "pipeline/config/settings.h"

namespace windrow::pipeline {

/// The settings for a process that parses, with the passwords read.
inline extract::ExtractSettings prepare_extraction(const Settings& settings, const std::string& scratch) {
    extract::ExtractSettings extract = settings.extract;
    extract.formats.passwords = extract::read_passwords(settings.passwords);
    extract.formats.scratch = scratch;
    extract.formats.annotator_environment = extract::resolve_variables(extract.formats.annotator_environment);
    extract.thumbnails = settings.thumbnails;
    return extract;
}

enum class JobKind : uint8_t { index, ocr, reindex, migrate, move, annotate, import, cluster };

struct MoveRequest {
    std::string from;
    std::string to;
    /// A file with the same size and modification time is taken for the same without being read.
    bool is_quick = false;
    /// Files may be missing from the new place.
    bool is_forced = false;

    auto members() { return std::tie(from, to, is_quick, is_forced); }
};

/// What `windrow index`, or another command that changes an index, asks of its ranks. The paths are
/// canonical. The inputs are sorted, and none lies within another.
struct JobRequest {
    std::string index;
    std::vector<std::string> inputs;
    Settings settings;
    /// For `windrow ocr`, which has no inputs.
    std::string ocr_query = {};
    JobKind kind = JobKind::index;
    /// For `windrow migrate --all`.
    bool migrates_all = false;
    /// For `windrow status`.
    std::vector<index::NamedValue> listed_settings = {};
    /// For `windrow move`, which has no inputs.
    MoveRequest move = {};
    /// For `windrow annotate --import`.
    std::string imported_table = {};
    /// For `windrow cluster`.
    uint64_t clusters = 0;
    uint64_t dimensions = 0;

    auto members() {
        return std::tie(index, inputs, settings, ocr_query, kind, migrates_all, listed_settings, move,
                        imported_table, clusters, dimensions);
    }

    /// The name of the command that starts such a job.
    std::string command() const {
        return std::array{"index", "ocr", "reindex", "migrate", "move", "annotate", "annotate", "cluster"}.at(
            static_cast<size_t>(kind));
    }

    /// Whether it only adds side columns.
    bool is_mining() const { return kind >= JobKind::annotate; }

    /// Whether a path is an input, or lies within one.
    bool covers(std::string_view path) const {
        const auto is_input = [&](std::string_view each) { return std::ranges::binary_search(inputs, each); };
        return is_input(path) || any_place_above(path, is_input);
    }
};

/// What `windrow show --native` asks of a worker.
struct NativeRequest {
    std::string index;
    std::string id;
    Settings settings;

    auto members() { return std::tie(index, id, settings); }
};

}  // namespace windrow::pipeline
