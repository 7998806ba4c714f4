#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

namespace windrow::inline base {

/// The mapped files of one index. A mapped page that has been read counts as the process's resident memory,
/// by which a scheduler may judge it, until it is released. Any thread may use the list.
class MappingList {
  public:
    void add(std::string_view mapping);
    void remove(std::string_view mapping);

    /// Releases all pages if 2 MiB have been mapped in since the last time. The pages stay in the
    /// system's cache, and pointers into them stay valid.
    void trim();

  private:
    std::mutex mutex_;
    std::map<const char*, size_t> sizes_;
    long faults_at_last_look_ = 0;
    std::optional<uint64_t> resident_after_release_;
};

}  // namespace windrow::inline base
