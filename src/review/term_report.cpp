#include "review/term_report.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "base/bytes.h"
#include "review/undated.h"
#include "search/custodians.h"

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

/// Counts the hits in each of some shares of the families, such as the custodians'. Within a share, the first
/// copy of a family stands for the others.
class Tally {
  public:
    /// `shares` has each family's share, as a number below `share_count`.
    Tally(const index::Index& index, const search::Hits& all, const Selection& selection,
          std::vector<size_t> shares, size_t share_count, size_t terms)
        : index_(index),
          all_(all),
          selection_(selection),
          families_(selection.families()),
          shares_(std::move(shares)),
          counts_(share_count, {std::vector<TermCounts>(terms)}),
          kept_(families_.size(), nobody),
          document_of_(all.size(), nobody),
          groups_(families_.size()),
          documents_(families_.member_count()) {
        std::vector<size_t> order;
        for (size_t family = 0; family < families_.size(); ++family) {
            if (selection.fate(selection.kept(family)) == Fate::delivered) order.push_back(family);
        }
        const auto group_of = [&](size_t family) {
            return std::pair(selection.kept(family), shares_[family]);
        };
        std::ranges::sort(
            order, {}, [&](size_t family) { return std::pair(group_of(family), selection.place(family)); });
        size_t first = nobody;
        for (const size_t family : order) {
            if (first == nobody || group_of(first) != group_of(family)) {
                first = family;
                groups_[first].documents = selection.documents(first).size();
                counts_[shares_[first]].total.with_families += groups_[first].documents;
            }
            kept_[family] = first;
        }
    }

    /// Where a term hits several copies of a family, the first of those stands for them all.
    void add_term(size_t term, const std::vector<size_t>& places) {
        for (const size_t place : places) {
            const size_t family = families_.of_item(place);
            if (kept_[family] == nobody) continue;
            Group& group = groups_[kept_[family]];
            const bool is_new = std::exchange(group.last_term, term) != term;
            if (is_new) counts_[shares_[family]].terms[term].with_families += group.documents;
            if (is_new || selection_.place(family) < group.first_copy)
                group.first_copy = selection_.place(family);
        }
        for (const size_t place : places) {
            const size_t family = families_.of_item(place);
            if (kept_[family] == nobody || groups_[kept_[family]].first_copy != selection_.place(family))
                continue;
            if (document_of_[place] == nobody) document_of_[place] = document_for(family, all_[place].item);
            Document& document = documents_[document_of_[place]];
            if (document.last_term == term) continue;
            document = {term, document.last_term == nobody};
            ++counts_[shares_[family]].terms[term].hits;
        }
    }

    /// For each share.
    std::vector<ListCounts> finish() && {
        for (size_t family = 0; family < families_.size(); ++family) {
            ListCounts& counts = counts_[shares_[family]];
            for (const Document& document :
                 std::span(documents_)
                     .subspan(families_.first_member(family), families_.members(family).size())) {
                if (document.last_term != nobody) ++counts.total.hits;
                if (!document.has_one_term) continue;
                ++counts.terms[document.last_term].unique;
                ++counts.total.unique;
            }
        }
        return std::move(counts_);
    }

  private:
    static constexpr size_t nobody = SIZE_MAX;

    /// For a family that stands for its copies.
    struct Group {
        size_t documents = 0;
        size_t last_term = nobody;
        size_t first_copy = 0;
    };

    struct Document {
        size_t last_term = nobody;
        bool has_one_term = false;
    };

    /// The number of the member that stands for this one in the kept copy. For an inline picture that is left
    /// out, that is its parent.
    size_t document_for(size_t family, RowRef member) {
        const size_t kept = kept_[family];
        if (member == families_.head(family)) return families_.first_member(kept);
        if (kept != family) {
            const size_t place = std::ranges::find(ordered(family), member) - ordered(family).begin();
            member = ordered(kept)[std::min(place, ordered(kept).size() - 1)];
        }
        if (selection_.is_inside_parent(member)) member = index_.require(index_.item(member).parent);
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
    std::vector<size_t> shares_;
    std::vector<ListCounts> counts_;
    /// For each family, the copy that stands for it, or nobody if none is delivered.
    std::vector<size_t> kept_;
    /// For each hit, once it is known.
    std::vector<size_t> document_of_;
    std::vector<Group> groups_;
    /// For each member.
    std::vector<Document> documents_;
    std::map<size_t, std::vector<RowRef>> ordered_;
};

/// The number of each family's custodian among `names`, to which it adds those that are missing.
std::vector<size_t> number_custodians(const index::Index& index, const search::Families& families,
                                      std::vector<std::string>& names) {
    std::map<std::string, size_t> numbers;
    std::vector<size_t> of_families(families.size());
    for (const auto& [head, family] : search::list_heads(families)) {
        const auto [entry, is_new] = numbers.try_emplace(index.item(head).custodian);
        if (is_new) entry->second = search::find_custodian(names, entry->first) - names.begin();
        if (entry->second == names.size()) names.push_back(entry->first);
        of_families[family] = entry->second;
    }
    return of_families;
}

}  // namespace

TermReport report_terms(Selector& selector, const Criteria& criteria, const History& history,
                        bool by_custodian) {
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
    const auto count = [&](std::vector<size_t> shares, size_t share_count) {
        Tally tally(selector.index(), all, selection, std::move(shares), share_count, report.rows.size());
        std::vector<size_t> places;
        for (size_t term = 0; term < report.rows.size(); ++term) {
            packed.find_places(term, places);
            tally.add_term(term, places);
        }
        return std::move(tally).finish();
    };
    report.counts = count(std::vector<size_t>(selection.families().size()), 1).front();
    if (by_custodian) {
        std::vector<std::string> names = search::list_custodians(selector.index());
        std::vector<size_t> shares = number_custodians(selector.index(), selection.families(), names);
        std::vector<ListCounts> counts = count(std::move(shares), names.size());
        for (size_t at = 0; at < names.size(); ++at) report.by_custodian[names[at]] = std::move(counts[at]);
    }
    report.undated_families = count_undated_families(selector, criteria, all);
    for (const LeftOut& kind : left_out) report.left_out[kind.fate] = selection.count(kind.fate).documents;
    report.screen = ScreenSummary(selector.index(), criteria, selection.screening());
    return report;
}

}  // namespace windrow::review
