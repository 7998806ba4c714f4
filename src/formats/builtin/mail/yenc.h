#pragma once

#include <map>
#include <string>
#include <vector>

#include "extract/identify/window.h"
#include "formats/sdk/found_files.h"

namespace windrow::formats {

/// Decodes the yEnc blocks of one text, and joins those that are parts of one file.
class YencFiles {
  public:
    /// Decodes the block whose "=ybegin" line starts `range`. Returns where it ends.
    uint64_t read_block(extract::Window& window, Slice range, char line_end, std::string_view charset);
    void add_to(FoundFiles& files);

  private:
    struct Block {
        /// Where it lies in the file, from 0.
        uint64_t offset = 0;
        std::string bytes;
        /// Of the whole file, in hex, if the block states it.
        std::string file_checksum;
        Outcome outcome;
    };

    struct File {
        std::string name;
        uint64_t size;
        std::vector<Block> blocks = {};
    };

    std::vector<File> files_;
    /// The places in `files_` of those that come in parts, by their names and sizes.
    std::map<std::pair<std::string, uint64_t>, size_t> places_;
    size_t held_bytes_ = 0;
};

}  // namespace windrow::formats
