#include "search/match/path_filter.h"

#include <optional>

#include "base/utf8.h"
#include "index/read/collection_paths.h"
#include "index/read/row_reader.h"
#include "search/syntax/path_pattern.h"

namespace windrow::search {
namespace {

/// Reads the catalog for one item after another, on any thread.
class Catalog {
  public:
    explicit Catalog(const index::Index& index) : index_(index) {}

    index::RowReader& of(RowRef item) {
        const index::Segment& segment = index_.segments()[item.segment];
        return reader_ && &reader_->segment() == &segment ? *reader_ : reader_.emplace(segment);
    }

  private:
    const index::Index& index_;
    std::optional<index::RowReader> reader_;
};

/// Neighbouring rows mostly share their source and their folder, so it works on each of those once.
class PathTest {
  public:
    PathTest(const index::Index& index, const index::CollectionPaths& paths, const PathFilter& filter)
        : moves_(index.places().moves),
          paths_(paths),
          catalog_(index),
          pattern_(filter.value),
          is_for_folders_(filter.field == "folder") {}

    bool operator()(RowRef item) {
        index::RowReader& catalog = catalog_.of(item);
        const bool is_in_new_folder = enter(catalog.source(item.row).view());
        const Bytes bytes = catalog.path(item.row);
        const std::string_view path = bytes.view();
        if (!is_for_folders_) return fits(path);
        const std::string_view folder = path.substr(0, path.find_last_of("/\\") + 1);
        if (is_in_new_folder || folder != folder_) folder_fits_ = fits(folder_ = folder);
        return folder_fits_;
    }

  private:
    /// Returns whether the paths in this source start otherwise than those in the last.
    bool enter(std::string_view source) {
        if (source == source_) return false;
        const std::string present = index::present_path(moves_, source_ = source);
        std::vector starts = {paths_.start_of(present)};
        // A path from `source` or from a file manager must not find nothing.
        if (pattern_.is_anchored())
            starts.push_back(escape_stray_bytes(std::string_view(present).substr(0, present.rfind('/') + 1)));
        return std::exchange(starts_, starts) != starts;
    }

    bool fits(std::string_view rest) {
        return std::ranges::any_of(starts_, [&](const std::string& start) {
            fold_path(text_.assign(start).append(rest));
            return is_for_folders_ ? pattern_.fits_folder(text_) : pattern_.fits_path(text_);
        });
    }

    std::span<const index::Move> moves_;
    const index::CollectionPaths& paths_;
    Catalog catalog_;
    PathPattern pattern_;
    bool is_for_folders_;

    std::string source_;
    std::vector<std::string> starts_;
    std::string folder_;
    bool folder_fits_ = false;
    std::string text_;
};

}  // namespace

Plan plan_path_filter(const index::Index& index, const PathFilter& filter) {
    Plan plan{.kind = Plan::Kind::test};
    if (filter.field == "ext") {
        plan.make_test = [&index, pattern = ExtensionPattern(filter.value)] {
            return [&pattern, catalog = Catalog(index)](RowRef item) mutable {
                return pattern.fits(base_name(catalog.of(item).path(item.row).view()));
            };
        };
    } else {
        plan.make_test = [&index, &paths = index.collection_paths(), filter] {
            return PathTest(index, paths, filter);
        };
    }
    return plan;
}

}  // namespace windrow::search
