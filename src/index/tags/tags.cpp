#include "index/tags/tags.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/words/folding.h"
#include "base/ascii.h"
#include "base/utf8.h"

namespace windrow::index {
namespace {

uint64_t key_of(RowRef item) {
    return uint64_t{item.segment} << 32 | item.row;
}

}  // namespace

std::shared_ptr<const Tags> Index::tags() const {
    if (tags_.use_count() > 1) return tags_;
    // Nobody else sees it, so it can be brought up to date in place, and keep what it has worked out.
    auto tags = std::const_pointer_cast<Tags>(tags_);
    if (!tags || !tags->catch_up(*this)) {
        tags = std::make_shared<Tags>();
        tags->catch_up(*this);
    }
    return tags_ = tags;
}

std::string tag_key(std::string_view name) {
    return analysis::fold_case(escape_stray_bytes(trim(name)));
}

bool Tags::catch_up(const Index& index) {
    index_ = &index;
    TagLog log = log_;
    if (!log.catch_up(index.storage())) return true;
    const size_t known = log_.changes().size();
    if (log.changes().size() < known || (known > 0 && log.changes()[known - 1] != log_.changes().back()))
        return false;
    log_ = std::move(log);
    narrowed_.clear();
    add_changes(known);
    return true;
}

void Tags::add_changes(size_t first) {
    for (size_t at = first; at < log_.changes().size(); ++at) {
        log_size_ += log_.changes()[at]->size();
        for (const TagEdit& edit : log_.changes()[at]->edits) {
            const std::string key = edit.is_note ? edit.text : tag_key(edit.text);
            const auto [entry, is_new] = ledgers_.try_emplace({edit.is_note, key});
            if (is_new) static_cast<Label&>(entry->second) = {edit.is_note, edit.text, key};
            entry->second.pending.push_back({&edit, static_cast<uint32_t>(at)});
            is_all_applied_ = false;
        }
    }
}

/// To show a few items, it is quicker to pass over a long log for each than to find where all its marks are.
const Tags& Tags::narrowed_to(RowRef item) const {
    constexpr size_t most_items = 20;
    constexpr size_t long_log_size = size_t{128} << 10;
    if (const auto known = narrowed_.find(item); known != narrowed_.end()) return *known->second;
    if (focus_ || log_size_ < long_log_size || narrowed_.size() == most_items || places_listed_ > 0)
        return *this;
    auto tags = std::make_unique<Tags>();
    tags->index_ = index_;
    tags->log_ = log_;
    tags->focus_ = identify(*index_, std::array{item}).front();
    tags->source_of_focus_ = std::apply(&CatalogReader::source, index_->catalog(item)).view();
    tags->add_changes(0);
    return *(narrowed_[item] = std::move(tags));
}

std::vector<const Label*> Tags::labels(bool are_notes) const {
    std::vector<const Label*> labels;
    for (const auto& [key, ledger] : ledgers_) {
        if (ledger.is_note == are_notes) labels.push_back(&ledger);
    }
    return labels;
}

const Label* Tags::find(std::string_view text, bool is_note) const {
    const auto found = ledgers_.find({is_note, is_note ? std::string(trim(text)) : tag_key(text)});
    return found == ledgers_.end() ? nullptr : &found->second;
}

uint32_t Tags::number_of(const Mark& mark) const {
    uint32_t found = none;
    marks_by_id_.for_each(key_of(mark.identity.id), [&](uint32_t number) {
        if (marks_[number].mark == mark) found = number;
    });
    if (found != none) return found;
    marks_.push_back({mark});
    marks_by_id_.add(key_of(mark.identity.id));
    return marks_by_id_.size() - 1;
}

void Tags::apply(Ledger& ledger) const {
    for (const Step& step : ledger.pending) {
        if (!focus_) marks_by_id_.reserve(marks_.size() + step.edit->marks.size() / sizeof(Identity));
        for_each_mark(step.edit->marks, [&](const Mark& mark) {
            if (focus_ && !may_stand_for(mark, {*focus_, source_of_focus_})) return;
            const uint32_t number = number_of(mark);
            uint32_t& last = marks_[number].last_event;
            uint32_t earlier = last;
            while (earlier != none && events_[earlier].ledger != &ledger) earlier = events_[earlier].previous;
            if (earlier != none) events_[earlier].is_in_force = false;
            events_.push_back({&ledger, step, number, last, !step.edit->removes});
            ledger.events.push_back(last = static_cast<uint32_t>(events_.size() - 1));
        });
    }
    ledger.pending.clear();
}

void Tags::locate(std::vector<uint32_t> marks) const {
    if (!std::ranges::is_sorted(marks)) std::ranges::sort(marks);
    marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
    if (marks.empty()) return;
    std::vector<const Mark*> wanted(marks.size());
    std::ranges::transform(marks, wanted.begin(), [&](uint32_t number) { return &marks_[number].mark; });
    const std::vector<uint32_t> places = whereabouts_.find(*index_, wanted);
    for (size_t at = 0; at < marks.size(); ++at) marks_[marks[at]].place = places[at];
}

void Tags::prepare(std::span<const Label* const> labels) const {
    std::vector<uint32_t> marks;
    for (const Label* label : labels) {
        Ledger& ledger = ledger_of(*label);
        apply(ledger);
        for (const uint32_t number : ledger.events) {
            const Event& event = events_[number];
            if (event.is_in_force && marks_[event.mark].place == none) marks.push_back(event.mark);
        }
    }
    locate(std::move(marks));
}

void Tags::locate_all() const {
    if (is_all_applied_) return;
    for (auto& [key, ledger] : ledgers_) apply(ledger);
    std::vector<uint32_t> marks;
    for (uint32_t number = marks_by_place_.size(); number < marks_.size(); ++number) {
        if (marks_[number].place == none) marks.push_back(number);
    }
    locate(std::move(marks));

    marks_by_place_.reserve(marks_.size());
    while (marks_by_place_.size() < marks_.size()) marks_by_place_.add(marks_[marks_by_place_.size()].place);
    spots_by_item_.reserve(whereabouts_.size());
    for (; places_listed_ < whereabouts_.size(); ++places_listed_) {
        for (const Spot& spot : whereabouts_.spots(places_listed_)) {
            spots_by_item_.add(key_of(spot.item));
            places_of_spots_.emplace_back(places_listed_, spot.state);
        }
    }
    is_all_applied_ = true;
}

TagEvent Tags::describe(const Event& event) const {
    const KnownMark& known = marks_[event.mark];
    return {.label = *event.ledger,
            .mark = known.mark,
            .change = *log_.changes()[event.step.change],
            .number = uint64_t{event.step.change} + 1,
            .edit = *event.step.edit,
            .is_in_force = event.is_in_force,
            .spots = whereabouts_.spots(known.place)};
}

void Tags::for_each_in_force(std::span<const Label* const> labels, const Take& take) const {
    prepare(labels);
    for (const Label* label : labels) {
        for (const uint32_t number : ledger_of(*label).events) {
            if (events_[number].is_in_force) take(describe(events_[number]));
        }
    }
}

std::vector<Spot> Tags::items_with(const Label* label) const {
    std::vector<Spot> spots;
    if (label == nullptr) return spots;
    std::unordered_set<const Spot*> shared_places;
    for_each_in_force({&label, 1}, [&](const TagEvent& event) {
        if (event.spots.size() > 1 && !shared_places.insert(event.spots.data()).second) return;
        for (const Spot& spot : event.spots) spots.push_back({spot.item, event.state_at(spot)});
    });
    keep_best_spots(spots);
    return spots;
}

TagCounts Tags::count(const Label& label) const {
    TagCounts counts;
    for (const Spot& spot : items_with(&label)) {
        ++counts.items;
        counts.changed += spot.state == TagState::changed ? 1 : 0;
        counts.moved += spot.state == TagState::moved ? 1 : 0;
    }
    for_each_in_force(std::array{&label},
                      [&](const TagEvent& event) { counts.missing += event.spots.empty() ? 1 : 0; });
    return counts;
}

void Tags::for_each_event(RowRef item, const std::function<void(const TagEvent&, TagState)>& take) const {
    if (const Tags& narrowed = narrowed_to(item); &narrowed != this)
        return narrowed.for_each_event(item, take);
    locate_all();
    std::vector<std::tuple<uint32_t, const TagEdit*, uint32_t, TagState>> found;
    spots_by_item_.for_each(key_of(item), [&](uint32_t spot) {
        const TagState state = places_of_spots_[spot].second;
        marks_by_place_.for_each(places_of_spots_[spot].first, [&](uint32_t mark) {
            for (uint32_t at = marks_[mark].last_event; at != none; at = events_[at].previous)
                found.emplace_back(events_[at].step.change, events_[at].step.edit, at, state);
        });
    });
    std::ranges::sort(found);
    for (const auto& [change, edit, number, state] : found)
        take(describe(events_[number]), std::max(state, edit->inherited));
}

std::vector<Tags::Held> Tags::held_by(RowRef item, bool are_notes) const {
    std::vector<Held> held;
    for_each_event(item, [&](const TagEvent& event, TagState state) {
        if (!event.is_in_force || event.label.is_note != are_notes) return;
        const auto known = std::ranges::find(held, &event.label, &Held::label);
        if (known == held.end()) {
            held.push_back({&event.label, state, &event.change});
        } else if (state < known->state) {
            *known = {&event.label, state, &event.change};
        }
    });
    if (!are_notes)
        std::ranges::sort(held, {}, [](const Held& each) { return std::string_view(each.label->key); });
    return held;
}

}  // namespace windrow::index
