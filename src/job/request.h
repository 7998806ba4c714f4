#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "extract/passwords.h"
#include "job/settings.h"

namespace windrow {

/// The settings for a process that parses, with the passwords read.
inline ExtractSettings prepare_extraction(const Settings& settings, const std::string& scratch) {
    ExtractSettings extract = settings.extract;
    extract.formats.passwords = read_passwords(settings.passwords);
    extract.formats.scratch = scratch;
    return extract;
}

/// What `windrow index` asks of its ranks. The paths are canonical. The inputs are sorted, and none lies
/// within another.
struct JobRequest {
    std::string index;
    std::vector<std::string> inputs;
    Settings settings;

    auto members() { return std::tie(index, inputs, settings); }

    /// Whether a path is an input, or lies within one.
    bool covers(std::string_view path) const {
        const auto is_input = [&](std::string_view each) { return std::ranges::binary_search(inputs, each); };
        return is_input(path) || any_folder_above(path, is_input);
    }
};

/// What `windrow show --native` asks of a worker.
struct NativeRequest {
    std::string index;
    std::string id;
    Settings settings;

    auto members() { return std::tie(index, id, settings); }
};

}  // namespace windrow
