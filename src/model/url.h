#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// A source is a path, or "s3://BUCKET/KEY" with the key's own bytes.
namespace windrow::inline model {

constexpr std::string_view s3_scheme = "s3://";

constexpr bool is_url(std::string_view source) {
    return source.starts_with(s3_scheme);
}

/// These two require is_url.
std::string_view bucket_of(std::string_view url);
std::string_view key_of(std::string_view url);

/// Whether any folder or prefix that holds a canonical path or URL, at any height, passes the test.
template <class Test>
bool any_place_above(std::string_view place, Test test) {
    while (place.size() > 1 && place.find('/') != std::string_view::npos) {
        place = place.substr(0, std::max<size_t>(place.rfind('/'), 1));
        if (test(place)) return true;
    }
    return false;
}

/// As canonical_path, for what a user gave as a path or a URL. Throws UsageError.
std::string canonical_place(const std::string& given);

}  // namespace windrow::inline model
