#include "review/tags/estimate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/quantity.h"
#include "base/serial.h"
#include "index/tags/tagging.h"

namespace windrow::review {
namespace {

constexpr long double tail = 0.025L;

long double log_choose(uint64_t all, uint64_t chosen) {
    int sign = 0;
    const auto log_factorial = [&](uint64_t number) {
        return ::lgammal_r(static_cast<long double>(number) + 1, &sign);
    };
    return log_factorial(all) - log_factorial(chosen) - log_factorial(all - chosen);
}

/// The chance that a sample holds at most `seen` of a population's `marked` items.
long double chance_of_at_most(uint64_t seen, uint64_t marked, uint64_t population, uint64_t sample) {
    const uint64_t others = population - marked;
    const long double all_samples = log_choose(population, sample);
    long double chance = 0;
    for (uint64_t count = sample - std::min(sample, others); count <= std::min(seen, marked); ++count)
        chance += std::exp(log_choose(marked, count) + log_choose(others, sample - count) - all_samples);
    return chance;
}

/// The most marked items that a population can plausibly have, if its sample held `seen`.
uint64_t highest_plausible(uint64_t seen, uint64_t population, uint64_t sample) {
    uint64_t low = seen;
    for (uint64_t high = population - (sample - seen); low < high;) {
        const uint64_t middle = high - (high - low) / 2;
        if (chance_of_at_most(seen, middle, population, sample) > tail) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

struct Draw {
    const index::SampleRecord& record;
    const index::TagEdit& edit;
};

std::optional<Draw> find_latest_draw(const index::Tags& tags, const std::string& question) {
    for (auto change = tags.log().changes().rbegin(); change != tags.log().changes().rend(); ++change) {
        const std::optional<index::SampleRecord>& sample = (*change)->sample;
        if (sample && sample->question == question) return Draw{*sample, (*change)->edits.at(0)};
    }
    return std::nullopt;
}

/// In row order. Nothing if they are no longer just the items that were drawn.
std::optional<std::vector<RowRef>> find_drawn_items(const index::Tags& tags, const Draw& draw) {
    std::vector<RowRef> items;
    bool is_intact = true;
    tags.for_each_in_force(std::array{tags.find(draw.edit.text)}, [&](const index::TagEvent& event) {
        is_intact = is_intact && &event.edit == &draw.edit && event.spots.size() == 1;
        if (is_intact) items.push_back(event.spots.front().item);
    });
    std::ranges::sort(items);
    return is_intact && items.size() == index::count_marks(draw.edit.marks) ? std::optional(items)
                                                                            : std::nullopt;
}

uint64_t count_among(const std::vector<RowRef>& items, const std::vector<RowRef>& sorted) {
    return std::ranges::count_if(items,
                                 [&](RowRef item) { return std::ranges::binary_search(sorted, item); });
}

}  // namespace

Interval estimate_relevant(uint64_t population, uint64_t sample, uint64_t relevant) {
    return {population - highest_plausible(sample - relevant, population, sample),
            highest_plausible(relevant, population, sample)};
}

Sample draw_sample(const index::Index& index, const Coding& coding, const std::string& question,
                   uint64_t size, uint64_t seed) {
    if (coding.unreviewed.empty()) throw Error("every item has been reviewed, so there is nothing to sample");
    Sample sample{.items = draw_items(index, coding.unreviewed, size, seed)};
    std::vector<RowRef> sorted = sample.items;
    std::ranges::sort(sorted);
    const index::SampleRecord record{question, seed, coding.unreviewed.size(), coding.found};
    {
        const std::shared_ptr<const index::Tags> tags = index.tags();
        if (const std::optional<Draw> latest = find_latest_draw(*tags, question);
            latest && pack(latest->record) == pack(record) && find_drawn_items(*tags, *latest) == sorted) {
            sample.tag = latest->edit.text;
            return sample;
        }
        for (uint64_t number = 1; sample.tag.empty() || tags->find(sample.tag) != nullptr; ++number)
            sample.tag = fmt::format("sample-{}", number);
    }
    index::change_tags(
        index, {.orders = {{index::TagOrder::Action::add, sample.tag, std::move(sorted)}}, .sample = record});
    return sample;
}

Estimate estimate_left(const index::Index& index, const Coding& coding, const std::string& question) {
    const std::shared_ptr<const index::Tags> tags = index.tags();
    const std::optional<Draw> draw = find_latest_draw(*tags, question);
    if (!draw) throw Error("no sample was drawn with this --yes, --no and --within; draw one with --sample");
    const std::string& tag = draw->edit.text;
    const std::optional<std::vector<RowRef>> items = find_drawn_items(*tags, *draw);
    if (!items)
        throw Error(
            fmt::format("the items tagged {} are no longer those that were drawn; draw a new sample", tag));
    const uint64_t relevant = count_among(*items, coding.yes);
    if (const uint64_t open = items->size() - relevant - count_among(*items, coding.no); open > 0) {
        throw Error(
            fmt::format("review the whole sample first: {} of the {} with tag:{} have neither tag, or both",
                        format_count(open), format_count(items->size(), "item"), tag));
    }
    // The sample speaks only for the items that it was drawn from.
    const uint64_t population = draw->record.population;
    if (coding.unreviewed.size() + items->size() > population)
        throw Error(fmt::format("more items are unreviewed than when {} was drawn; draw a new sample", tag));

    const uint64_t found_since =
        std::max(coding.found - std::min(coding.found, draw->record.found), relevant);
    const auto still_left = [&](uint64_t then) {
        return std::min<uint64_t>(then - std::min(then, found_since), coding.unreviewed.size());
    };
    const Interval then = estimate_relevant(population, items->size(), relevant);
    return {.tag = tag,
            .seed = draw->record.seed,
            .population = population,
            .sample = items->size(),
            .relevant_in_sample = relevant,
            .found = coding.found,
            .left = still_left((population * relevant + items->size() / 2) / items->size()),
            .left_interval = {still_left(then.low), still_left(then.high)}};
}

}  // namespace windrow::review
