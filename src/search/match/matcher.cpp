#include "search/match/matcher.h"

#include <algorithm>
#include <optional>

#include "search/columns/column_plan.h"
#include "search/match/look_ups.h"
#include "search/match/path_filter.h"
#include "search/match/scope.h"
#include "search/match/senders.h"
#include "search/match/tasks.h"
#include "search/ranking/occurrences.h"
#include "search/relations/families.h"

namespace windrow::search {
namespace {

template <class... Plans>
std::vector<Plan> list_of(Plans... plans) {
    std::vector<Plan> list;
    (list.push_back(std::move(plans)), ...);
    return list;
}

/// The rows that one task searches.
struct Slice {
    uint32_t segment;
    DocRange rows;
};

/// A slice for each segment, or more where threads would otherwise be idle.
std::vector<Slice> cut_slices(const index::Index& index, size_t threads) {
    // Hits are seldom spread evenly, so each thread gets several slices.
    const uint64_t most_rows = threads == 1 ? UINT32_MAX : index.live_rows() / (4 * threads) + 1;
    std::vector<Slice> slices;
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        const uint64_t rows = index.rows_in(segment);
        for (uint64_t first = 0; first < rows; first += most_rows) {
            slices.push_back(
                {segment,
                 {static_cast<uint32_t>(first), static_cast<uint32_t>(std::min(first + most_rows, rows))}});
        }
    }
    return slices;
}

/// Calls `take` with each batch of a plan's matches in a scope. `take` may change what the batch asks for.
template <class Take>
void for_each_batch(const Scope& scope, const Plan& plan, Take take) {
    constexpr uint32_t docs_between_checks = 1 << 18;
    const std::unique_ptr<Cursor> cursor = scope.open(plan);
    if (cursor->doc() == end_of_list) return;
    Batch batch;
    // The first batches are small, so that the least score that counts is known early.
    for (batch.wanted = 64; cursor->doc() != end_of_list;
         batch.wanted = std::min(2 * batch.wanted, Batch::capacity)) {
        scope.check()();
        cursor->collect(cursor->doc() + std::min(scope.docs().end - cursor->doc(), docs_between_checks),
                        batch);
        take(batch);
    }
}

/// Takes the removed rows out of a batch, and those of split items.
void keep_whole_items(const index::Segment& segment, Batch& batch) {
    if (batch.size == 0) return;
    const std::vector<uint32_t>& part_rows = segment.part_rows().all;
    auto part = std::ranges::lower_bound(part_rows, batch.docs[0]);
    if (segment.record().removed_rows == 0 && (part == part_rows.end() || *part > batch.docs[batch.size - 1]))
        return;
    size_t kept = 0;
    for (size_t at = 0; at < batch.size; ++at) {
        const uint32_t row = batch.docs[at];
        while (part != part_rows.end() && *part < row) ++part;
        batch.docs[kept] = row;
        batch.scores[kept] = batch.scores[at];
        kept += segment.removed().contains(row) || (part != part_rows.end() && *part == row) ? 0 : 1;
    }
    batch.size = kept;
}

Matcher::Found search_slice(const Postings& postings, const Plan& plan, const Slice& slice, uint64_t limit,
                            const Check& check) {
    const index::Segment& segment = postings.index().segments()[slice.segment];
    BestHits best(segment, std::max<uint64_t>(limit, 1));
    uint64_t total = 0;
    for_each_batch(*scope_of_rows(postings, slice.segment, slice.rows, check), plan, [&](Batch& batch) {
        keep_whole_items(segment, batch);
        total += batch.size;
        for (size_t at = 0, size = limit == 0 ? 0 : batch.size; at < size; ++at) {
            if (batch.scores[at] >= best.least_score())
                best.add({{slice.segment, batch.docs[at]}, batch.scores[at]});
        }
        batch.least_score = limit == 0 ? INT64_MAX : best.least_score();
    });
    if (postings.index().has_many_runs()) segment.close_runs();
    return {total, best.take()};
}

}  // namespace

Matcher::Found Matcher::find(const Plan& plan, uint64_t limit) const {
    const MatchOptions& options = postings_.options();
    options.check();
    const size_t threads = options.threads_for(plan.work_to_share(index_.live_rows()));
    const std::vector<Slice> slices = cut_slices(index_, threads);
    std::vector<Found> of_slices(slices.size());
    run_tasks(slices.size(), threads, options.check, [&](size_t number, const Check& check) {
        of_slices[number] = search_slice(postings_, plan, slices[number], limit, check);
    });

    Found found;
    size_t kept = 0;
    for (const Found& of_slice : of_slices) kept += of_slice.best.size();
    for (Found& of_slice : of_slices) {
        found.total += of_slice.total;
        Hits hits = std::move(of_slice.best);
        if (hits.size() == kept && kept > 0) {
            found.best = std::move(hits);
        } else {
            found.best.reserve(kept);
            found.best.insert(found.best.end(), hits.begin(), hits.end());
        }
    }
    if (postings_.split_items().size() == 0) return found;
    const std::unique_ptr<Scope> split = scope_of_split_items(postings_);
    Hits of_split;
    for_each_batch(*split, plan, [&](const Batch& batch) {
        found.total += batch.size;
        for (size_t at = 0; at < batch.size && limit > 0; ++at)
            of_split.push_back({split->item(batch.docs[at]), batch.scores[at]});
    });
    // With no limit, this keeps all hits in row order.
    of_split = gather(std::move(of_split));
    if (!of_split.empty()) found.best = unite(found.best, of_split);
    return found;
}

Hits Matcher::match(const Plan& plan) const {
    return find(plan, UINT64_MAX).best;
}

Hits Matcher::match_within(const Query& query, const Hits& items) {
    return match(Plan::all_of(list_of(plan(query), Plan::within(items))));
}

Plan Matcher::plan(const Query& query) {
    std::optional<Query> in_header_field = in_headers(query);
    if (!in_header_field) return plan_in_fields(query);
    // The test keeps the moved query alive for the plan that points into it.
    const auto moved = std::make_shared<const Query>(std::move(*in_header_field));
    Plan is_in_sender{.kind = Plan::Kind::test, .test = [this, moved](RowRef item) {
                          return matches_in_sender(postings_, *moved, item);
                      }};
    Plan by_sender_alone = Plan::all_of(
        list_of(plan_in_fields(*moved), Plan::negation_of(plan_in_fields(query)), std::move(is_in_sender)));
    return Plan::any_of(list_of(plan_in_fields(query), std::move(by_sender_alone)));
}

Plan Matcher::plan_in_fields(const Query& query) {
    const Check& check = postings_.options().check;
    check();
    const auto plan_operands = [&] {
        std::vector<Plan> plans;
        for (const Query& operand : operands_of(query)) plans.push_back(plan(operand));
        return plans;
    };
    return std::visit(
        Overloaded{
            [&](const Everything&) { return Plan(); },
            [&](const Phrase& phrase) { return plan_phrase(query, phrase); },
            [&](const Near&) { return plan_places(postings_, query); },
            [&](const Range&) { return Plan{.kind = Plan::Kind::range, .query = &query}; },
            [&](const Addresses& wanted) { return Plan::of(find_addresses(index_, wanted, check)); },
            [&](const Lookup& lookup) {
                return Plan::of(lookup.rank ? lookup.rank(index_) : look_up(index_, lookup, check));
            },
            [&](const ColumnTest& test) { return plan_column_test(index_, test, check); },
            [&](const PathFilter& filter) { return plan_path_filter(index_, filter); },
            [&](const Family& family) { return Plan::of(families(family)); },
            [&](const AllOf&) { return Plan::all_of(plan_operands()); },
            [&](const AnyOf&) { return Plan::any_of(plan_operands()); },
            [&](const Not& negation) { return Plan::negation_of(plan(negation.operands[0])); },
        },
        query.node);
}

Plan Matcher::plan_phrase(const Query& query, const Phrase& phrase) {
    if (phrase.words.size() > 1 || !phrase.spans.empty()) return plan_places(postings_, query);
    if (phrase.words.front().match == Word::Match::stem && postings_.options().scores)
        return with_weight(Plan::of(score_as_one_term(postings_, phrase)), query);
    if (!is_digest_look_up(index_, phrase))
        return with_weight(plan_word(postings_, phrase.words.front(), phrase.fields), query);
    Hits hits;
    for (const auto& [item, hex] : find_digests(index_, phrase, postings_.options().check))
        hits.push_back({item});
    return Plan::of(gather(std::move(hits)));
}

Hits Matcher::families(const Family& family) {
    Hits hits = match(family.operands[0]);
    if (family.by_head) {
        std::erase_if(hits, [&](const Hit& hit) { return index_.family(hit.item) != index_.id(hit.item); });
    }
    const Families families(index_, hits, postings_.options().check);
    for (size_t number = 0; number < families.size(); ++number) {
        for (const RowRef member : families.members(number)) hits.push_back({member});
    }
    return gather(std::move(hits));
}

}  // namespace windrow::search
