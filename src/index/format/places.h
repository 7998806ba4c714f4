#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/format/manifest.h"

// Segments never change, and ids come from paths. So a source keeps the path that was recorded for it, and
// the manifest's moves turn that into its present path and back. The two never collide: a new file at a place
// that others have left is recorded under a name such as "moved-1:/old/place/file". Only journal keys, the
// catalog's sources and the paths behind ids are recorded ones. Index gives and takes present paths.
namespace windrow::index {

std::string present_path(std::span<const Move> moves, std::string recorded);
std::string recorded_path(std::span<const Move> moves, std::string present);

/// Requires that `path` is `from` or lies within it.
std::string rebased(std::string_view path, std::string_view from, std::string_view to);

/// Finds the roots that are a path or hold it. It points into the roots.
class RootFinder {
  public:
    explicit RootFinder(std::span<const Root> roots);

    /// An inferred root counts only if there is no other. Null if there is none at all.
    const Root* outermost(std::string_view path) const;
    /// The custodian or time zone of the deepest root that has one, or empty.
    std::string inherited(std::string_view path, std::string Root::*member) const;

  private:
    /// Deepest first.
    std::vector<const Root*> holders_of(std::string_view path) const;

    std::map<std::string_view, const Root*> by_path_;
};

/// Adds a job's roots, which are sorted by path. A custodian or time zone replaces those of the roots within,
/// as it does for their files. A root that adds nothing to those around it is not kept.
void add_roots(std::vector<Root>& roots, std::span<const Root> given);

/// The roots go along, with their names, custodians and time zones.
void add_move(Places& places, const Move& move);

}  // namespace windrow::index
