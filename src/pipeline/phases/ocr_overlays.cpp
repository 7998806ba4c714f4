#include "pipeline/phases/ocr_overlays.h"

#include <fmt/core.h>

#include <set>

#include "base/checksum.h"
#include "extract/identify/recycle_bin.h"
#include "extract/walk/spill_file.h"
#include "index/read/item_tree.h"
#include "index/read/journal.h"
#include "model/document.h"
#include "pipeline/phases/produced_overlay.h"
#include "pipeline/schedule/work.h"
#include "search/match/matcher.h"

namespace windrow::pipeline {
namespace {

void warn(const Item& item, std::string_view why) {
    print_diagnostic(fmt::format("{} in {} stays pending: {}", item.path, item.source, why));
}

/// A row of a load file is read from its own files, and not from its source.
void send_produced(const index::Index& index, RowRef row,
                   const std::function<void(const extract::WorkItem&)>& send) {
    Item item = index.item(row);
    try {
        const std::string packed = pack(recall_produced_document(index, row));
        item.outcome = {};
        send({.item = item,
              .around{.depth = 1, .family = item.family},
              .is_produced = true,
              .content = Content(packed)});
    } catch (const Trouble& trouble) {
        warn(item, fmt::format("its files cannot be read again ({})", trouble.what()));
    }
}

}  // namespace

std::vector<Task> plan_ocr_overlays(const Rank& rank) {
    constexpr size_t least_items_in_task = 16;
    // Its segments are the first of the job's, so its rows are theirs too.
    const index::Index index(rank.request.index);
    std::vector<std::pair<uint64_t, RowRef>> by_source;
    for (const search::Hit& hit :
         search::Matcher(index).match(search::parse_query(rank.request.ocr_query, index.schema()))) {
        if (index.status(hit.item) == Status::pending)
            by_source.emplace_back(hash64(index.item(hit.item).source), hit.item);
    }
    std::ranges::sort(by_source);
    std::vector<Task> tasks;
    FetchPending work;
    for (size_t at = 0; at < by_source.size(); ++at) {
        work.items.push_back(by_source[at].second);
        const bool is_last = at + 1 == by_source.size();
        if (!is_last &&
            (work.items.size() < least_items_in_task || by_source[at + 1].first == by_source[at].first))
            continue;
        // If other ranks fetched, they would fill scratch faster than these can empty it.
        tasks.push_back(
            {.bytes = pack_work(work), .weight = work.items.size(), .needs = rank.steering.with_ocr({})});
        work.items.clear();
    }
    return tasks;
}

void OcrOverlays::fetch(const std::vector<RowRef>& items, const std::function<void(Task)>& add_task) {
    const Doing doing(Activity::reading);
    for (auto first = items.begin(); first != items.end();) {
        const std::string source = index_.item(*first).source;
        const auto end =
            std::find_if(first, items.end(), [&](RowRef row) { return index_.item(row).source != source; });
        rank_.monitor.note_source(source);
        fetch_from_source({first, end}, add_task);
        first = end;
    }
}

void OcrOverlays::fetch_from_source(std::span<const RowRef> items,
                                    const std::function<void(Task)>& add_task) {
    const Item file = index::lineage_of(index_, items.front()).front();
    const index::SourceHistory history = index::read_history(index_, file.source);
    const index::VersionState& current = *history.current();
    // A job that was stopped before its commit may have done some of the items.
    std::set<ItemId> overlaid;
    for (const auto& [first, end] : current.overlays)
        overlaid.insert(index_.id(current.rows[end - 1].last()));

    const auto send = [&](const extract::WorkItem& each) {
        // An OCR overlay is one work unit, so it goes straight to a rank that can finish it.
        const Tags needs = rank_.steering.with_ocr(rank_.steering.needs_of_type(each.item.type));
        if (!rank_.steering.is_anywhere(needs))
            return warn(each.item, "no rank has the tags for both OCR and its type");
        const auto [number, path] = host_.sharer.name_spill();
        extract::SpillWriter spill(path);
        spill.add(each);
        spill.finish();
        const OcrOverlay overlay = each.item.parent ? OcrOverlay::inner_item : OcrOverlay::source;
        const WorkUnit unit{
            .source = file.source, .version = current.version, .number = number, .overlay = overlay};
        rank_.monitor.add({.files_found = 1, .bytes_found = each.item.size});
        add_task({.bytes = pack_work(ReadUnits{{unit}}), .order = Task::Order::urgent, .needs = needs});
        host_.checkpointer.poll();
    };

    extract::Wanted wanted{file};
    for (size_t number = 0; number < items.size(); ++number) {
        if (overlaid.contains(index_.id(items[number]))) continue;
        const std::vector<Item> lineage = index::lineage_of(index_, items[number]);
        if (is_produced(lineage.back())) {
            send_produced(index_, items[number], send);
        } else {
            wanted.add(lineage, number);
        }
    }
    const auto take = [&](const extract::Wanted& each, const Content& content) {
        send(make_work_item(items[each.tag], content));
    };
    extract::NativeFetcher(
        prepare_extraction(rank_.request.settings, rank_.state.parser_scratch()), take,
        [](const extract::Wanted& each, const std::string& why) { warn(each.item, why); }, &index_)
        .fetch(wanted);
}

extract::WorkItem OcrOverlays::make_work_item(RowRef row, const Content& content) const {
    const std::vector<Item> lineage = index::lineage_of(index_, row);
    const Item& item = lineage.back();
    extract::WorkItem work_item{
        .item = item,
        .around{.depth = lineage.size() - 1, .family = item.family == item.id ? ItemId() : item.family},
        .name_is_made_up = true,
        .progress{.children = item.children},
        .content = content};
    work_item.item.outcome = {};
    const std::string document = index_.document(row);
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        work_item.name_is_made_up &= span.field != Field::name;
        work_item.is_recovered |= span.field == Field::flag && span.text == flags::recovered;
        if (span.field >= Field::modified && span.field <= Field::accessed)
            work_item.values.push_back({span.field, std::string(span.text)});
        if (span.field == Field::flag && (span.text == flags::carved || span.text == extract::recycled_flag))
            work_item.values.push_back({span.field, std::string(span.text)});
        // The reader gives its own properties again, but not those that came from the parent.
        if (span.field == Field::property) work_item.values.push_back({span.field, std::string(span.text)});
    }
    return work_item;
}

bool OcrOverlays::accept(const Item& item) const {
    rank_.monitor.add({.files_done = 1, .bytes_done = item.size});
    // Any other result may hold less text than the item has now.
    if (item.outcome.ok() || item.outcome.status == Status::partial) return true;
    warn(item, item.outcome.reason);
    return false;
}

}  // namespace windrow::pipeline
