// What a visit does with the text and the children that its parser gives.

#include <fmt/core.h>

#include <utility>

#include "base/activity.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "extract/walk/visit.h"

namespace windrow::extract {
namespace {

WorkItem find_child(const WorkItem& parent, const Child& child) {
    const Item& item = parent.item;
    const Surroundings& around = parent.around;
    const Kind kind = kind_of_type(item.type);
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
            .is_recovered = child.is_recovered};
}

}  // namespace

WorkItem Walker::Visit::stand_in(const WorkItem& whole, uint64_t place, const std::string& name) {
    return find_child(whole, {lost_slice_bit | place, name, true});
}

void Walker::Visit::restart() {
    child_.reset();
    item_.children = next_locator_ = text_size_ = 0;
    level_.text.reset([this](uint64_t number, std::string_view document) { add_part(number, document); });
}

void Walker::Visit::add_part(uint64_t number, std::string_view document) {
    if (number < progress().parts) return;
    if (walker_.unit_->overlay == OcrOverlay::none && walker_.feeder_.is_hungry()) {
        WorkItem part = work_item_;
        part.progress = {.parts = number};
        part.is_part = true;
        part.content.emplace(document);
        walker_.feeder_.feed(part);
    } else {
        host_.add({item_, true, document});
    }
    ++progress().parts;
    end_step(document.size());
}

void Walker::Visit::end_step(uint64_t bytes) {
    host_.note_in_hand(id_in_hand_, progress());
    if (level_number_ == 0) host_.note_progress(bytes);
    // Slurm counts the page cache against a job's memory, which is seldom much more than this for each rank.
    constexpr uint64_t largest_cached_file = uint64_t{1} << 30;
    if (is_file() && scope_ == Scope::whole && item_.size > largest_cached_file && level_.hashing &&
        level_.parser != nullptr)
        level_.hashing->follow(level_.parser->streamed());
    host_.poll();
}

void Walker::Visit::set_type(std::string_view type) {
    item_.type = type;
}

void Walker::Visit::text(std::string_view utf8) {
    // A change of charset cannot do this much, so the rest was unpacked.
    constexpr uint64_t most_from_decoding = 4;
    if ((text_size_ += utf8.size()) / most_from_decoding > item_.size)
        walker_.charge(utf8.size(), unpack_ceiling_);
    level_.text.append(utf8);
}

void Walker::Visit::begin_child(const Child& child) {
    // Each child costs a row, however empty it is.
    constexpr uint64_t charge_for_child = 1024;
    if (const uint64_t depth = work_item_.around.depth; depth >= walker_.settings_.depth)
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
    walker_.charge(charge_for_child, unpack_ceiling_);
}

void Walker::Visit::child_bytes(std::string_view bytes) {
    if (!child_) return;
    walker_.charge(bytes.size(), unpack_ceiling_);
    // Unpacking a huge child takes minutes, in which earlier work must not wait uncommitted.
    if (level_.child.append(bytes)) host_.poll();
}

void Walker::Visit::end_child(const Outcome& outcome) {
    if (!child_) return;
    WorkItem child = find_child(work_item_, *std::exchange(child_, std::nullopt));
    const Content content = level_.child.content();
    child.item.outcome = outcome;
    child.item.size = content.size();
    child.around.allowance = unpack_ceiling_ - walker_.unpacked_;
    // What a limit cut off is not worth the time, as it is most likely a bomb.
    if (outcome.ok() || (content.size() > 0 && outcome.status != Status::limit)) child.content = content;
    // A small bomb stays on one rank, so that which of its items meet the limit does not depend on timing.
    const bool may_feed =
        walker_.unit_->overlay == OcrOverlay::none && child.content && walker_.feeder_.is_hungry() &&
        (item_.size > walker_.settings_.slice_size ||
         kind_of_type(identify(content, {}, {}, walker_.settings_.formats.schema)) != Kind::container);
    walker_.deliver(std::move(child), level_number_ + 1, may_feed);
    ++item_.children;
    ++progress().children;
    end_step(content.size());
}

void Walker::Visit::expect_ocr(uint64_t page, uint64_t pages) {
    constexpr uint64_t least_pages_to_share = 3;
    Doing::switch_to(Activity::ocr);
    host_.poll();
    if (!shared_scan_.empty() || pages < page + least_pages_to_share || !host_.wants_work()) return;
    shared_scan_ = host_.name_spill().second;
    SpillWriter spill(shared_scan_);
    spill.add(work_item_);
    spill.finish();
    const Steering& steering = walker_.steering_;
    host_.share_pages({shared_scan_, identity(), page + 1, pages},
                      steering.with_ocr(steering.needs_of_type(item_.type)));
}

}  // namespace windrow::extract
