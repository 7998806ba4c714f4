#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/file_times.h"
#include "model/status.h"

namespace windrow::formats {

struct Entry {
    std::string name;
    /// What icat takes.
    std::string address;
    uint64_t size = 0;
    bool is_deleted = false;
    /// Why it has no bytes to read; else ok.
    Outcome obstacle = {};
    /// As fls gives them.
    FileTimes times = {};
};

/// Reads what `fls -r -m /` prints.
class Listing {
  public:
    /// `has_dot_entries` is for a run with `-a` as well, on a file system whose folders all have them.
    explicit Listing(bool has_dot_entries) : has_dot_entries_(has_dot_entries) {}

    /// None if the line is no file.
    std::optional<Entry> read(std::string_view line);
    /// The first live folder that could not be read, which fls passes over in silence. Ask at the end.
    const std::string& damaged_folder() const {
        return damaged_folder_.empty() ? unproven_folder_ : damaged_folder_;
    }

  private:
    bool has_dot_entries_;
    /// The folder of the last line, whose dot entries must come next.
    std::string unproven_folder_;
    std::string damaged_folder_;
};

}  // namespace windrow::formats
