#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace windrow::apps {

/// What the server was started with. No request changes it.
struct JobRules {
    std::string index;
    /// The canonical folder that jobs may read from.
    std::string sources;
    /// Empty to run jobs on this machine.
    std::string batch_script;
    /// This machine's.
    std::vector<std::string> tags;
    std::string job_file;
    std::string passwords;
};

/// What a request asks for.
struct JobOrder {
    /// "index" or "ocr".
    std::string kind;
    /// As given: from the folder of sources.
    std::vector<std::string> paths;
    std::string custodian;
    std::string query;
    /// That every node must have.
    std::vector<std::string> tags;
    /// That the nodes which do OCR must have.
    std::string ocr_tag;
    /// 0 leaves it to the batch script.
    uint64_t nodes = 0;

    void tagged_fields(auto&& field) {
        field(1, kind);
        field(2, paths);
        field(3, custodian);
        field(4, query);
        field(5, tags);
        field(6, ocr_tag);
        field(7, nodes);
    }
};

/// The canonical path. It throws the same HttpError for what is outside the sources and what is missing, so
/// that it tells nothing about other folders.
std::string resolve_source(const std::string& path, const JobRules& rules);

/// Throws UsageError or HttpError for all that the rules do not allow.
JobOrder read_job_order(const std::string& json, const JobRules& rules);

/// Windrow's arguments. Each value of the order is within one, and none can pass for an option.
/// It checks the paths again, since links may change while a job waits.
std::vector<std::string> arguments_for(const JobOrder& order, const JobRules& rules);

}  // namespace windrow::apps
