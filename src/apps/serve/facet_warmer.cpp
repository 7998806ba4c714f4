#include "apps/serve/facet_warmer.h"

#include "base/stop.h"

namespace windrow::apps {
namespace {

constexpr uint64_t least_items = 20'000;
/// Their facets take about 400 MB.
constexpr uint64_t most_items = 10'000'000;
/// Finding duplicates takes more memory for an item than its facets do.
constexpr uint64_t most_items_to_fold = 3'000'000;

void read_all_facets(const Reader& reader) {
    search::Hits all;
    all.reserve(reader.index.live_items());
    reader.index.for_each_item([&](RowRef item) { all.push_back({item}); });
    std::vector<search::Facet> facets = {{"type"}, {"folder"}};
    for (const char* name : {"language", "cluster"}) {
        if (reader.index.schema().find_column(name) != nullptr) facets.push_back({name, true});
    }
    for (const search::Facet& facet : facets)
        reader.snapshot.facets.count(reader.index, throw_if_stopped, all, facet);
    if (all.size() <= most_items_to_fold)
        reader.snapshot.facets.find_all_copies(reader.index, throw_if_stopped, all);
}

}  // namespace

void FacetWarmer::warm(const Reader& reader) {
    const uint64_t items = reader.index.live_items();
    if (items < least_items || items > most_items || reader.snapshot.folder.remote() != nullptr) return;
    const std::scoped_lock lock(mutex_);
    const bool is_busy =
        work_.valid() && work_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    if (is_busy || serial_ == reader.snapshot.serial) return;
    serial_ = reader.snapshot.serial;
    // Whatever goes wrong here, a request will meet and report.
    work_ = std::async(std::launch::async, [this] { readers_.lend(read_all_facets); });
}

}  // namespace windrow::apps
