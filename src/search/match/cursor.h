#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "index/postings/posting_list.h"
#include "index/read/index.h"

namespace windrow::search {

using index::end_of_list;

/// Some matches of a cursor, in order.
struct Batch {
    static constexpr size_t capacity = 2048;

    /// What the caller wants: about so many matches, and the scores of those that reach this one. A lower
    /// score may be given as 0.
    size_t wanted = capacity;
    int64_t least_score = 0;

    size_t size = 0;
    std::array<uint32_t, capacity> docs;
    std::array<int64_t, capacity> scores;
    /// For the cursor's own use.
    std::array<uint32_t, capacity> counts;
};

/// Where a match lies in an item's text, by the positions of its first and last word.
struct Extent {
    uint64_t first = 0;
    uint64_t last = 0;

    auto operator<=>(const Extent&) const = default;
};

/// Sorted, with none twice.
using Extents = std::vector<Extent>;

/// The stretch of a split item's text in which to look. An item that is whole in one row ignores it.
struct TextWindow {
    std::span<const index::TextPart> parts;
    uint64_t first_position = 0;
    uint64_t last_position = UINT64_MAX;
};

/// Steps forward through the documents that may match a plan: the rows of a segment, or split items by their
/// numbers. A new cursor is at its first. As in Lucene, finding a candidate is cheap, and the dearer test of
/// whether it matches waits until all other operands have agreed on it.
class Cursor {
  public:
    virtual ~Cursor() = default;

    uint32_t doc() const { return doc_; }
    /// Moves on to the first candidate from `target` on, and returns it.
    uint32_t seek(uint32_t target) { return target <= doc_ ? doc_ : doc_ = advance(target); }

    bool is_exact() const { return is_exact_; }

    bool matches() {
        if (is_exact_) return true;
        if (tested_ != doc_) {
            passes_ = test();
            tested_ = doc_;
        }
        return passes_;
    }

    /// Requires a match.
    virtual int64_t score() { return 0; }
    /// No score is above this. The default is more than any, and yet many of it can be added.
    virtual int64_t highest_score() const { return int64_t{1} << 42; }

    /// Fills the batch with some of the next matches below `end`, maybe none, and moves past them. Requires
    /// a candidate below `end`.
    virtual void collect(uint32_t end, Batch& batch);

    /// For words, phrases and proximity: replaces `found` with where they match in the candidate. With
    /// `any_will_do`, only one match need be given of those that start at a word.
    virtual void find_extents(const TextWindow& window, bool any_will_do, Extents& found);

  protected:
    /// Requires that `target` is past the current candidate.
    virtual uint32_t advance(uint32_t target) = 0;
    virtual bool test() { return true; }

    uint32_t doc_ = end_of_list;
    /// Whether every candidate matches.
    bool is_exact_ = true;

  private:
    uint32_t tested_ = end_of_list;
    bool passes_ = false;
};

using Cursors = std::vector<std::unique_ptr<Cursor>>;

/// The documents from `first` up to but not including `end`.
struct DocRange {
    uint32_t first;
    uint32_t end;
};

/// Every document of a range. Those that derive from it test each one.
class AllDocs : public Cursor {
  public:
    explicit AllDocs(DocRange docs, bool is_exact = true) : end_(docs.end) {
        doc_ = AllDocs::advance(docs.first);
        is_exact_ = is_exact;
    }

  protected:
    uint32_t advance(uint32_t target) override { return target < end_ ? target : end_of_list; }

  private:
    uint32_t end_;
};

/// The documents of a range for which `passes` is true.
template <class Test>
class Filter final : public AllDocs {
  public:
    Filter(DocRange docs, Test passes) : AllDocs(docs, false), passes_(std::move(passes)) {}

    void collect(uint32_t end, Batch& batch) override {
        size_t size = 0;
        uint32_t doc = doc_;
        for (; doc < end && size < Batch::capacity; ++doc) {
            batch.docs[size] = doc;
            batch.scores[size] = 0;
            size += passes_(doc) ? 1 : 0;
        }
        batch.size = size;
        doc_ = advance(doc);
    }

  private:
    bool test() override { return passes_(doc_); }

    Test passes_;
};

template <class Test>
std::unique_ptr<Cursor> make_filter(DocRange docs, Test passes) {
    return std::make_unique<Filter<Test>>(docs, std::move(passes));
}

}  // namespace windrow::search
