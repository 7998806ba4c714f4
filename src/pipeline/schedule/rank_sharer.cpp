#include "pipeline/schedule/rank_sharer.h"

#include "extract/walk/spill_file.h"
#include "pipeline/schedule/work.h"

namespace windrow::pipeline {

bool RankSharer::wants_work() {
    // A file this many slices long would keep the job waiting if it were shared only once all else is done.
    constexpr uint64_t slices_in_huge_file = 128;
    const Settings& settings = rank_.request.settings;
    // Spill files would put text in scratch.
    if (!settings.schema().text) return false;
    const WorkUnit& unit = keeper_.unit();
    const uint64_t size = unit.is<TopLevelItem>() ? unit.version.signature.size : 0;
    const uint64_t slice_size = settings.extract.slice_size;
    if (size > slice_size)
        return dispatcher_.wants_task(size / slices_in_huge_file > slice_size ? Donate::always
                                                                              : Donate::if_short);
    return on_unit_.seconds() > seconds_before_sharing && dispatcher_.wants_task(Donate::if_idle);
}

std::pair<uint64_t, std::string> RankSharer::name_spill() {
    const uint64_t serial = keeper_.make_serial();
    return {serial, extract::spill_path(rank_.state.spills(), serial)};
}

void RankSharer::hand_off(uint64_t spill, const Tags& needs) {
    keeper_.note_handed_off(spill);
    const WorkUnit unit{.source = keeper_.unit().source, .version = keeper_.unit().version, .number = spill};
    const uint64_t size =
        needs.empty() ? 0 : File::open_to_read(extract::spill_path(rank_.state.spills(), spill)).size();
    dispatcher_.add({{pack_work(ReadUnits{{unit}}), Task::Order::urgent, size, 1, needs}});
}

void RankSharer::share_slices(uint64_t slice_size, const Tags& needs) {
    ReadSlices work{keeper_.unit().source, keeper_.unit().version};
    work.version.slice_size = slice_size;
    dispatcher_.add({{pack_work(work), Task::Order::by_weight, work.version.signature.size,
                      work.version.units() - 1, needs}});
}

void RankSharer::share_pages(const extract::PageRange& pages, const Tags& needs) {
    // Small shares end together, but each has to open the document, which costs as much as many typed pages.
    const uint64_t least_pages = pages.is_for_ocr ? 1 : 128;
    const uint64_t most_shares = (pages.is_for_ocr ? uint64_t{32} : 4) * rank_.cluster.size();
    const uint64_t shares = std::clamp<uint64_t>((pages.end - pages.first) / least_pages, 1, most_shares);
    dispatcher_.add({{pack_work(ReadPages{keeper_.unit().source, pages, shares}), Task::Order::urgent, 0,
                      shares, needs}});
}

uint64_t RankSharer::add_unpacked(uint64_t bytes) {
    return dispatcher_.reserve(std::string(extract::source_id(keeper_.unit().source).bytes()), bytes) + bytes;
}

}  // namespace windrow::pipeline
