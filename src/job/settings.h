#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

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

}  // namespace windrow
