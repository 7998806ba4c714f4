#pragma once

#include <span>
#include <string>

#include "base/error.h"
#include "extract/fetch/originals.h"
#include "extract/source/object_reader.h"
#include "extract/walk/work_item.h"
#include "model/work_unit.h"

namespace windrow::extract {

/// Opens a regular file without following a link, waiting on a FIFO or, if it may, moving the access time.
/// With `is_canonical`, it follows no link among the path's folders either.
File open_source(const std::string& path, bool is_canonical = false);

/// Throws Trouble (unreadable) for a file that has failed, unless the fault is the job's.
[[noreturn]] void throw_as_trouble(const SystemError& error);

/// Opens top-level files for the walker.
class SourceReader {
  public:
    /// With `natives_of`, a file that has a stored native in that index is read from there. `moves` are
    /// those of the job's index, and must outlive the reader.
    SourceReader(std::string password_file, const std::string& scratch,
                 const index::Index* natives_of = nullptr, std::span<const index::Move> moves = {})
        : password_file_(std::move(password_file)),
          objects_(scratch),
          moves_(moves),
          index_(natives_of),
          originals_(natives_of, scratch) {}

    /// Announces a later call of open.
    void expect(const WorkUnit& unit) {
        if (index_ == nullptr) objects_.expect(unit);
    }
    /// The content is valid until the next call.
    WorkItem open(const WorkUnit& unit);
    /// Of the file opened last. It is the work unit's, unless the unit is new and the file has changed since
    /// it was listed.
    const FileSignature& signature() const { return signature_; }
    /// Once the file is read: whether it kept its signature throughout.
    Outcome close(const WorkUnit& unit);

  private:
    /// Of the file that is open, which it opens first if there is none.
    FileSignature examine(const std::string& source);
    Content load(const WorkUnit& unit);
    /// Gives `file` its content. Returns false if it has no stored native.
    bool load_native(const WorkUnit& unit, WorkItem& file);

    std::string password_file_;
    ObjectReader objects_;
    std::span<const index::Move> moves_;
    const index::Index* index_;
    Originals originals_;
    std::string staged_path_;
    File file_;
    FileSignature signature_;
    std::string buffer_;
};

}  // namespace windrow::extract
