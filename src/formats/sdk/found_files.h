#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/sink.h"

namespace windrow::formats {

/// Holds the files that lie encoded in an item's text, such as those in data: URLs, until the item's other
/// children have been given. They then follow as children, so they change no other child's locator.
class FoundFiles {
  public:
    struct File {
        /// Its locator is set here, and a name is made up if it has none.
        Child child;
        std::string bytes;
        Outcome outcome = {};
    };

    static constexpr uint64_t first_locator = uint64_t{1} << 40;
    /// For all the files of an item together. A decoder need go no further than one byte past it.
    static constexpr size_t most_bytes = size_t{256} << 20;

    /// A file with the same name and bytes as an earlier one is left out.
    void add(File file);
    const std::vector<File>& all() const { return files_; }

    void give(Sink& sink) const;

    /// Calls `read`, and then gives the files, even if it has met damage.
    template <class Read>
    void give_after(Sink& sink, Read read) {
        try {
            read();
        } catch (const Trouble& trouble) {
            if (trouble.outcome().status != Status::unreadable) give(sink);
            throw;
        }
        give(sink);
    }

  private:
    std::vector<File> files_;
    /// Places in `files_`, by a hash of the name and the bytes.
    std::unordered_map<uint64_t, size_t> places_;
    size_t held_bytes_ = 0;
    /// The last file is the one that met the limit.
    bool is_full_ = false;
};

}  // namespace windrow::formats
