#include "search/match/plan.h"

#include <algorithm>

#include "search/columns/columns.h"

namespace windrow::search {
namespace {

using Kind = Plan::Kind;

uint64_t least_estimate(std::span<const Plan> plans) {
    return std::ranges::min_element(plans, {}, &Plan::estimate)->estimate;
}

Plan around(Kind kind, uint64_t estimate, Plan operand) {
    Plan plan{kind, estimate};
    plan.operands.push_back(std::move(operand));
    return plan;
}

Plan plan_words(Postings& postings, const Query& query, const Phrase& phrase) {
    if (phrase.words.empty()) return Plan::of(items_with_values(postings.index(), phrase.spans));
    std::vector<Plan> operands;
    for (const Word& word : phrase.words) {
        if (word.match != Word::Match::any) operands.push_back(plan_word(postings, word, phrase.fields));
    }
    if (phrase.words.size() == 1) return std::move(operands.front());
    const uint64_t estimate = least_estimate(operands);
    return {Kind::phrase, estimate, std::move(operands), nullptr, &query};
}

Plan plan_candidates(Postings& postings, const Query& query) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) {
        Plan words = plan_words(postings, query, *phrase);
        if (phrase->spans.empty()) return with_weight(std::move(words), query);
        const uint64_t estimate = words.estimate;
        Plan in_spans = around(Kind::in_spans, estimate, std::move(words));
        in_spans.query = &query;
        in_spans.index = &postings.index();
        return with_weight(std::move(in_spans), query);
    }
    std::vector<Plan> operands;
    for (const Query& operand : operands_of(query)) operands.push_back(plan_candidates(postings, operand));
    const auto* near = std::get_if<Near>(&query.node);
    if (near == nullptr) return Plan::any_of(std::move(operands));
    const uint64_t estimate = least_estimate(std::span(operands).first(near->negated ? 1 : 2));
    return {Kind::near, estimate, std::move(operands), nullptr, &query};
}

bool has_test(const Plan& plan) {
    return plan.test || plan.kind == Kind::in_spans || std::ranges::any_of(plan.operands, has_test);
}

/// If it is asked about no more than `rows`.
uint64_t work_of(const Plan& plan, uint64_t rows) {
    // A skip or a look at positions costs as much as reading several postings in a row.
    constexpr uint64_t work_of_skip = 8;
    rows = std::min(rows, plan.estimate);
    uint64_t work = plan.operands.empty() ? rows : 0;
    for (const Plan& operand : plan.operands) work += work_of(operand, rows);
    if (plan.kind == Kind::any_of || plan.kind == Kind::negation) return work;
    return work + work_of_skip * rows * plan.operands.size();
}

}  // namespace

Plan Plan::of(Hits hits) {
    const uint64_t estimate = hits.size();
    return {.kind = Kind::list, .estimate = estimate, .list = std::make_shared<const Hits>(std::move(hits))};
}

Plan Plan::within(const Hits& hits) {
    return {.kind = Kind::list,
            .estimate = hits.size(),
            .list = std::shared_ptr<const Hits>(std::shared_ptr<void>(), &hits),
            .is_scored = false};
}

Plan Plan::all_of(std::vector<Plan> operands) {
    if (operands.size() <= 1) return operands.empty() ? Plan() : std::move(operands.front());
    std::ranges::stable_sort(operands, {}, &Plan::estimate);
    const uint64_t estimate = operands.front().estimate;
    return {Kind::all_of, estimate, std::move(operands)};
}

Plan Plan::any_of(std::vector<Plan> operands) {
    if (operands.size() == 1) return std::move(operands.front());
    Plan any{Kind::any_of, 0};
    for (Plan& operand : operands) {
        any.estimate += std::min(operand.estimate, UINT64_MAX - any.estimate);
        if (operand.kind == Kind::any_of) {
            std::ranges::move(operand.operands, std::back_inserter(any.operands));
        } else {
            any.operands.push_back(std::move(operand));
        }
    }
    return any;
}

Plan Plan::negation_of(Plan operand) {
    operand.drop_scores();
    return around(Kind::negation, UINT64_MAX, std::move(operand));
}

void Plan::drop_scores() {
    is_scored = false;
    for (Plan& operand : operands) operand.drop_scores();
}

uint64_t Plan::work_to_share(uint64_t rows) const {
    return has_test(*this) ? 0 : work_of(*this, rows);
}

Plan plan_word(Postings& postings, const Word& word, const std::vector<Field>& fields) {
    std::vector<Plan> terms;
    for (const Postings::Term& term : postings.terms(word, fields))
        terms.push_back({.kind = Kind::term, .estimate = term.frequency, .term = &term});
    return Plan::any_of(std::move(terms));
}

Plan with_weight(Plan plan, const Query& query) {
    if (std::get<Phrase>(query.node).weight == 1) return plan;
    const uint64_t estimate = plan.estimate;
    Plan weighted = around(Kind::weighted, estimate, std::move(plan));
    weighted.query = &query;
    return weighted;
}

Plan plan_places(Postings& postings, const Query& query) {
    Plan candidates = plan_candidates(postings, query);
    const uint64_t estimate = candidates.estimate;
    Plan placed = around(Kind::placed, estimate, std::move(candidates));
    placed.query = &query;
    return placed;
}

}  // namespace windrow::search
