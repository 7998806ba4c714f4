#include "extract/walk/walker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "base/activity.h"
#include "base/error.h"
#include "base/scratch.h"
#include "extract/walk/load_file_visit.h"

namespace windrow::extract {
namespace {

/// Gives the row of a text chunk from a spill file.
void add_text_chunk(Walk& walk, const WorkItem& chunk) {
    const uint64_t number = chunk.progress.parts;
    WorkItem stand_in = Visit::stand_in(chunk, number, fmt::format("part {} of its text", number + 1));
    walk.host.checkpointer.note_in_hand(stand_in.item.id, {});
    if (!walk.host.checkpointer.is_poison(stand_in.item.id, chunk))
        return walk.host.rows.add({chunk.item, true, chunk.content->bytes()});
    stand_in.item.outcome = Visit::poison_outcome();
    visit_or_donate(walk, std::move(stand_in), 0, false);
}

}  // namespace

Walk& Walker::start(const WorkUnit& unit) {
    // Real collections seldom nest deeper, and each level holds buffers and perhaps a process.
    constexpr size_t levels_kept = 5;
    while (tools_.levels.size() > levels_kept) tools_.levels.pop_back();
    tools_.parsers.keep_at_most(levels_kept);
    return walk_.emplace(unit, host_, tools_);
}

void Walker::prepare_checkpoint() {
    assert(walk_);
    walk_->donor.flush();
    std::vector<ItemProgress>& levels = walk_->progress.checkpoint.levels;
    for (size_t at = 0; at < std::min(tools_.levels.size(), levels.size()); ++at) {
        if (tools_.levels[at].hashing) levels[at].hashing = tools_.levels[at].hashing->state();
    }
}

Tags Walker::walk_file(const WorkUnit& unit, WorkItem file, const std::function<Outcome()>& last_check) {
    assert(!unit.is<SpilledItems>());
    Walk& walk = start(unit);
    const auto complete = [&](Visit&& visit) {
        Tags needs = visit.read();
        walk.donor.flush();
        if (needs.empty()) visit.finish(last_check);
        return needs;
    };
    if (!unit.version.load_file.empty()) return complete(LoadFileVisit(walk, std::move(file)));
    return complete(Visit(walk, std::move(file), 0));
}

void Walker::walk_spill(const WorkUnit& unit, SpillReader reader) {
    assert(unit.is<SpilledItems>());
    Walk& walk = start(unit);
    const SpillReader& spill = walk.spill.emplace(std::move(reader));
    for (uint64_t& done = walk.progress.checkpoint.work_items; done < spill.work_items();) {
        WorkItem work_item = spill.read(done);
        work_item.item.source = unit.source;
        if (work_item.item.custodian.empty()) work_item.item.custodian = unit.version.custodian;
        if (work_item.is_part) {
            add_text_chunk(walk, work_item);
        } else {
            // The first is never donated, or ranks could pass it on for ever.
            visit_or_donate(walk, std::move(work_item), 0, done > unit.from.work_items);
        }
        if (++done < spill.work_items()) host_.checkpointer.poll();
    }
    walk.spill.reset();
    walk.donor.flush();
}

void Walker::read_shared_pages(const PageRange& pages, uint64_t share, uint64_t shares) {
    const uint64_t count = pages.end - pages.first;
    const Slice slice{pages.end - (share + 1) * count / shares, pages.end - share * count / shares};
    const Doing doing(pages.is_for_ocr ? Activity::ocr : Activity::parsing);
    std::optional<SpillReader> spill;
    std::optional<WorkItem> scan;
    try {
        scan = spill.emplace(await_spill(pages.spill, Patience::none)).read_unchecked(0);
    } catch (const Error&) {
        // The rank that asked for help has finished without it.
        return;
    }
    TypeSink nothing;
    try {
        tools_.parsers.find_free().parse({.content = *scan->content,
                                          .type = scan->item.type,
                                          .scope = Scope::pages,
                                          .slice = slice,
                                          .identity = pages.identity},
                                         nothing, pages.is_for_ocr ? OcrMode::forced : OcrMode::off);
    } catch (const ScratchError&) {
        // That rank may remove the spill file at any time, and reads for itself any page that it lacks.
    }
}

}  // namespace windrow::extract
