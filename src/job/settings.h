#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "extract/passwords.h"
#include "extract/walker.h"

namespace windrow {

/// config/defaults.toml explains each of these.
struct Settings {
    uint64_t ranks = 0;
    uint64_t memory = 0;
    std::string scratch;
    std::string custodian;
    std::string readers;
    /// The file's path. Each rank reads it, so that no password is on a command line.
    std::string passwords;
    bool strict = false;
    bool prune = false;

    uint64_t batch_files = 0;
    uint64_t commit_seconds = 0;
    uint64_t segment_words = 0;
    ExtractSettings extract;

    bool json = false;
    /// Whether the user's standard error is a terminal, which a rank under mpirun cannot tell.
    bool terminal = false;

    auto members() {
        return std::tie(ranks, memory, scratch, custodian, readers, passwords, strict, prune, batch_files,
                        commit_seconds, segment_words, extract, json, terminal);
    }
};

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
