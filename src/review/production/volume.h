#pragma once

#include <optional>
#include <string>

#include "index/format/claim.h"
#include "review/production/rank_context.h"
#include "review/production/summary.h"

namespace windrow::review {

/// Rank 0's part of an export: it chooses and numbers the documents, and puts the finished volume in place.
class Volume {
  public:
    /// Checks the request, plans the volume and claims its work folder. Work that an earlier attempt did for
    /// the same plan is kept.
    explicit Volume(const ExportRequest& request);

    VolumeOrder order() const { return {manifest_, style_, produced_.series, produced_.first}; }
    Plan& plan() { return plan_; }
    /// Call it once the pages are counted. Throws UsageError if the numbers are too long or not free.
    void assign_numbers();
    /// Joins the results of the write pass, records the volume, moves it to its place and prints the summary.
    void publish(size_t batches);
    /// After a failure or a stop: removes the work folder, unless it holds work that can be used again.
    void give_up();

  private:
    bool has_screen() const { return !criteria_.screen.empty() || !history_.screen().withheld.empty(); }
    void choose_first_number();
    void claim_work_folder();
    /// Returns what was delivered.
    std::vector<BatesRange> join_batches(size_t batches);
    void write_records(std::vector<BatesRange> delivered);
    void remember() const;
    void warn_of_repeats() const;

    const ExportRequest& request_;
    index::Folder folder_;
    index::Manifest manifest_;
    index::Index index_;
    History history_;
    /// The request's, with what they inherit.
    Criteria criteria_;
    VolumeStyle style_;
    Form form_;
    std::vector<LoadField> fields_;
    Selector selector_;
    Lineages lineages_;
    std::optional<Selection> selection_;
    Plan plan_;
    index::ProducedVolume produced_;
    /// What the index remembers of this prefix.
    std::vector<index::ProducedVolume> earlier_;
    WorkFolder work_;
    std::optional<index::Claim> claim_;
    ExportSummary summary_;
};

}  // namespace windrow::review
