#pragma once

#include <cstdint>
#include <string>

namespace windrow::s3 {

/// Where S3 is and who asks. The secret and the token must reach no message, file or command line.
struct Account {
    /// Without a final slash. Empty for Amazon's own.
    std::string endpoint;
    std::string region;
    /// Empty for anonymous access.
    std::string key;
    std::string secret;
    std::string token;
    std::string ca_bundle;
    uint64_t attempts = 0;
};

/// From the AWS environment variables, then the credentials file, then the config file. Nothing else is
/// asked: no metadata service, and no program that those files name.
Account read_account();

}  // namespace windrow::s3
