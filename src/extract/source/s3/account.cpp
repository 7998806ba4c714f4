#include "extract/source/s3/account.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/ascii.h"
#include "base/error.h"
#include "extract/source/s3/profile.h"

namespace windrow::extract::s3 {
namespace {

void check(Account& account) {
    if (!std::ranges::all_of(account.region,
                             [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; }))
        throw Error(fmt::format("`{}` is not an S3 region", account.region));

    std::string& endpoint = account.endpoint;
    if (endpoint.empty()) return;
    const std::string lower = to_lower(endpoint);
    if (!(lower.starts_with("https://") || lower.starts_with("http://")) ||
        endpoint.find_first_of("@?# ") != std::string::npos) {
        throw Error("the S3 endpoint must be https://HOST[:PORT] or http://HOST[:PORT], without credentials");
    }
    endpoint.erase(endpoint.find_last_not_of('/') + 1);
}

bool read_request_payer(const Profile& profile) {
    const std::string payer = first_of({variable("AWS_REQUEST_PAYER"), profile["request_payer"]});
    if (!payer.empty() && !equal_ignoring_case(payer, "requester"))
        throw Error(
            fmt::format("AWS_REQUEST_PAYER or request_payer can only be `requester`, not `{}`", payer));
    return !payer.empty();
}

}  // namespace

Account read_account() {
    constexpr uint64_t usual_attempts = 10;
    Profile profile = read_profile();
    Account account{
        .endpoint = first_of({variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL"),
                              profile.services["s3.endpoint_url"], profile["s3.endpoint_url"],
                              profile["endpoint_url"]}),
        .region = first_of(
            {variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"), profile["region"], "us-east-1"}),
        .ca_bundle = first_of({variable("AWS_CA_BUNDLE"), profile["ca_bundle"]}),
        .attempts = std::strtoull(first_of({variable("AWS_MAX_ATTEMPTS"), profile["max_attempts"]}).c_str(),
                                  nullptr, 10),
        .pays_for_requests = read_request_payer(profile)};
    if (account.attempts == 0) account.attempts = usual_attempts;
    check(account);
    return account;
}

}  // namespace windrow::extract::s3
