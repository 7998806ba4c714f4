#include "extract/walk/forensics.h"

#include <algorithm>

#include "analysis/similarity/ssdeep.h"
#include "base/parsing.h"
#include "extract/identify/recycle_bin.h"
#include "model/url.h"

namespace windrow::extract {
namespace {

/// A reader cannot give a name as a value.
void add_original_name(std::vector<FieldValue>& values) {
    for (const FieldValue& value : values) {
        std::string_view name = value.text;
        if (value.field == Field::property && take_prefix(name, original_name_property) &&
            take_prefix(name, "="))
            return values.push_back({Field::name, std::string(name)});
    }
}

}  // namespace

bool has_flag(const WorkItem& work_item, std::string_view flag) {
    return std::ranges::any_of(work_item.values, [&](const FieldValue& value) {
        return value.field == Field::flag && value.text == flag;
    });
}

DeletedData deleted_data_wanted(const WorkItem& work_item, const WorkUnit& unit) {
    if (has_flag(work_item, flags::carved) || has_flag(work_item, flags::slack)) return {};
    DeletedData wanted = unit.version.deleted;
    // The bytes of a deleted file are carved with the rest of its disk's free space.
    wanted.carve &= !work_item.is_recovered;
    return wanted;
}

void add_forensic_values(WorkItem& work_item, const WorkUnit& unit, const std::function<void()>& poll) {
    std::vector<FieldValue>& values = work_item.values;
    // An OCR overlay comes with the item's properties.
    const bool is_first_reading = unit.overlay == OcrOverlay::none;
    if (is_first_reading && !work_item.item.parent && !is_url(unit.source))
        std::ranges::move(describe_loose_recycled_file(unit.source), std::back_inserter(values));
    add_original_name(values);
    if (is_first_reading && unit.version.deleted.ssdeep && work_item.content &&
        work_item.item.digests.sha256) {
        const std::string hash = analysis::compute_ssdeep(*work_item.content, poll);
        values.push_back({Field::property, make_property(analysis::ssdeep_property, hash)});
    }
}

}  // namespace windrow::extract
