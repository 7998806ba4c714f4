#include "extract/source/s3/credentials.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "extract/source/s3/credential_process.h"
#include "extract/source/s3/profile.h"

namespace windrow::extract::s3 {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::system_clock;

bool are_given(const Credentials& credentials) {
    return !credentials.key.empty() || !credentials.secret.empty();
}

bool are_same(const Credentials& a, const Credentials& b) {
    return std::tie(a.key, a.secret, a.token) == std::tie(b.key, b.secret, b.token);
}

Credentials credentials_in(Section section) {
    return {.key = section["aws_access_key_id"],
            .secret = section["aws_secret_access_key"],
            .token = section["aws_session_token"]};
}

Credentials find_credentials() {
    Credentials found{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                      variable("AWS_SESSION_TOKEN")};
    if (are_given(found)) return found;
    const Profile profile = read_profile();
    const std::string command = profile["credential_process"];
    if (!command.empty() && !are_given(credentials_in(profile.in_credentials_file))) {
        found = run_credential_process(command);
    } else {
        Section both = profile.in_credentials_file;
        both.insert(profile.in_config_file.begin(), profile.in_config_file.end());
        found = credentials_in(std::move(both));
    }
    found.can_change = are_given(found);
    return found;
}

std::shared_ptr<const Credentials> read_credentials() {
    Credentials found = find_credentials();
    if (found.key.empty() != found.secret.empty())
        throw Error("S3 credentials are incomplete: they need both an access key id and a secret access key");
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    if (!std::ranges::all_of(found.key + found.secret + found.token, is_visible))
        throw Error("S3 credentials hold a space or another character that none can have");
    return std::make_shared<const Credentials>(std::move(found));
}

}  // namespace

CredentialCache::CredentialCache() : credentials_(read_credentials()) {
    plan_next_reading();
}

std::shared_ptr<const Credentials> CredentialCache::current() {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < next_reading_) return credentials_;
    try {
        read_again();
    } catch (const std::exception&) {
        // While the old ones last, the source has time to recover.
        if (Clock::now() >= credentials_->expiration.value_or(Credentials::Time::max())) throw;
    }
    plan_next_reading();
    return credentials_;
}

bool CredentialCache::renew(const Credentials& refused) {
    const std::lock_guard lock(mutex_);
    if (!are_same(*credentials_, refused)) return true;
    if (refused.can_change && Clock::now() >= no_renewal_before_) {
        renewal_failure_ = nullptr;
        try {
            read_again();
        } catch (const Error&) {
            // A file may be half written just now, but the failure of a process is news for the user.
            if (refused.are_from_process) renewal_failure_ = std::current_exception();
        }
        plan_next_reading();
        if (!are_same(*credentials_, refused)) return true;
        no_renewal_before_ = Clock::now() + 1s;
    }
    if (renewal_failure_) std::rethrow_exception(renewal_failure_);
    return false;
}

void CredentialCache::read_again() {
    // A file that is being rewritten can be empty, which must not make the job anonymous.
    if (std::shared_ptr<const Credentials> fresh = read_credentials(); are_given(*fresh))
        credentials_ = std::move(fresh);
}

void CredentialCache::plan_next_reading() {
    const Credentials::Time now = Clock::now();
    if (credentials_->expiration) {
        // Ten minutes before they expire. Nearer than twenty, when half of the time that is left has passed.
        const Clock::duration left = *credentials_->expiration - now;
        next_reading_ = now + std::max<Clock::duration>({left - 10min, left / 2, 1s});
    } else if (credentials_->can_change && !credentials_->are_from_process) {
        // A file does not say when its credentials expire, but it is cheap to read.
        next_reading_ = now + 1min;
    } else {
        next_reading_ = Credentials::Time::max();
    }
}

}  // namespace windrow::extract::s3
