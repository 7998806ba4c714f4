#pragma once

#include <string>
#include <utility>

#include "base/file.h"
#include "model/parse_settings.h"
#include "model/sink.h"

namespace windrow::formats {

/// A file that a program or a library can open again, as /proc/self/fd/N.
///
/// A shared file system cannot reopen a file that has been unlinked, so there such a file keeps a name for as
/// long as this object lives. If the parser dies, its rank removes the name.
class ProgramFile {
  public:
    /// A new, empty file. Call check_writes once it is written.
    explicit ProgramFile(const ParseSettings& settings);
    /// The item's bytes. They are copied only if they must be.
    explicit ProgramFile(const Input& input);
    ProgramFile(ProgramFile&& other) noexcept
        : file_(std::move(other.file_)), has_name_(std::exchange(other.has_name_, false)) {}
    ~ProgramFile();

    const File& file() const { return file_; }

  private:
    void create(const ParseSettings& settings);

    File file_;
    bool has_name_ = false;
};

}  // namespace windrow::formats
