#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "review/production/unsynced_files.h"

namespace windrow::review {

/// The steps of an export that the ranks share. Each goes over the documents in batches.
enum class Pass : uint8_t { fetch, lay_out, write };

/// Where an export keeps its work until the volume is whole. It lies beside the volume's final place, so that
/// one rename delivers everything, and it outlasts a stop, so that the same command can go on.
class WorkFolder {
  public:
    /// What the work in the folder is for.
    struct Purpose {
        /// Of all that decides the volume's bytes, but for the first number.
        uint64_t hash = 0;
        uint64_t first_number = 0;

        auto members() { return std::tie(hash, first_number); }
    };

    explicit WorkFolder(const std::string& volume) : path_(volume + ".unfinished") {}

    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const { return join_path(path_, name); }
    /// The future volume. It has no load file until the end.
    std::string delivery() const { return *this / "delivery"; }
    std::string scratch() const { return *this / "scratch"; }
    /// For a document's native and its layout, until its pages are drawn.
    std::string staged_native(uint64_t serial) const { return staged(serial) + ".native"; }
    std::string staged_layout(uint64_t serial) const { return staged(serial) + ".layout"; }

    // Only the rank that holds the folder's claim calls these three.

    std::optional<Purpose> purpose() const;
    /// Discards all work.
    void start(const Purpose& purpose) const;
    std::set<uint64_t> finished_batches(Pass pass) const;

    void write_result(Pass pass, uint64_t batch, std::string_view bytes, UnsyncedFiles& files) const;
    /// Of a batch that any rank has finished.
    std::string read_result(Pass pass, uint64_t batch) const;
    /// Syncs the files, and only then records the batches as finished.
    void checkpoint(Pass pass, const std::vector<uint64_t>& batches, UnsyncedFiles& files) const;

  private:
    std::string staged(uint64_t serial) const;

    std::string path_;
};

}  // namespace windrow::review
