#include "extract/walk/donor.h"

#include <algorithm>

#include "base/activity.h"

namespace windrow::extract {

void Donor::donate(const WorkItem& work_item) {
    // About a tenth of a second's work.
    constexpr uint64_t most_bytes = uint64_t{2} << 20;
    constexpr size_t most_work_items_ever = 1024;
    const Doing doing(Activity::reading);
    if (!spill_) {
        const auto [number, path] = sharer_.name_spill();
        number_ = number;
        spill_.emplace(path);
    }
    spill_->add(work_item);
    if (spill_->work_items() < most_work_items_ && spill_->size() < most_bytes) return;
    most_work_items_ = std::min(2 * most_work_items_, most_work_items_ever);
    flush();
}

void Donor::send(const WorkItem& work_item, const Tags& needs) {
    const Doing doing(Activity::reading);
    const auto [number, path] = sharer_.name_spill();
    SpillWriter spill(path);
    spill.add(work_item);
    spill.finish();
    sharer_.hand_off(number, needs);
}

void Donor::flush() {
    if (!spill_) return;
    spill_->finish();
    spill_.reset();
    sharer_.hand_off(number_, {});
}

}  // namespace windrow::extract
