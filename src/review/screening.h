#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "review/history.h"
#include "review/selector.h"
#include "search/relations/families.h"

namespace windrow::review {

/// Decides which families of the whole index an export must keep back, and why.
class Screening {
  public:
    /// `criteria` are the selector's, and have inherited from `history`. `chosen` are the families with hits.
    Screening(Selector& selector, const Criteria& criteria, const History& history,
              const search::Families& chosen, const search::Copies& copies);

    /// What no release has overridden. 0 if the family may go out.
    Reasons reasons(std::span<const RowRef> members) const;
    const std::vector<ScreenLine>& lines() const { return criteria_.screen; }
    /// For each line of the screen, the items that it matches.
    const std::vector<search::Hits>& matches() const { return matches_; }
    /// The lines of the screen that keep a family back, by their places.
    std::vector<size_t> lines_holding(RowRef head) const;
    /// The lines that keep an attachment back while its family may go out.
    std::vector<size_t> lines_withholding(RowRef attachment) const;
    /// The grounds that these lines give, each once.
    std::string basis_of(const std::vector<size_t>& lines) const;
    /// As describe_family, but withheld attachments count as without natives. So a family goes out again when
    /// one of them is cleared.
    FamilyRecord describe(std::span<const RowRef> members) const;
    /// The document in a withheld family of which this item is a copy, or none.
    ItemId original_of(RowRef item) const;

    /// A family that is withheld now, though it or a copy has gone out.
    struct Clawback {
        RowRef head;
        const BatesRange* numbers;
    };
    /// In the order of their numbers.
    const std::vector<Clawback>& clawbacks() const { return clawbacks_; }

    /// What later exports must know, if this one withholds these of the chosen families.
    ScreenRecord record(const std::vector<size_t>& withheld) const;

  private:
    std::set<RowRef> find_heads(const search::Hits& items) const;
    search::Families families_held_for(Reasons wanted) const;
    Reasons standing(RowRef head) const;
    void apply_line(size_t line);
    void hold_earlier();
    void renew_releases();
    void hold_copies();
    void find_clawbacks();

    const index::Index& index_;
    const Criteria& criteria_;
    const History& history_;
    const search::Families& chosen_;
    const search::Copies& copies_;
    std::vector<search::Hits> matches_;
    /// By the heads of families: the reasons to keep them back, and those that releases override.
    std::map<RowRef, Reasons> held_;
    std::map<RowRef, Reasons> released_;
    std::map<RowRef, ItemId> originals_;
    /// The lines that withhold each family, by its head, and each attachment that is withheld alone.
    std::map<RowRef, std::vector<size_t>> family_lines_;
    std::map<RowRef, std::vector<size_t>> attachment_lines_;
    std::vector<Clawback> clawbacks_;
};

}  // namespace windrow::review
