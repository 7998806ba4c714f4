// What a visit does with the text and the children that its parser gives.

#include <fmt/core.h>

#include <utility>

#include "base/activity.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "extract/walk/visit.h"
#include "model/parent_time.h"

namespace windrow::extract {
namespace {

WorkItem find_child(const WorkItem& parent, const Child& child) {
    const Item& item = parent.item;
    const Surroundings& around = parent.around;
    const Kind kind = kind_of_type(item.type);
    FileTimes times = child.times;
    if (times.modified == parent_time) times.modified = parent.times.modified;
    return {.item{.id = child_id(item.id, child.locator),
                  .parent = item.id,
                  .locator = child.locator,
                  .source = item.source,
                  .path = item.path + "!/" + child.name,
                  .custodian = item.custodian},
            .around{.depth = around.depth + 1,
                    .family = around.family || kind == Kind::container ? around.family : item.id,
                    .is_in_message = around.is_in_message || kind == Kind::message},
            .name_is_made_up = child.name_is_made_up,
            .charset = child.charset,
            .declared_type = child.declared_type,
            .is_recovered = child.is_recovered,
            .times = times,
            .values = child.values};
}

}  // namespace

WorkItem Visit::stand_in(const WorkItem& whole, uint64_t place, const std::string& name) {
    return find_child(whole, {lost_slice_bit | place, name, true});
}

void Visit::restart() {
    child_.reset();
    item_.children = next_locator_ = text_size_ = next_part_ = 0;
    level_.text.reset(
        [this](uint64_t number, std::string_view document) { add_text_chunk(number, document); });
}

void Visit::add_text_chunk(uint64_t number, std::string_view document) {
    next_part_ = number + 1;
    if (number < progress().parts) return;
    if (walk_.unit.overlay == OcrOverlay::none && walk_.donor.is_donating()) {
        WorkItem part = work_item_;
        part.progress = {.parts = number};
        part.is_part = true;
        part.content.emplace(document);
        walk_.donor.donate(part);
    } else {
        walk_.host.rows.add({item_, true, document});
    }
    ++progress().parts;
    // A checkpoint must not count a restart point's chunk unless it holds that point too.
    if (!is_setting_restart_point_) end_step(document.size());
}

void Visit::note_scanned(uint64_t offset) {
    // By default, less than a second's work is done again, and a sparse text gains few rows.
    const uint64_t spacing = 64 * tools_.settings.part_size;
    if (const RestartPoint point = progress().restart; offset == point.offset && point.part > 0) {
        level_.text.resume_body({point.part, point.first_line});
        next_part_ = point.part;
    } else if (offset / spacing > point.offset / spacing) {
        set_restart_point(offset);
    }
    end_step(0);
    // Keeping pace with hashing makes one offset true of both, and lets both use one read of the disk.
    while (level_.hashing && !level_.hashing->has_neared(offset)) walk_.host.checkpointer.poll();
    if (is_file()) walk_.host.checkpointer.note_bytes_left(item_.size - std::min(offset, item_.size));
}

void Visit::set_restart_point(uint64_t offset) {
    const ParseSettings& formats = tools_.settings.formats;
    // The annotator and the password filter remember earlier text, so a resume must give them all of it.
    if (!formats.annotator.empty() || (!formats.schema.text && formats.schema.addresses)) return;
    // Chunks that are stored already must be cut again where they were cut before.
    if (next_part_ < progress().parts) return;
    is_setting_restart_point_ = true;
    const DocumentHeader next = level_.text.end_part().value_or(DocumentHeader());
    is_setting_restart_point_ = false;
    progress().restart = {offset, next.part, next.first_line};
}

void Visit::end_step(uint64_t bytes) {
    walk_.host.checkpointer.note_in_hand(id_in_hand_, progress());
    if (level_number_ == 0) walk_.host.checkpointer.note_progress(bytes);
    // Slurm counts the page cache against a job's memory, which is seldom much more than this for each rank.
    constexpr uint64_t largest_cached_file = uint64_t{1} << 30;
    if (is_file() && scope_ == Scope::whole && item_.size > largest_cached_file && level_.hashing &&
        level_.parser != nullptr)
        level_.hashing->follow(level_.parser->streamed());
    walk_.host.checkpointer.poll();
}

void Visit::set_type(std::string_view type) {
    item_.type = type;
}

void Visit::text(std::string_view utf8) {
    // A change of charset cannot do this much, so the rest was unpacked.
    constexpr uint64_t most_from_decoding = 4;
    if ((text_size_ += utf8.size()) / most_from_decoding > item_.size)
        walk_.budget.charge(utf8.size(), unpack_ceiling_);
    level_.text.append(utf8);
}

void Visit::begin_child(const Child& child) {
    // Each child costs a row, however empty it is.
    constexpr uint64_t charge_for_child = 1024;
    if (const uint64_t depth = work_item_.around.depth; depth >= tools_.settings.depth)
        throw Trouble(Status::limit, fmt::format("it holds items more than {} levels deep", depth));
    if (child_ || child.locator < next_locator_ || child.locator >= lost_slice_bit)
        throw Trouble(Status::crashed, "the parser gave its children out of order");
    next_locator_ = child.locator + 1;
    if (scope_ == Scope::outline || item_.children < progress().children) {
        ++item_.children;
        return;
    }
    child_ = child;
    level_.child.reset();
    walk_.budget.charge(charge_for_child, unpack_ceiling_);
}

void Visit::child_bytes(std::string_view bytes) {
    if (!child_) return;
    walk_.budget.charge(bytes.size(), unpack_ceiling_);
    // Unpacking a huge child takes minutes, in which earlier work must not wait uncommitted.
    if (level_.child.append(bytes)) walk_.host.checkpointer.poll();
}

void Visit::end_child(const Outcome& outcome) {
    if (!child_) return;
    WorkItem child = find_child(work_item_, *std::exchange(child_, std::nullopt));
    const Content content = level_.child.content();
    child.item.outcome = outcome;
    child.item.size = content.size();
    child.around.allowance = unpack_ceiling_ - walk_.budget.unpacked();
    // What a limit cut off is not worth the time, as it is most likely a bomb.
    if (outcome.ok() || (content.size() > 0 && outcome.status != Status::limit)) child.content = content;
    // A small bomb stays on one rank, so that which of its items meet the limit does not depend on timing.
    const bool may_donate =
        walk_.unit.overlay == OcrOverlay::none && child.content && walk_.donor.is_donating() &&
        (item_.size > tools_.settings.slice_size ||
         kind_of_type(identify(content, {}, {}, tools_.settings.formats.schema)) != Kind::container);
    visit_or_donate(walk_, std::move(child), level_number_ + 1, may_donate);
    ++item_.children;
    ++progress().children;
    end_step(content.size());
}

void Visit::offer_pages(uint64_t page, uint64_t pages) {
    walk_.host.checkpointer.poll();
    if (shares_typed_pages_ || page >= pages || !walk_.host.sharer.wants_work()) return;
    shares_typed_pages_ = true;
    share_pages(page, pages, false);
}

void Visit::expect_ocr(uint64_t page, uint64_t pages) {
    constexpr uint64_t least_pages_to_share = 3;
    Doing::switch_to(Activity::ocr);
    walk_.host.checkpointer.poll();
    if (shares_ocr_ || pages < page + least_pages_to_share || !walk_.host.sharer.wants_work()) return;
    shares_ocr_ = true;
    share_pages(page + 1, pages, true);
}

void Visit::share_pages(uint64_t first, uint64_t end, bool is_for_ocr) {
    if (pages_spill_.empty()) {
        pages_spill_ = walk_.host.sharer.name_spill().second;
        SpillWriter spill(pages_spill_);
        spill.add(work_item_);
        spill.finish();
    }
    const Tags needs = tools_.steering.needs_of_type(item_.type);
    walk_.host.sharer.share_pages({pages_spill_, identity(), first, end, is_for_ocr},
                                  is_for_ocr ? tools_.steering.with_ocr(needs) : needs);
}

}  // namespace windrow::extract
