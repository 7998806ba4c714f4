#pragma once

#include <string>
#include <tuple>

namespace windrow::extract::s3 {

/// Some of what lies at a URL: the object with that key, and all below it as if it were a folder.
struct KeySpan {
    std::string url;
    /// Keys above the first, up to and with the second. Empty is no bound.
    std::string after;
    std::string until;
    /// The server's own mark for `after`, if it gave one.
    std::string token;

    auto members() { return std::tie(url, after, until, token); }
};

}  // namespace windrow::extract::s3
