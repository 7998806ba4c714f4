#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "extract/walk/steering.h"
#include "extract/walk/thumbnailer.h"
#include "extract/walk/walker.h"
#include "pipeline/config/native_settings.h"

namespace windrow::pipeline {

/// What a job file says of one file or folder. What is empty is as the job says for all.
struct JobInput {
    std::string path;
    std::string custodian = {};
    std::string timezone = {};

    auto members() { return std::tie(path, custodian, timezone); }
};

/// An annotator whose answers go into side columns, after the items are indexed.
struct Annotation {
    std::vector<std::string> command;
    std::vector<JobField> fields;

    auto members() { return std::tie(command, fields); }
};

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
    bool retry = false;
    std::vector<std::string> tags;
    std::vector<extract::SteeringRule> steering;

    std::vector<JobInput> inputs;
    std::string timezone;
    std::vector<std::string> include;
    std::vector<std::string> exclude;
    std::vector<std::string> load_files;
    std::string date_order;

    uint64_t batch_files = 0;
    uint64_t commit_seconds = 0;
    uint64_t segment_words = 0;
    extract::ExtractSettings extract;
    Annotation annotation;
    DeletedData deleted;
    NativeSettings natives;
    extract::ThumbnailSettings thumbnails;

    /// For each key that the user has given, its "FILE:LINE: ", or nothing for an option. Ranks do not get
    /// it.
    std::map<std::string, std::string> origins;
    bool json = false;
    /// Whether the user's standard error is a terminal, which a rank under mpirun cannot tell.
    bool terminal = false;

    Schema& schema() { return extract.formats.schema; }
    const Schema& schema() const { return extract.formats.schema; }

    auto members() {
        // clang-format off
        return std::tie(
            ranks, memory, scratch, custodian, readers, passwords, strict, prune,
            retry, tags, steering,
            inputs, timezone, include, exclude, load_files, date_order,
            batch_files, commit_seconds, segment_words, extract,
            annotation, deleted, natives, thumbnails,
            json, terminal);
        // clang-format on
    }
};

}  // namespace windrow::pipeline
