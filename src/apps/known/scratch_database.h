#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/file.h"

namespace windrow::apps {

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

/// Lets SQLite change a database without touching its file, which may have 200 GB and belongs to the user.
/// The pages that change go to a nameless file.
class ScratchDatabase {
  public:
    /// With an empty `base`, the database starts empty.
    ScratchDatabase(const std::string& base, const std::string& scratch_folder);
    ScratchDatabase(const ScratchDatabase&) = delete;
    ScratchDatabase& operator=(const ScratchDatabase&) = delete;
    ~ScratchDatabase();

    sqlite3* connection() const { return connection_.get(); }
    /// Throws the error of the files, if that is why a call of SQLite failed.
    void rethrow_file_error() const;

  private:
    struct Handle;

    void read(std::span<char> buffer, uint64_t offset) const;
    void write(std::string_view page, uint64_t offset);

    File base_;
    File scratch_;
    uint64_t size_ = 0;
    uint64_t page_size_ = 0;
    /// From a changed page's offset in the database to its offset in scratch.
    std::unordered_map<uint64_t, uint64_t> changed_;
    std::exception_ptr file_error_;

    std::string vfs_name_;
    sqlite3_vfs vfs_{};
    Database connection_{nullptr, sqlite3_close};
};

}  // namespace windrow::apps
