#include "review/production/batches.h"

#include "extract/identify/file_types.h"

namespace windrow::review {
namespace {

/// About a second's work.
constexpr uint64_t batch_weight = uint64_t{64} << 20;

uint64_t weigh(const PlannedDocument& document, uint64_t size, Pass pass, bool has_images) {
    constexpr uint64_t for_a_file = batch_weight / 1000;
    constexpr uint64_t for_a_page = batch_weight / 32;
    constexpr uint64_t for_each_byte_laid_out = 16;
    switch (pass) {
        case Pass::fetch: return for_a_file + size;
        case Pass::lay_out:
            return document.treatment == Treatment::drawn ? for_a_page + for_each_byte_laid_out * size
                                                          : for_a_file;
        case Pass::write: return has_images ? for_a_page * document.numbers() : for_a_file;
    }
    return 0;
}

/// The item that must be unpacked from its start to reach a family, or else the family's head.
ItemId unpacked_with(const Item& head, Lineages& lineages) {
    const std::vector<Item> above = lineages.above(head);
    const size_t outermost = !above.empty() && extract::is_sliceable(above.front().type) ? 1 : 0;
    return outermost < above.size() ? above[outermost].id : head.id;
}

}  // namespace

std::vector<Batch> cut_into_batches(const index::Index& index, const Plan& plan, Pass pass, bool has_images) {
    Lineages lineages(index);
    const auto head = [&](size_t family) { return index.item(plan[family].documents.front().row); };
    std::vector<Batch> batches;
    for (size_t family = 0; family < plan.size(); ++family) {
        const bool is_full = batches.empty() || batches.back().weight >= batch_weight;
        // A cut inside a compressed archive would have each batch unpack it again.
        if (is_full && (family == 0 || pass != Pass::fetch ||
                        unpacked_with(head(family - 1), lineages) != unpacked_with(head(family), lineages)))
            batches.push_back({family});
        batches.back().end = family + 1;
        for (const PlannedDocument& document : plan[family].documents) {
            const auto [catalog, row] = index.catalog(document.row);
            batches.back().weight += weigh(document, catalog.size(row), pass, has_images);
        }
    }
    return batches;
}

}  // namespace windrow::review
