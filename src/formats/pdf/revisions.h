#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "formats/pdf/objects.h"

// A PDF is often changed by appending to it, so the file still holds what a later revision replaced. These
// classes tell what an earlier revision has that the later ones lack.
namespace windrow::formats {

/// The lines of text that have been read.
class KnownLines {
  public:
    /// Returns whether any was new.
    bool add(std::string_view text);

  private:
    std::unordered_set<uint64_t> hashes_;
};

/// The streams that pages draw: their contents, forms and pictures.
class KnownStreams {
  public:
    /// Takes the pages of a revision. Returns the numbers of those that draw a stream that no revision given
    /// before draws.
    std::vector<size_t> add(const std::vector<Object>& pages);

  private:
    bool is_new(const Object& stream);
    bool has_new_object(const Object& resources, int depth);

    std::unordered_set<int64_t> offsets_;
    std::unordered_set<int64_t> new_offsets_;
    /// For each dictionary of XObjects in the current revision: itself, and whether it leads to a new stream.
    std::unordered_map<const pdf_obj*, std::pair<Object, bool>> verdicts_;
};

}  // namespace windrow::formats
