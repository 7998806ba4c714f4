#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "index/format/claim.h"
#include "index/format/manifest.h"

namespace windrow::index {

/// The number of the job that a file or folder is named after, or 0.
uint64_t generation_in(const std::string& name);

/// Sets the umask so that new files in the index have the readers that its folder has, and returns it.
uint32_t use_umask_of(const std::string& index);

/// The one writer of an index. It alone replaces the manifest and deletes the index's files.
class Transaction {
  public:
    /// Claims the index, and completes a commit or a cancellation that the last writer left half done.
    /// Throws if another job is writing, or if this node cannot see the newest manifest.
    explicit Transaction(std::string index);

    /// The newest manifest when the transaction began. Its generation is 0 if there was none.
    const Manifest& committed() const { return committed_; }
    Claim& claim() { return claim_; }

    /// Starts a job, and notes what rolling it back must undo. `others` are the unfinished paths that the
    /// job's `inputs` do not cover.
    void begin(uint64_t job, const std::vector<std::string>& inputs, std::vector<std::string> others,
               const std::string& scratch_root);

    /// The committed places, with the roots of any stopped jobs.
    Places places_so_far() const;
    /// Call after `begin`. Keeps the places for the job that takes over this one's work.
    void note_places(const Places& places);

    /// Adds a side column to the next commit, in place of any with that name. Its files must be this job's.
    void put_side_column(SideColumnRecord column);
    void remove_side_column(std::string_view name);

    /// Commits the manifest's segments and schema. The side columns are those of the last commit, as changed
    /// by the two calls above, so a job that knows nothing of them cannot lose them.
    /// Returns false, and commits nothing, if the job has been cancelled. The files that only the manifest
    /// before names stay until the next commit, for searches that are under way, unless `purges` is set.
    bool commit(Manifest manifest, bool purges);

    /// Deletes all work since the last commit, also that of earlier jobs which this one took over.
    /// Returns false if there is none. Any thread may call it.
    bool roll_back();

  private:
    void find_newest_manifest();

    std::string index_;
    File marker_;
    Claim claim_;
    Manifest committed_;
    std::vector<SideColumnRecord> side_columns_;
    std::vector<std::string> others_unfinished_;
    std::string scratch_root_;
};

}  // namespace windrow::index
