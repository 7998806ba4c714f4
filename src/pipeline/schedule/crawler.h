#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "extract/fetch/outdated_sources.h"
#include "extract/identify/known_set.h"
#include "index/format/places.h"
#include "index/read/index.h"
#include "index/read/journal.h"
#include "pipeline/phases/rank.h"
#include "pipeline/schedule/dispatcher.h"
#include "pipeline/schedule/productions.h"
#include "pipeline/schedule/update_policy.h"
#include "pipeline/schedule/work.h"

namespace windrow::pipeline {

/// Lists folders, compares what it finds with the index, and turns what is new or unfinished into tasks.
class Crawler {
  public:
    Crawler(const Rank& rank, const index::Index& index, Dispatcher& dispatcher);

    /// Makes tasks of paths, so that all ranks share the listing.
    void share_paths(const std::vector<std::string>& paths);
    void explore(std::vector<std::string> paths);
    /// Lists the first page of the objects, and makes tasks of the rest.
    void list_objects(const extract::s3::KeySpan& keys);
    /// For `windrow migrate`: makes tasks of the outdated sources in a range of the journal.
    void list_outdated(const KeyRange& keys);

    /// The rows of the files that it found unchanged.
    const std::vector<RowRef>& unchanged() const { return unchanged_; }
    /// The number of unchanged files that it has had read again, because a reader has changed.
    uint64_t files_outdated() const { return files_outdated_; }

  private:
    void list(const std::string& folder, std::vector<std::string>& subfolders);
    void consider(const std::string& path, const FileSignature& signature);
    /// The version that reading the source now would make.
    SourceVersion make_version(const index::SourceHistory& history, const FileSignature& signature) const;
    UpdateFacts describe(const index::SourceHistory& history, const SourceVersion& wanted) const;
    bool is_outdated(const index::VersionState& current) const;
    bool answer(Probe probe, const index::SourceHistory& history) const;
    bool disagrees_with_known_set(const index::VersionState& current) const;
    /// For a file that may start a split set: whether a later volume has come or changed since it was read.
    bool has_changed_volume(const std::string& path, const index::VersionState& current) const;
    void add(WorkUnit unit);
    void close_batch();
    void send_tasks();

    const JobRequest& request_;
    const JobState& state_;
    Monitor& monitor_;
    const index::Index& index_;
    Dispatcher& dispatcher_;
    uint64_t settings_hash_;
    uint64_t passwords_hash_;
    std::unique_ptr<const extract::KnownSet> known_ =
        extract::open_known_set(request_.settings.extract.known);
    index::RootFinder roots_{state_.places.roots};
    extract::OutdatedSources outdated_{index_};
    ProductionFiles production_files_{all_load_files(request_, index_), index_.schema(),
                                      state_.parser_scratch()};
    uint64_t files_outdated_ = 0;
    uint64_t batch_bytes_;
    uint64_t bytes_found_ = 0;
    bool is_shared_;

    ReadUnits batch_;
    uint64_t batch_weight_ = 0;
    std::vector<Task> tasks_;
    uint64_t entries_listed_ = 0;
    std::vector<RowRef> unchanged_;
};

}  // namespace windrow::pipeline
