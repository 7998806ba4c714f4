#include "extract/walk/load_file_visit.h"

#include <fmt/core.h>

#include "base/activity.h"
#include "base/serial.h"

namespace windrow::extract {

Tags LoadFileVisit::read() {
    if (!work_item_.content) return {};
    const Doing doing(Activity::parsing);
    const bool is_poison = take_in_hand();
    start_hashing();
    if (is_poison) return {};
    item_.type = types::load_file;
    const ExtractSettings& settings = tools_.settings;
    try {
        Production production(
            item_.source, *work_item_.content,
            {settings.formats.schema, settings.formats.scratch, walk_.unit.version.load_file, settings.depth,
             [this] { walk_.host.checkpointer.poll(); }});
        heads_ = production.count_heads();
        production.for_each_row([this](ProducedRow& row) { visit_row(row); });
        findings_ = production.findings().to_meta();
        if (!findings_.empty()) item_.outcome = {Status::partial, production.findings().describe()};
    } catch (const Trouble& trouble) {
        item_.outcome = trouble.outcome();
    }
    if (!item_.outcome.ok()) print_diagnostic(fmt::format("{}: {}", item_.source, item_.outcome.reason));
    return {};
}

void LoadFileVisit::visit_row(ProducedRow& row) {
    if (row.number < progress().children) return;
    const std::string packed = pack(row.document);
    const ItemId id = child_id(item_.id, row.key);
    const ItemId family = row.parent_key ? child_id(item_.id, row.head_key) : id;
    const ItemId parent = !row.parent_key                  ? item_.id
                          : row.parent_key == row.head_key ? family
                                                           : child_id(item_.id, *row.parent_key);
    visit_or_donate(walk_,
                    {.item{.id = id,
                           .parent = parent,
                           .locator = row.number,
                           .source = item_.source,
                           .path = item_.path + "!/" + row.path,
                           .custodian = row.custodian.empty() ? item_.custodian : row.custodian},
                     .around{.depth = 1, .family = family},
                     .is_produced = true,
                     .content = Content(packed)},
                    level_number_ + 1, packed.size() <= largest_item_in_memory);
    ++progress().children;
    end_step(packed.size());
}

Meta LoadFileVisit::complete_item() {
    item_.children = heads_;
    return findings_;
}

}  // namespace windrow::extract
