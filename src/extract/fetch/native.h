#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/fetch/originals.h"
#include "extract/walk/extract_settings.h"
#include "extract/walk/spool.h"
#include "index/read/journal.h"
#include "model/item.h"

// Fetching items' bytes from their sources again.
namespace windrow::extract {

/// What to fetch of one item, starting from a top-level file.
struct Wanted {
    Item item;
    /// Else it only encloses what is wanted.
    bool is_taken = false;
    /// The caller's own number for it.
    uint64_t tag = 0;
    /// In the order of their locators.
    std::vector<Wanted> children = {};

    /// Asks for the last of a lineage, which runs from this item down.
    void add(const std::vector<Item>& lineage, uint64_t its_tag = 0);
};

/// Goes down a source's containers once, however many items are wanted.
class NativeFetcher {
  public:
    /// Gets only bytes that match the recorded SHA-256. They are valid until it returns.
    using Take = std::function<void(const Wanted&, const Content&)>;
    /// Gets each other wanted item, with a sentence for the user that names its source. It may throw.
    using Fail = std::function<void(const Wanted&, const std::string& why)>;

    /// With an index, its stored natives come before the sources.
    NativeFetcher(ExtractSettings settings, Take take, Fail fail, const index::Index* index = nullptr);

    /// Announces a later call of fetch, so that a small object can be on its way.
    void expect(const Item& source) { originals_.expect(source); }
    /// With `check_size`, a source whose size has changed gives nothing, even where its items are intact.
    void fetch(const Wanted& source, bool check_size = false);

  private:
    class Picker;
    class Finder;
    /// In the order of their locators.
    using Children = std::vector<const Wanted*>;

    struct Level {
        explicit Level(const ExtractSettings& settings)
            : parser(settings.parser, settings.formats), child(settings.formats.scratch) {}

        ParserProcess parser;
        Spool child;
    };

    void fetch_file(const Wanted& wanted, const Item& file, bool check_size);
    /// For the children of a load file or of one of its rows: each row's native is a file of its own.
    void fetch_produced(const Wanted& parent, bool check_size);
    /// `is_verified` says that the content is known to have the item's SHA-256.
    void visit(const Wanted& wanted, const Content& content, std::string_view charset, size_t depth,
               bool is_verified = false);
    void visit_children(const Wanted& parent, const Content& content, std::string_view charset, size_t depth);
    /// Why an item is not what the index says, as the rest of a sentence about its source.
    const std::string& explain_mismatch();
    void give_up(const Wanted& wanted, const std::string& cause);

    ExtractSettings settings_;
    Take take_;
    Fail fail_;
    const index::Index* index_;
    Originals originals_;

    // These describe the source that is being fetched.
    const Item* file_ = nullptr;
    std::optional<Content> content_;
    std::string local_path_;
    /// Set if other versions of the readers indexed it. They may have numbered or built its items
    /// differently.
    std::optional<index::VersionState> by_other_readers_;
    std::string mismatch_;

    std::deque<Level> levels_;
};

/// Fetches the last of a lineage, which runs from the top-level file down. Throws Error if it cannot.
void fetch_native(const std::vector<Item>& lineage, const ExtractSettings& settings,
                  const std::function<void(std::string_view)>& take, const index::Index* index = nullptr);

}  // namespace windrow::extract
