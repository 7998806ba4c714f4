#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <tuple>

#include "extract/item_text.h"
#include "extract/spool.h"
#include "model/item.h"
#include "model/parse_settings.h"
#include "model/source.h"
#include "parser/process.h"

namespace windrow {

struct ExtractSettings {
    uint64_t part_size = 0;
    uint64_t slice_size = 0;
    uint64_t depth = 0;
    /// All that lies below an item may total the first, plus the second times the item's size.
    uint64_t expansion = 0;
    uint64_t expansion_ratio = 0;
    ParserLimits parser;
    /// Without passwords or scratch until a rank adds them.
    ParseSettings formats;

    auto members() {
        return std::tie(part_size, slice_size, depth, expansion, expansion_ratio, parser, formats);
    }
};

class RowSink {
  public:
    virtual ~RowSink() = default;

    virtual void add(const Row& row) = 0;
    /// The piece is not finished, and the walker's bookmark accounts for every row added.
    virtual void checkpoint() = 0;
};

/// An item whose bytes are at hand.
struct Found {
    /// Without its family, kind, meta or count of children.
    Item item;
    /// Nothing if it has no bytes to parse. Its outcome says why.
    std::optional<Content> content;
    bool name_is_made_up = false;
    std::string charset = {};
    bool is_recovered = false;
};

/// Parses an item and all inside it, and gives their rows, children first. Each level of nesting has its own
/// parser process, so a crash costs one item and not the container that is streaming it.
class Walker {
  public:
    Walker(ExtractSettings settings, RowSink& rows) : settings_(std::move(settings)), rows_(rows) {}

    /// Starts a piece. Rows that the bookmark covers will not be given again.
    void start(Bookmark from);
    const Bookmark& bookmark() const { return bookmark_; }

    void walk(Found file);
    /// Gives the file's own row, and only counts its children.
    void walk_head(Found file);
    /// Gives only the children in a slice.
    void walk_slice(Found file, Slice slice);

  private:
    class Visit;

    struct Level {
        explicit Level(const ExtractSettings& settings)
            : parser(settings.parser, settings.formats),
              text(settings.part_size),
              child(settings.formats.scratch) {}

        ParserProcess parser;
        ItemText text;
        Spool child;
    };

    void add_row(const Row& row);

    ExtractSettings settings_;
    RowSink& rows_;
    std::deque<Level> levels_;
    Bookmark bookmark_;
    uint64_t unpacked_ = 0;
};

}  // namespace windrow
