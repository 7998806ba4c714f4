#pragma once

#include <deque>
#include <optional>

#include "extract/digest/hashing.h"
#include "extract/identify/known_set.h"
#include "extract/sandbox/pool.h"
#include "extract/walk/donor.h"
#include "extract/walk/extract_settings.h"
#include "extract/walk/item_text.h"
#include "extract/walk/spool.h"
#include "extract/walk/unpack_budget.h"

namespace windrow::extract {

class ProductionFolder;

/// The buffers for the item in hand at one depth of nesting.
struct WalkLevel {
    explicit WalkLevel(const ExtractSettings& settings)
        : text(settings.formats.schema, settings.part_size), child(settings.formats.scratch) {}

    /// The parser that has this level's item, or had it last.
    const ParserProcess* parser = nullptr;
    ItemText text;
    Spool child;
    std::optional<Hashing> hashing;
};

/// What is costly to set up, and so is kept from one work unit to the next.
struct WalkTools {
    const ExtractSettings settings;
    const Steering steering;
    const std::unique_ptr<const KnownSet> known = open_known_set(settings.known);
    Digester digester = Digester();
    std::deque<WalkLevel> levels = {};
    ParserPool parsers{settings.parser, settings.formats};
    Thumbnailer thumbnailer{settings.thumbnails, settings.parser, settings.formats};
    /// The identity and the type of the last ZIP of which this rank has read a slice.
    std::pair<std::string, std::string> sliced_zip = {};
    /// Of the last load file of which this rank has read a row.
    std::shared_ptr<ProductionFolder> production = {};

    WalkLevel& level(size_t number) {
        return number < levels.size() ? levels[number] : levels.emplace_back(settings);
    }
};

/// What the visits of one work unit share.
struct Walk {
    Walk(const WorkUnit& given_unit, WalkHost given_host, WalkTools& given_tools)
        : unit(given_unit), host(given_host), tools(given_tools) {}

    const WorkUnit& unit;
    const WalkHost host;
    WalkTools& tools;
    UnitProgress progress = unit.start();
    UnpackBudget budget{tools.settings, unit, host.sharer};
    Donor donor{host.sharer};
    /// Set while the work items of a spill file are walked.
    std::optional<SpillReader> spill;
};

}  // namespace windrow::extract
