#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "index/read/index.h"
#include "index/read/journal.h"
#include "pipeline/config/request.h"

namespace windrow::pipeline {

/// Tells the files of received productions from loose files. It reads a load file only when it is asked about
/// another file in that one's volume.
class ProductionFiles {
  public:
    /// `scratch` is a folder for temporary files. The schema must outlive this object.
    ProductionFiles(const std::vector<std::string>& load_files, const Schema& schema, std::string scratch);

    /// Whether a canonical path is that of a native, text, page or OPT file of one of the load files.
    bool holds(const std::string& path);

  private:
    struct Volume {
        std::string load_file;
        std::string folder;
        /// Of the paths, sorted. Nothing until they are needed.
        std::optional<std::vector<uint64_t>> hashes = {};
    };

    std::vector<uint64_t> hash_files(const std::string& load_file) const;

    std::vector<Volume> volumes_;
    const Schema& schema_;
    std::string scratch_;
};

bool is_named_as_load_file(const Settings& settings, const std::string& path);
/// Makes `version` that of a load file, if this job or an earlier one has named the source as one.
void note_if_load_file(const Settings& settings, const index::SourceHistory& history, SourceVersion& version);
/// The job's load files and the index's. None unless the job is `windrow index`.
std::vector<std::string> all_load_files(const JobRequest& request, const index::Index& index);
/// Those of the job's load files whose rows the index has.
std::vector<std::string> indexed_load_files(const JobRequest& request, const index::Index& index);

/// Whether one of a load file's files has arrived or changed since that version was begun. A file that has
/// gone is no change, since the index keeps its text.
bool has_production_changed(const index::Index& index, const std::string& load_file,
                            const index::VersionState& current);

}  // namespace windrow::pipeline
