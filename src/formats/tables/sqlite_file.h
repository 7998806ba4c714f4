#pragma once

#include <sqlite3.h>

#include "model/content.h"

namespace windrow::formats {

/// A database opened on an item's bytes. SQLite sees them through a file system of our own, which holds
/// nothing else and cannot be written, and it runs nothing that the database defines.
class SqliteFile {
  public:
    /// Only one may exist at a time.
    explicit SqliteFile(const Content& content);
    SqliteFile(const SqliteFile&) = delete;
    SqliteFile& operator=(const SqliteFile&) = delete;
    ~SqliteFile();

    sqlite3* database() const { return database_; }
    /// Whether it has fewer pages than its header says.
    bool is_cut() const;

  private:
    const Content& content_;
    sqlite3_vfs system_;
    sqlite3* database_ = nullptr;
};

}  // namespace windrow::formats
