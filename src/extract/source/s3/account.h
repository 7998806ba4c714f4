#pragma once

#include <cstdint>
#include <string>

namespace windrow::extract::s3 {

/// Where S3 is, and how to talk to it.
struct Account {
    /// Without a final slash. Empty for Amazon's own.
    std::string endpoint;
    std::string region;
    std::string ca_bundle;
    uint64_t attempts = 0;
    /// Whether the user accepts the charges of Requester Pays buckets.
    bool pays_for_requests = false;
};

/// From the AWS environment variables, and then the profile.
Account read_account();

}  // namespace windrow::extract::s3
