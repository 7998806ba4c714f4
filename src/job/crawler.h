#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "cluster/dispatcher.h"
#include "job/request.h"
#include "job/workspace.h"
#include "model/source.h"
#include "store/index.h"

namespace windrow {

/// A task of phase 1.
struct Work {
    /// Files and folders to look at.
    std::vector<std::string> paths;
    std::vector<Piece> pieces;

    auto members() { return std::tie(paths, pieces); }
};

/// A sliced file's bytes count with its slices.
uint64_t bytes_of_progress(const Piece& piece);

/// Lists folders, compares what it finds with the index, and turns what is new or unfinished into tasks.
class Crawler {
  public:
    Crawler(const JobRequest& request, const JobState& state, const Index& index, Dispatcher& dispatcher);

    /// Makes tasks of paths, so that all ranks share the listing.
    void share_paths(const std::vector<std::string>& paths);
    void share_slices(const Piece& head);
    void explore(std::vector<std::string> paths);

    /// The rows of the files that it found unchanged.
    const std::vector<RowRef>& unchanged() const { return unchanged_; }

  private:
    void list(const std::string& folder, std::vector<std::string>& subfolders);
    void consider(const std::string& path, const Stamp& stamp);
    void add(Piece piece);
    void close_batch();
    void send_tasks();

    const JobRequest& request_;
    const JobState& state_;
    const Index& index_;
    Dispatcher& dispatcher_;
    uint64_t settings_hash_;

    Work batch_;
    uint64_t batch_weight_ = 0;
    std::vector<Task> tasks_;
    uint64_t entries_listed_ = 0;
    std::vector<RowRef> unchanged_;
};

}  // namespace windrow
