#pragma once

#include <string>

#include "base/error.h"
#include "extract/sandbox/channel.h"
#include "extract/source/source_reader.h"
#include "model/content.h"

namespace windrow::extract {

/// Holds one file of a production at a time.
class OpenedFile {
  public:
    /// The path must be canonical. The result is valid until the next call. Throws Trouble (unreadable).
    Content open(const std::string& path, uint64_t size) {
        try {
            file_ = open_source(path, true);
        } catch (const SystemError& error) {
            throw_as_trouble(error);
        }
        const Content content(file_, size);
        return size > largest_item_in_memory ? content : Content(content.read(0, size, buffer_));
    }

  private:
    File file_;
    std::string buffer_;
};

}  // namespace windrow::extract
