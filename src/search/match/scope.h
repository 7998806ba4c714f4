#pragma once

#include <memory>
#include <vector>

#include "search/match/cursor.h"
#include "search/match/plan.h"

namespace windrow::search {

class Scope;

/// The candidates of a phrase or proximity in which it does match.
class PlacedCursor final : public Cursor {
  public:
    PlacedCursor(const Scope& scope, std::unique_ptr<Cursor> candidates, const Query& query);

    int64_t score() override { return candidates_->score(); }

    /// At least the matches that start in the first part of the text that has any. Requires a match.
    const Extents& first_matches() const { return found_; }
    /// The matches that start or end in one row of the candidate, and maybe some in its neighbours.
    const Extents& matches_around(RowRef row);

  private:
    uint32_t advance(uint32_t target) override { return candidates_->seek(target); }
    bool test() override;
    void find_in_part(const std::vector<index::TextPart>& parts, size_t part, uint64_t lead);

    const Scope& scope_;
    std::unique_ptr<Cursor> candidates_;
    uint64_t reach_;
    Extents found_;
    uint8_t tests_ = 0;
};

/// Some documents to search. It must outlive the cursors that it opens, as must their plans.
class Scope {
  public:
    Scope(DocRange docs, const Check& check) : docs_(docs), check_(check) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    virtual ~Scope() = default;

    std::unique_ptr<Cursor> open(const Plan& plan) const;
    /// Requires a plan of the kind `placed`.
    std::unique_ptr<PlacedCursor> open_placed(const Plan& plan) const;

    DocRange docs() const { return docs_; }
    const Check& check() const { return check_; }
    virtual RowRef item(uint32_t doc) const = 0;
    /// The parts of a document's text, in order. None if it is whole in one row.
    virtual std::vector<index::TextPart> parts(uint32_t doc) const = 0;

  protected:
    virtual std::unique_ptr<Cursor> open_term(const Postings::Term& term, bool is_scored) const = 0;
    virtual std::unique_ptr<Cursor> open_range(const Range& range) const = 0;
    virtual std::unique_ptr<Cursor> open_list(const Hits& hits, bool is_scored) const = 0;
    /// Whether about so many of the whole index's items are a large share of them.
    virtual bool is_dense(uint64_t estimate) const = 0;

  private:
    DocRange docs_;
    const Check& check_;
};

/// A range of a segment's rows. Its cursors also give removed rows and those of split items. Each of several
/// threads can have one.
std::unique_ptr<Scope> scope_of_rows(const Postings& postings, uint32_t segment, DocRange rows,
                                     const Check& check);
/// All split items, for the calling thread.
std::unique_ptr<Scope> scope_of_split_items(const Postings& postings);

/// Steps through hits whose rows are the documents.
std::unique_ptr<Cursor> make_list_cursor(std::span<const Hit> hits, bool is_scored, Hits owned = {});

}  // namespace windrow::search
