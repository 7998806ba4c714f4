#pragma once

#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace windrow::extract::s3 {

/// Who asks. The secret and the token must reach no message, file or command line.
struct Credentials {
    using Time = std::chrono::system_clock::time_point;

    /// Empty for anonymous access.
    std::string key;
    std::string secret;
    std::string token;
    /// Only a credential_process states it.
    std::optional<Time> expiration;
    /// Whether reading them again can give others, as it cannot with environment variables.
    bool can_change = false;
    bool are_from_process = false;
};

/// Holds the credentials, and reads them again in time. They come from the environment, the credentials file,
/// the profile's credential_process or the config file, in that order, as in Amazon's own clients. No
/// metadata service is asked. Any thread may call it.
class CredentialCache {
  public:
    /// Throws Error if they cannot be read.
    CredentialCache();

    /// Throws Error if they have expired and no others can be read.
    std::shared_ptr<const Credentials> current();
    /// For when the server has refused credentials. Returns whether there are others now. Throws Error.
    bool renew(const Credentials& refused);

  private:
    void read_again();
    void plan_next_reading();

    std::mutex mutex_;
    std::shared_ptr<const Credentials> credentials_;
    Credentials::Time next_reading_;
    /// So that many refusals at once do not each run the process.
    Credentials::Time no_renewal_before_;
    std::exception_ptr renewal_failure_;
};

}  // namespace windrow::extract::s3
