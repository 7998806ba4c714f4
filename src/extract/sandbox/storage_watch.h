#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "model/status.h"

namespace windrow::extract {

/// A rank's watch on how storage treats one parser process and the programs that it runs.
class StorageWatch {
  public:
    StorageWatch();

    /// The variables that a parser needs in its environment: they load the read guard, and name the note of
    /// model/fault_note.h.
    std::vector<std::string> environment() const;
    /// Call it with each new parser before that reads a file.
    void watch(pid_t parser);
    /// Call it when the parser has ended, so that a program that outlives it signals no other process.
    void forget_parser();

    /// Whether the parser or one of its programs is at this moment held up by storage.
    bool is_waiting() const;
    /// For a parser that has died: `unreadable` if that was because a source failed, and nothing if it was
    /// not because of storage. Throws ScratchError if scratch failed.
    std::optional<Outcome> fault() const;

  private:
    File note_;
    pid_t parser_ = 0;
};

}  // namespace windrow::extract
