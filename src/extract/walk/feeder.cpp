#include "extract/walk/feeder.h"

#include <algorithm>

#include "base/activity.h"

namespace windrow::extract {

void Feeder::feed(const WorkItem& work_item) {
    // About a tenth of a second's work.
    constexpr uint64_t most_bytes = uint64_t{2} << 20;
    constexpr size_t most_work_items_ever = 1024;
    const Doing doing(Activity::reading);
    if (!spill_) {
        const auto [number, path] = host_.name_spill();
        number_ = number;
        spill_.emplace(path);
    }
    spill_->add(work_item);
    if (spill_->work_items() < most_work_items_ && spill_->size() < most_bytes) return;
    most_work_items_ = std::min(2 * most_work_items_, most_work_items_ever);
    flush();
}

void Feeder::send(const WorkItem& work_item, const Tags& needs) {
    const Doing doing(Activity::reading);
    const auto [number, path] = host_.name_spill();
    SpillWriter spill(path);
    spill.add(work_item);
    spill.finish();
    host_.hand_off(number, needs);
}

void Feeder::flush() {
    if (!spill_) return;
    spill_->finish();
    spill_.reset();
    host_.hand_off(number_, {});
}

}  // namespace windrow::extract
