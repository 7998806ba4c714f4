#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "model/sink.h"

namespace windrow {

/// An image as The Sleuth Kit's programs open it.
struct DiskImage {
    /// Their name for its format.
    std::string format;
    std::string path;
    /// What `path` stands for, if it is Program::file_path.
    const File* file = nullptr;
    /// Of a split set, all of them.
    std::vector<std::string> volumes = {};
};

/// Gives the files of each file system in the image, and as a child each partition that has none it knows.
/// False, with nothing given, if it finds neither a file system nor partitions.
bool read_disk(const DiskImage& image, Sink& sink);

}  // namespace windrow
