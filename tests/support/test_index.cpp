#include "test_index.h"

#include <future>
#include <map>
#include <mutex>
#include <optional>

#include "extract/digest/digests.h"
#include "extract/walk/item_text.h"
#include "index/write/invert/run_builder.h"
#include "index/write/merge/segment_writer.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace extract;
using namespace index;

std::vector<RunSummary> write_runs(const std::string& folder, const std::vector<Values>& items,
                                   const IndexShape& shape, Random& random) {
    std::vector<RunSummary> runs;
    std::optional<RunBuilder> run;
    const auto commit = [&] {
        if (run) runs.push_back(std::move(*run).commit(folder));
        run.reset();
    };
    const auto add = [&](const Row& row) {
        if (!run) run.emplace(folder, "run-" + std::to_string(runs.size()), shape.schema);
        run->add(row);
        if (random.one_in(shape.rows_in_run)) commit();
    };

    ItemText text(shape.schema, shape.part_size);
    for (size_t number = 0; number < items.size(); ++number) {
        const Item item{.id = id_for(number),
                        .family = id_for(number),
                        .path = std::to_string(number),
                        .size = number * 1000};
        text.reset([&](uint64_t, std::string_view document) { add({item, true, document}); });
        for (const auto& [field, value] : items[number]) {
            text.begin_value(field);
            text.append(value);
        }
        add({item, false, text.finish({}, 0)});
    }
    commit();
    return runs;
}

SegmentRecord merge(const std::string& folder, const SegmentPlan& plan, const IndexShape& shape) {
    const size_t team_size = shape.team_size;
    std::mutex mutex;
    std::map<std::string, uint64_t> counters;
    const auto reserve = [&](std::string_view table, uint64_t count) {
        const std::lock_guard lock(mutex);
        return (counters[std::string(table)] += count) - count;
    };
    std::vector<std::future<SegmentShare>> members(team_size);
    for (size_t number = 0; number < team_size; ++number) {
        members[number] = std::async(std::launch::async, [&, number] {
            return merge_share(folder, shape.schema, plan, {number, team_size, reserve, [](uint64_t) {}});
        });
    }
    std::vector<SegmentShare> shares(team_size);
    for (size_t number = 0; number < team_size; ++number) shares[number] = members[number].get();
    return join_segment(folder, plan, shares);
}

}  // namespace

ItemId id_for(size_t number) {
    return source_id(std::to_string(number));
}

Manifest build_index(const std::string& folder, const std::vector<Values>& items, const IndexShape& shape,
                     Random& random) {
    for (const std::string_view name : {layout::text, layout::catalog}) make_folders(join_path(folder, name));
    std::vector<SegmentPlan> plans(1);
    for (const RunSummary& run : write_runs(folder, items, shape, random)) {
        if (plans.back().run_paths.size() == shape.runs_in_segment) plans.emplace_back();
        plans.back().run_paths.push_back(run.path);
        plans.back().record.runs.push_back(run.record);
    }
    Manifest manifest{.schema = shape.schema};
    for (SegmentPlan& plan : plans) {
        plan.record.name = std::to_string(manifest.segments.size());
        manifest.segments.push_back(merge(folder, plan, shape));
    }
    return manifest;
}

}  // namespace windrow
