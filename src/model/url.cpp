#include "model/url.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"

namespace windrow::inline model {

std::string_view bucket_of(std::string_view url) {
    url.remove_prefix(s3_scheme.size());
    return url.substr(0, url.find('/'));
}

std::string_view key_of(std::string_view url) {
    return url.substr(std::min(url.size(), s3_scheme.size() + bucket_of(url).size() + 1));
}

std::string canonical_place(const std::string& given) {
    if (!is_url(to_lower(given))) return canonical_path(given);
    std::string url = std::string(s3_scheme) + given.substr(s3_scheme.size());
    const std::string_view bucket = bucket_of(url);
    const auto fits = [](char c) { return is_alphanumeric(c) || c == '-' || c == '.' || c == '_'; };
    // The URL is not quoted, as this is where some tools take a secret.
    if (bucket.empty() || !is_alphanumeric(bucket[0]) || !std::ranges::all_of(bucket, fits)) {
        throw UsageError(
            "an S3 URL is s3://BUCKET/PREFIX; the endpoint and credentials go in AWS_ENDPOINT_URL, "
            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    if (url.ends_with('/')) url.pop_back();
    return url;
}

}  // namespace windrow::inline model
