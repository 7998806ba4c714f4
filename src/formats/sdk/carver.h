#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "model/sink.h"

// Finds files by their content alone. Each is a child with the flag `carved`, and its offset is its locator.
namespace windrow::formats {

/// The bytes to search. They are joined, so a file may go on from one range to the next.
struct CarvingSpace {
    /// In rising order, and apart.
    std::vector<Slice> ranges;
    /// The buffer comes filled with zeros.
    std::function<void(uint64_t offset, std::span<char> buffer)> read;
    /// Passes over what is known to be zeros.
    std::function<uint64_t(uint64_t offset)> next_data = std::identity();
    /// Whether a file that was found is one that the reader has given already.
    std::function<bool(uint64_t offset, const Content&)> is_repeat = {};
    /// Then files start only at sectors, and no other step indexes the plain text between them.
    bool is_disk = false;
    /// The space is searched a window at a time, which bounds both scratch and the cost of fetching a file.
    /// A file that starts in a window may reach `overlap` beyond it. Both are whole sectors.
    uint64_t window = uint64_t{2} << 30;
    uint64_t overlap = uint64_t{256} << 20;
};

struct CarvingResult {
    uint64_t files = 0;
    /// The first trouble. The other windows are searched all the same.
    Outcome outcome = {};
};

CarvingResult carve(const CarvingSpace& space, const Input& input, Sink& sink);

}  // namespace windrow::formats
