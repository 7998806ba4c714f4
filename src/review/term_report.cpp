#include "review/term_report.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "base/bytes.h"

namespace windrow::review {
namespace {

/// The hits of every term in a byte or two each, as a long list's must all be kept until the last has run.
class PackedHits {
  public:
    explicit PackedHits(const index::Index& index) {
        for (uint32_t segment = 0; segment < index.segment_count(); ++segment)
            starts_.push_back(starts_.back() + index.rows_in(segment));
        words_.resize(starts_.back() / 64 + 1);
    }

    void add_term(const search::Hits& hits) {
        std::string& gaps = gaps_.emplace_back();
        uint64_t last = 0;
        for (const search::Hit& hit : hits) {
            const uint64_t number = starts_[hit.item.segment] + hit.item.row;
            words_.at(number / 64).bits |= uint64_t{1} << number % 64;
            append_varint(gaps, number - std::exchange(last, number));
        }
    }

    /// The hits of any term. Call it after the last is added.
    search::Hits unite_all() {
        search::Hits all;
        uint32_t segment = 0;
        for (size_t at = 0; at < words_.size(); ++at) {
            words_[at].earlier = all.size();
            for (uint64_t bits = words_[at].bits; bits != 0; bits &= bits - 1) {
                const uint64_t number = 64 * at + std::countr_zero(bits);
                while (starts_.at(segment + 1) <= number) ++segment;
                all.push_back({{segment, static_cast<uint32_t>(number - starts_[segment])}});
            }
        }
        return all;
    }

    /// Where a term's hits lie among those.
    void find_places(size_t term, std::vector<size_t>& places) const {
        places.clear();
        const std::string& gaps = gaps_[term];
        uint64_t number = 0;
        for (const char* in = gaps.data(); in != gaps.data() + gaps.size();) {
            number += read_varint(in);
            const Bits& word = words_[number / 64];
            places.push_back(word.earlier + std::popcount(word.bits & ~(~uint64_t{0} << number % 64)));
        }
    }

  private:
    struct Bits {
        uint64_t bits = 0;
        size_t earlier = 0;
    };

    std::vector<uint64_t> starts_ = {0};
    std::vector<Bits> words_;
    std::vector<std::string> gaps_;
};

class Tally {
  public:
    Tally(const index::Index& index, const search::Hits& all, const Selection& selection)
        : index_(index),
          all_(all),
          selection_(selection),
          families_(selection.families()),
          entries_(all.size()),
          groups_(families_.size()),
          hitters_(families_.member_count(), nobody) {
        for (size_t place = 0; place < all.size(); ++place) {
            const size_t family = families_.of_item(place);
            const size_t kept = selection.kept(family);
            if (selection.fate(kept) == Fate::delivered) entries_[place] = {kept, selection.place(family)};
            groups_[kept].documents = families_.members(kept).size();
        }
    }

    /// Where a term hits several copies of a family, the first of those stands for them all.
    TermCounts count(size_t term, const std::vector<size_t>& places) {
        TermCounts counts;
        for (const size_t place : places) {
            const Entry& entry = entries_[place];
            if (entry.kept == nobody) continue;
            Group& group = groups_[entry.kept];
            const bool is_new = std::exchange(group.last_term, term) != term;
            if (is_new) counts.with_families += group.documents;
            if (is_new || entry.copy < group.first_copy) group.first_copy = entry.copy;
        }
        for (const size_t place : places) {
            Entry& entry = entries_[place];
            if (entry.kept == nobody || groups_[entry.kept].first_copy != entry.copy) continue;
            if (entry.document == nobody)
                entry.document = document_for(families_.of_item(place), all_[place].item);
            size_t& hitter = hitters_[entry.document];
            hitter = hitter == nobody || hitter == term ? term : several;
            ++counts.hits;
        }
        return counts;
    }

    void finish(TermReport& report) const {
        for (const size_t hitter : hitters_) {
            if (hitter != nobody) ++report.total.hits;
            if (hitter >= several) continue;
            ++report.rows[hitter].counts.unique;
            ++report.total.unique;
        }
    }

  private:
    static constexpr size_t nobody = SIZE_MAX;
    static constexpr size_t several = SIZE_MAX - 1;

    /// For a hit.
    struct Entry {
        /// The family that is delivered for its own, if any.
        size_t kept = nobody;
        size_t copy = 0;
        size_t document = nobody;
    };

    /// For a kept family and its copies.
    struct Group {
        size_t documents = 0;
        size_t last_term = nobody;
        size_t first_copy = 0;
    };

    /// The number of the member that stands for this one in the kept copy.
    size_t document_for(size_t family, RowRef member) {
        const size_t kept = selection_.kept(family);
        if (member == families_.head(family)) return families_.first_member(kept);
        if (kept != family) {
            const size_t place = std::ranges::find(ordered(family), member) - ordered(family).begin();
            member = ordered(kept)[std::min(place, ordered(kept).size() - 1)];
        }
        const std::span<const RowRef> members = families_.members(kept);
        if (member == members[0]) return families_.first_member(kept);
        return families_.first_member(kept) +
               (std::lower_bound(members.begin() + 1, members.end(), member) - members.begin());
    }

    const std::vector<RowRef>& ordered(size_t family) {
        std::vector<RowRef>& rows = ordered_[family];
        if (rows.empty()) rows = in_tree_order(index_, families_.members(family));
        return rows;
    }

    const index::Index& index_;
    const search::Hits& all_;
    const Selection& selection_;
    const search::Families& families_;
    std::vector<Entry> entries_;
    std::vector<Group> groups_;
    /// For each member, the term that hits it.
    std::vector<size_t> hitters_;
    std::map<size_t, std::vector<RowRef>> ordered_;
};

}  // namespace

TermReport report_terms(Selector& selector, const Criteria& criteria, const History& history) {
    // First, so that a fault in `within` is not taken for one in every term.
    selector.scope();
    TermReport report;
    PackedHits packed(selector.index());
    for (const Criterion& term : selector.criteria()) {
        if (term.role != Criterion::Role::term) continue;
        TermReport::Row& row = report.rows.emplace_back(TermReport::Row{&term, {}});
        search::Hits hits;
        try {
            hits = selector.hits_of(term);
        } catch (const UsageError& error) {
            row.problem = error.what();
        }
        packed.add_term(hits);
    }

    const search::Hits all = packed.unite_all();
    const Selection selection(selector, all, criteria, history);
    Tally tally(selector.index(), all, selection);
    std::vector<size_t> places;
    for (size_t term = 0; term < report.rows.size(); ++term) {
        packed.find_places(term, places);
        report.rows[term].counts = tally.count(term, places);
    }
    tally.finish(report);
    report.total.with_families = selection.count(Fate::delivered).documents;
    for (const LeftOut& kind : left_out) report.left_out[kind.fate] = selection.count(kind.fate).documents;
    report.screen = ScreenSummary(selector.index(), criteria, selection.screening());
    return report;
}

}  // namespace windrow::review
