#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "extract/source/s3/objects.h"

namespace windrow::index {

/// One object of an index, as a listing gave it.
struct ListedObject {
    std::string url;
    FileSignature signature;
    /// Set when a request finds it changed or gone.
    mutable std::atomic<bool> is_suspect = false;

    /// Waits for a range of any version of it. Throws RequestError.
    extract::s3::Bytes take_any_version(extract::s3::Fetch& fetch) const;
    /// The same for the listed version, so that the bytes of two are never mixed.
    std::string take(extract::s3::Fetch& fetch) const;
};

}  // namespace windrow::index
