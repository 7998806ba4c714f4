#pragma once

#include <string>
#include <vector>

#include "apps/serve/http.h"

namespace windrow::apps {

/// 128 random bits in hex.
std::string make_secret();

/// The token in a private file, which is made if it is not there.
std::string keep_token_in(const std::string& path);

/// Who may ask. There are no cookies: a browser would send them to every port of the host, and with the
/// requests that other sites forge.
struct Access {
    /// Empty to let anybody in.
    std::string token;
    /// The only token that may change tags; it may also read. Empty to let nobody change them.
    std::string review_token;
    /// The names, in lower case, by which the server may be reached, besides any IP address.
    std::vector<std::string> hosts;

    /// Throws if the request came by another name, as it does from a site that has pointed its own here.
    void check_host(const Request& request) const;
    bool admits(const Request& request) const;
    bool lets_review(const Request& request) const;
};

}  // namespace windrow::apps
