#include "index/tags/tagging.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <unordered_map>

#include "base/ascii.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/tags/tag_writer.h"

namespace windrow::index {
namespace {

using Action = TagOrder::Action;

constexpr size_t longest_name = 200;
constexpr size_t longest_note = size_t{64} << 10;

std::string own_account() {
    passwd entry{};
    passwd* found = nullptr;
    std::vector<char> buffer(size_t{16} << 10);
    ::getpwuid_r(::geteuid(), &entry, buffer.data(), buffer.size(), &found);
    return found != nullptr ? found->pw_name : std::to_string(::geteuid());
}

void check_request(const TagRequest& request) {
    if (request.name.size() > longest_name)
        throw UsageError(fmt::format("a person's name has at most {} bytes", longest_name));
    std::map<std::string, Action> actions;
    for (const TagOrder& order : request.orders) {
        if (order.action == Action::add_note &&
            (trim(order.text).empty() || order.text.size() > longest_note))
            throw UsageError(
                fmt::format("a note cannot be empty, or longer than {}", format_size(longest_note)));
        if (order.action != Action::add && order.action != Action::remove) continue;
        if (actions.try_emplace(tag_key(check_tag_name(order.text)), order.action).first->second !=
            order.action)
            throw UsageError(fmt::format("the tag `{}` cannot be both added and removed", order.text));
    }
}

/// Turns orders into edits, and leaves out what is so already.
class Planner {
  public:
    Planner(const Index& index, const Tags& tags, const std::vector<TagOrder>& orders)
        : index_(index), tags_(tags) {
        std::vector<const Label*> known;
        for (const TagOrder& order : orders) {
            if (const Label* label = tags.find(order.text, order.action == Action::add_note))
                known.push_back(label);
        }
        tags.prepare(known);

        counts.resize(orders.size());
        // Notes are removed first, so that one change can replace them.
        for (size_t at = 0; at < orders.size(); ++at) {
            const TagOrder& order = orders[at];
            if (order.action == Action::remove_notes) counts[at] = remove(tags.labels(true), order.items);
            const Label* label = order.action == Action::remove ? tags.find(order.text) : nullptr;
            if (label != nullptr) counts[at] = remove({label}, order.items);
        }
        const bool replaces_notes = std::ranges::count(orders, Action::remove_notes, &TagOrder::action) > 0;
        for (size_t at = 0; at < orders.size(); ++at) {
            const bool is_note = orders[at].action == Action::add_note;
            if (is_note || orders[at].action == Action::add)
                counts[at] = add(orders[at],
                                 is_note && replaces_notes ? nullptr : tags.find(orders[at].text, is_note));
        }
        write_additions();
    }

    std::vector<TagEdit> edits;
    std::vector<uint64_t> counts;

  private:
    /// `label` tells which items need no addition.
    uint64_t add(const TagOrder& order, const Label* label) {
        const std::vector<Spot> tagged = tags_.items_with(label);
        std::vector<RowRef> items;
        std::ranges::copy_if(order.items, std::back_inserter(items), [&](RowRef item) {
            return !std::ranges::binary_search(tagged, Spot{item, TagState::current});
        });
        const uint64_t count = items.size();
        if (count > 0)
            additions_.emplace_back(TagEdit{order.action == Action::add_note, std::string(trim(order.text))},
                                    std::move(items));
        return count;
    }

    uint64_t remove(const std::vector<const Label*>& labels, const std::vector<RowRef>& items) {
        tags_.prepare(labels);
        std::vector<Spot> cleared;
        for (const Label* label : labels) remove(*label, items, cleared);
        keep_best_spots(cleared);
        return cleared.size();
    }

    /// A mark may stand for several items. Those that are not among `items` then get marks of their own.
    void remove(const Label& label, const std::vector<RowRef>& items, std::vector<Spot>& cleared) {
        const auto is_chosen = [&](const Spot& spot) { return std::ranges::binary_search(items, spot.item); };
        MarkWriter marks;
        std::vector<Spot> heirs;
        std::unordered_map<const Spot*, bool> shared_places;
        tags_.for_each_in_force(std::array{&label}, [&](const TagEvent& event) {
            const auto known = shared_places.find(event.spots.data());
            const bool is_new = known == shared_places.end();
            const bool is_removed = is_new ? std::ranges::any_of(event.spots, is_chosen) : known->second;
            if (event.spots.size() > 1) shared_places.emplace(event.spots.data(), is_removed);
            if (is_removed) marks.add(event.mark);
            if (!is_removed || !is_new) return;
            for (const Spot& spot : event.spots)
                (is_chosen(spot) ? cleared : heirs).push_back({spot.item, event.state_at(spot)});
        });
        TagEdit edit{label.is_note, std::string(label.text), true, marks.take()};
        if (edit.marks.empty()) return;
        edits.push_back(std::move(edit));

        keep_best_spots(heirs);
        for (const TagState state : {TagState::moved, TagState::changed}) {
            std::vector<RowRef> rows;
            for (const Spot& heir : heirs) {
                if (std::max(heir.state, TagState::moved) == state) rows.push_back(heir.item);
            }
            if (!rows.empty())
                additions_.emplace_back(TagEdit{label.is_note, std::string(label.text), false, {}, state},
                                        std::move(rows));
        }
    }

    /// An import may add thousands of notes, whose items are identified much sooner together.
    void write_additions() {
        std::vector<RowRef> all;
        for (const auto& [edit, items] : additions_) all.insert(all.end(), items.begin(), items.end());
        if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
        all.erase(std::unique(all.begin(), all.end()), all.end());
        const std::vector<Identity> identities = identify(index_, all);
        for (auto& [edit, items] : additions_) {
            MarkWriter marks;
            for (const RowRef item : items) {
                marks.add({identities[std::ranges::lower_bound(all, item) - all.begin()],
                           std::apply(&CatalogReader::source, index_.catalog(item)).view()});
            }
            edit.marks = marks.take();
            edits.push_back(std::move(edit));
        }
    }

    const Index& index_;
    const Tags& tags_;
    std::vector<std::pair<TagEdit, std::vector<RowRef>>> additions_;
};

}  // namespace

std::string check_tag_name(std::string_view name) {
    name = trim(name);
    if (name.size() > longest_name)
        throw UsageError(fmt::format("a tag's name has at most {} bytes", longest_name));
    if (tag_key(name).empty()) throw UsageError("a tag's name cannot be empty");
    // Queries and lists of tags give these a meaning.
    if (name.find_first_of("*?\",;") != std::string_view::npos || printable_line(name) != name) {
        throw UsageError(
            fmt::format("`{}` cannot name a tag: a name has none of * ? \" , ; and no control character",
                        printable_line(name)));
    }
    return std::string(name);
}

std::vector<uint64_t> change_tags(const Index& index, const TagRequest& request) {
    check_request(request);
    TagWriter writer(index.storage());
    TagChange change{
        .user = own_account(), .name = request.name, .sample = request.sample, .search = request.search};
    std::vector<uint64_t> counts;
    TagLog log;
    do {
        if (TagWriter::is_large(change)) continue;
        // What another writer has just done may alter what is left to do.
        const std::shared_ptr<const Tags> tags = index.tags();
        Planner planner(index, *tags, request.orders);
        counts = std::move(planner.counts);
        change.edits = std::move(planner.edits);
        change.time = std::time(nullptr);
        if (log.heads().empty()) log = tags->log();
    } while ((!change.edits.empty() || change.search) && !writer.append(log, change));
    return counts;
}

}  // namespace windrow::index
