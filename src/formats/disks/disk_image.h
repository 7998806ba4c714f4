#pragma once

#include <string>
#include <vector>

#include "formats/disks/gaps.h"
#include "formats/sdk/program.h"

// The Sleuth Kit's licences do not combine with the GPL, so its programs are run and nothing is linked.
namespace windrow::formats {

/// An image as The Sleuth Kit's programs open it.
struct DiskImage {
    /// Their name for its format.
    std::string format;
    std::string path;
    /// What `path` stands for, if it is Program::file_path.
    const File* file = nullptr;
    /// Of a split set, all of them.
    std::vector<std::string> volumes = {};
    /// These two are of the virtual disk that it was made from.
    Outcome damage = {};
    Gaps gaps = {};

    Program start(std::vector<std::string> arguments, const std::string& last = {}) const {
        arguments.insert(arguments.end(), {"-i", format, path});
        if (!last.empty()) arguments.push_back(last);
        return start_as_given(std::move(arguments));
    }
    /// The arguments must name the image.
    Program start_as_given(std::vector<std::string> arguments) const;
};

/// Waits for its end.
bool succeeded(Program& program);

}  // namespace windrow::formats
