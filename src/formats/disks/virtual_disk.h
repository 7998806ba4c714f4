#pragma once

#include <string>

#include "formats/disks/gaps.h"
#include "formats/sdk/program_file.h"
#include "model/sink.h"

// The Sleuth Kit would open the files that a virtual disk names as its parents or parts. So such a disk is
// first made a raw image, with holes for its zeros.
namespace windrow::formats {

struct RawImage {
    ProgramFile bytes;
    /// False if the virtual disk needs other files, or has damage that is not among the gaps.
    bool is_whole = false;
    Gaps gaps;
};

/// These throw Trouble (limit) for a disk far larger than its file.
RawImage flatten_vmdk(const Input& input, Sink& sink);
RawImage flatten_with_7z(const Input& input, Sink& sink, const std::string& format);
RawImage flatten_qcow_with_zstd(const Input& input);

/// 7z does not read these.
bool is_qcow_with_zstd(const Content& content);

}  // namespace windrow::formats
