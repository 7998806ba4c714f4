#include "extract/walk/walker.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/activity.h"
#include "base/error.h"
#include "base/quantity.h"
#include "base/scratch.h"
#include "extract/walk/visit.h"

namespace windrow::extract {

Walker::Walker(ExtractSettings settings, Steering steering, WalkHost& host)
    : settings_(std::move(settings)),
      steering_(std::move(steering)),
      host_(host),
      feeder_(host),
      parsers_(settings_.parser, settings_.formats),
      thumbnailer_(settings_.thumbnails, settings_.parser, settings_.formats) {}

void Walker::start(WorkUnit& unit) {
    // Real collections seldom nest deeper, and each level holds buffers and perhaps a process.
    constexpr size_t levels_kept = 5;
    while (levels_.size() > levels_kept) levels_.pop_back();
    parsers_.keep_at_most(levels_kept);
    unit_ = &unit;
    spill_.reset();
    checkpoint_ = unit.from;
    unpacked_ = unpacked_and_shared_ = 0;
    is_source_exhausted_ = false;
    feeder_.start_unit();
}

Walker::Level& Walker::level(size_t number) {
    return number < levels_.size() ? levels_[number] : levels_.emplace_back(settings_);
}

Checkpoint Walker::checkpoint() {
    feeder_.flush();
    for (size_t at = 0; at < std::min(levels_.size(), checkpoint_.levels.size()); ++at) {
        if (levels_[at].hashing) checkpoint_.levels[at].hashing = levels_[at].hashing->state();
    }
    return checkpoint_;
}

Tags Walker::walk_file(WorkUnit& unit, WorkItem file, const std::function<Outcome()>& last_check) {
    start(unit);
    Visit visit(*this, std::move(file), 0);
    Tags needs = visit.read();
    feeder_.flush();
    if (needs.empty()) visit.finish(last_check);
    return needs;
}

void Walker::walk_spill(WorkUnit& unit, SpillReader reader) {
    start(unit);
    const SpillReader& spill = spill_.emplace(std::move(reader));
    while (checkpoint_.work_items < spill.work_items()) {
        WorkItem work_item = spill.read(checkpoint_.work_items);
        work_item.item.source = unit.source;
        work_item.item.custodian = unit.version.custodian;
        if (work_item.is_part) {
            add_part(work_item);
        } else {
            deliver(std::move(work_item), 0, checkpoint_.work_items > unit.from.work_items);
        }
        if (++checkpoint_.work_items < spill.work_items()) host_.poll();
    }
    spill_.reset();
    feeder_.flush();
}

void Walker::parse_ahead(const Input& record, size_t level_number) {
    ParserProcess& parser = parsers_.find_free();
    RecordBatch batch;
    if (record.content.file() != nullptr || parser.has_parsed(record) ||
        !batch.add(record.type, record.charset, record.content.bytes()))
        return;
    if (level_number > 0) {
        levels_[level_number - 1].parser->add_coming_children(batch);
    } else if (spill_) {
        for (size_t number = checkpoint_.work_items + 1; number < spill_->work_items(); ++number) {
            const WorkItem next = spill_->read_unchecked(number);
            if (!next.content || !batch.add(next.declared_type, next.charset, next.content->bytes())) break;
        }
    }
    const Doing doing(Activity::parsing);
    if (batch.size() > 1) parser.parse_ahead(std::move(batch));
}

void Walker::deliver(WorkItem work_item, size_t level_number, bool may_feed) {
    const bool is_begun = checkpoint_.levels.size() > level_number;
    if (may_feed && !is_begun && work_item.content && work_item.content->file() == nullptr &&
        feeder_.is_hungry())
        return feeder_.feed(work_item);
    feeder_.flush();
    Visit visit(*this, std::move(work_item), level_number);
    if (const Tags needs = visit.read(); needs.empty()) {
        visit.finish();
    } else {
        feeder_.send(visit.rest(), needs);
    }
    checkpoint_.levels.resize(level_number);
}

void Walker::add_part(const WorkItem& part) {
    const uint64_t number = part.progress.parts;
    WorkItem stand_in = Visit::stand_in(part, number, fmt::format("part {} of its text", number + 1));
    host_.note_in_hand(stand_in.item.id, {});
    if (!host_.is_deadly(stand_in.item.id, part)) return host_.add({part.item, true, part.content->bytes()});
    stand_in.item.outcome = Visit::deadly_outcome();
    deliver(std::move(stand_in), 0, false);
}

void Walker::recognise_pages(const PageRange& pages, uint64_t share, uint64_t shares) {
    const uint64_t count = pages.end - pages.first;
    const Slice slice{pages.end - (share + 1) * count / shares, pages.end - share * count / shares};
    const Doing doing(Activity::ocr);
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
        parsers_.find_free().parse({.content = *scan->content,
                                    .type = scan->item.type,
                                    .scope = Scope::pages,
                                    .slice = slice,
                                    .identity = pages.identity},
                                   nothing, OcrMode::forced);
    } catch (const ScratchError&) {
        // That rank may remove the spill file at any time, and recognises for itself any page that it lacks.
    }
}

uint64_t Walker::allowance_for(uint64_t size) const {
    const __uint128_t allowance = settings_.expansion + __uint128_t{settings_.expansion_ratio} * size;
    return static_cast<uint64_t>(std::min<__uint128_t>(allowance, UINT64_MAX / 2));
}

void Walker::charge(uint64_t bytes, uint64_t ceiling) {
    // Ranks add up what they unpack in steps, which few honest work units fill.
    const uint64_t step = unit_->is<SpilledItems>() ? uint64_t{8} << 20 : uint64_t{32} << 20;
    if (unpacked_ - unpacked_and_shared_ >= step) {
        const uint64_t total = host_.add_unpacked(unpacked_ - std::exchange(unpacked_and_shared_, unpacked_));
        is_source_exhausted_ = total > allowance_for(unit_->version.signature.size);
    }
    if (unpacked_ + bytes > ceiling || is_source_exhausted_) {
        throw Trouble(Status::limit,
                      fmt::format("it unpacks to more than {} plus {} times its size",
                                  format_size(settings_.expansion), settings_.expansion_ratio));
    }
    unpacked_ += bytes;
}

}  // namespace windrow::extract
