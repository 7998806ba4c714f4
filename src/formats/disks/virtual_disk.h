#pragma once

#include <string>

#include "base/file.h"
#include "model/sink.h"

// The Sleuth Kit would open the files that a virtual disk names as its parents or parts. So such a disk is
// first made a raw image, with holes for its zeros.
namespace windrow {

struct RawImage {
    File file;
    /// False if the virtual disk is damaged, or needs other files.
    bool is_whole = false;
};

/// These throw Trouble (limit) for a disk far larger than its file.
RawImage flatten_vmdk(const Input& input, Sink& sink);
RawImage flatten_with_7z(const Input& input, Sink& sink, const std::string& format);

}  // namespace windrow
