#pragma once

#include <memory>

#include "search/match/cursor.h"

namespace windrow::search {

/// The documents that all operands have. Its score is the sum of theirs.
class Conjunction : public Cursor {
  public:
    /// The rarest first.
    explicit Conjunction(Cursors operands);

    int64_t score() override;

  protected:
    uint32_t advance(uint32_t target) final;
    bool test() override;

    Cursors operands_;
};

/// The documents that any operand has. Its score is the sum over those that match.
class Disjunction final : public Cursor {
  public:
    /// If it `is_dense`, so many documents match that it pays to add up whole windows of them.
    Disjunction(Cursors operands, bool is_dense);
    ~Disjunction() override;

    int64_t score() override;
    int64_t highest_score() const override { return highest_score_; }
    void collect(uint32_t end, Batch& batch) override;
    void find_extents(const TextWindow& window, bool any_will_do, Extents& found) override;

  private:
    struct Window;

    uint32_t advance(uint32_t target) override;
    bool test() override;
    void sift_first_down();
    /// Calls `take` for each operand that is at a document below `end`, from a place in the heap down.
    template <class Take>
    void for_each_below(uint32_t end, Take& take, size_t place = 0);

    /// A heap, with the lowest document first.
    Cursors operands_;
    bool is_dense_;
    int64_t highest_score_ = 0;
    std::unique_ptr<Window> window_;
    Extents of_operand_;
};

std::unique_ptr<Cursor> make_negation(DocRange docs, std::unique_ptr<Cursor> operand);

}  // namespace windrow::search
