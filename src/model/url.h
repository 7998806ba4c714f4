#pragma once

#include <string>
#include <string_view>

// A source is a path, or "s3://BUCKET/KEY" with the key's own bytes.
namespace windrow {

constexpr std::string_view s3_scheme = "s3://";

constexpr bool is_url(std::string_view source) {
    return source.starts_with(s3_scheme);
}

/// These two require is_url.
std::string_view bucket_of(std::string_view url);
std::string_view key_of(std::string_view url);

/// As canonical_path, for what a user gave as a path or a URL. Throws UsageError.
std::string canonical_place(const std::string& given);

}  // namespace windrow
