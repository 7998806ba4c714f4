#include "apps/serve/access.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/file.h"
#include "extract/charset/charset.h"

namespace windrow::apps {
namespace {

/// In a time that does not tell how much was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
    if (given.size() != secret.size()) return false;
    int difference = 0;
    for (size_t at = 0; at < secret.size(); ++at) difference |= secret[at] ^ given[at];
    return difference == 0;
}

}  // namespace

std::string make_secret() {
    std::array<char, 16> bytes{};
    if (::getentropy(bytes.data(), bytes.size()) != 0) throw SystemError("make", "a random token");
    return to_hex(bytes_of(bytes));
}

std::string keep_token_in(const std::string& path) {
    constexpr size_t shortest = 16;
    if (!path_exists(path)) {
        File file = File::open(path, O_WRONLY | O_CREAT | O_EXCL);
        file.write_at(0, make_secret() + '\n');
        file.close();
    }
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) throw SystemError("read", path);
    if (status.st_uid != ::geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
        throw UsageError(path + " must be yours alone; chmod 600 it");
    std::string token(trim(extract::to_utf8(read_file(path))));
    const auto fits_url = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; };
    if (token.size() < shortest || !std::ranges::all_of(token, fits_url))
        throw UsageError(path + " must hold one token of at least 16 letters, digits, - or _");
    return token;
}

void Access::check_host(const Request& request) const {
    // The port is free, since a tunnel may change it.
    const bool is_bracketed = request.host.starts_with('[');
    const std::string name = is_bracketed ? request.host.substr(1, request.host.find(']') - 1)
                                          : to_lower(request.host.substr(0, request.host.find(':')));
    in6_addr address{};
    if (::inet_pton(is_bracketed ? AF_INET6 : AF_INET, name.c_str(), &address) == 1) return;
    if (std::ranges::count(hosts, name) > 0) return;
    throw HttpError(Http::forbidden, "this server does not go by that name; start it with --host NAME");
}

bool Access::admits(const Request& request) const {
    return token.empty() || is_same_secret(request.token, token) || lets_review(request);
}

bool Access::lets_review(const Request& request) const {
    return !review_token.empty() && is_same_secret(request.token, review_token);
}

}  // namespace windrow::apps
