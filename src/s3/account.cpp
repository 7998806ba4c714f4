#include "s3/account.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "text/charset.h"

namespace windrow::s3 {
namespace {

using Section = std::map<std::string, std::string>;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return std::string(trim(value == nullptr ? "" : value));
}

std::string first_of(std::initializer_list<std::string> values) {
    const auto* found = std::ranges::find_if_not(values, &std::string::empty);
    return found == values.end() ? std::string() : *found;
}

/// Without a comment after it, or quotes around it.
std::string bare_value(std::string_view value) {
    value = trim(value);
    value = trim(value.substr(0, std::min(value.find(" #"), value.find(" ;"))));
    const bool is_quoted =
        value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
    return std::string(is_quoted ? value.substr(1, value.size() - 2) : value);
}

/// A key that is indented under another, as services' settings are, is named "OTHER.KEY".
std::map<std::string, Section> read_sections(const char* path_variable, const char* usual_name) {
    const std::string path = first_of({variable(path_variable), variable("HOME") + "/.aws/" + usual_name});
    std::map<std::string, Section> sections;
    if (!path_exists(path)) return sections;
    std::string text = to_utf8(read_file(path));
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    std::ranges::replace(text, '\r', '\n');
    std::istringstream lines(text);
    std::string section;
    std::string group;
    for (std::string whole; std::getline(lines, whole);) {
        const std::string_view line = trim(whole);
        const size_t equals = line.find('=');
        if (line.starts_with('[')) {
            section = trim(line.substr(1, line.find(']') - 1));
            if (section.starts_with("profile "))
                section = std::string(trim(section.substr(section.find(' '))));
            sections.try_emplace(section);
            group.clear();
        } else if (equals != std::string_view::npos && is_letter(line[0])) {
            const std::string key = to_lower(trim(line.substr(0, equals)));
            const std::string value = bare_value(line.substr(equals + 1));
            if (value.empty() || !is_space(whole[0])) group = value.empty() ? key + '.' : "";
            if (!value.empty()) sections[section][group + key] = value;
        }
    }
    return sections;
}

void check(Account& account) {
    if (account.key.empty() != account.secret.empty())
        throw Error("S3 credentials are incomplete: they need both an access key id and a secret access key");
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    if (!std::ranges::all_of(account.key + account.secret + account.token, is_visible))
        throw Error("S3 credentials hold a space or another character that none can have");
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

}  // namespace

Account read_account() {
    constexpr uint64_t usual_attempts = 10;
    auto config = read_sections("AWS_CONFIG_FILE", "config");
    auto credentials = read_sections("AWS_SHARED_CREDENTIALS_FILE", "credentials");
    const std::string name = first_of({variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE"), "default"});
    if (name != "default" && !config.contains(name) && !credentials.contains(name))
        throw Error(
            fmt::format("neither the AWS credentials file nor the config file has a profile `{}`", name));
    Section& profile = credentials[name];
    profile.merge(config[name]);

    Account account{
        .endpoint = first_of({variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL"),
                              config["services " + profile["services"]]["s3.endpoint_url"],
                              profile["s3.endpoint_url"], profile["endpoint_url"]}),
        .region = first_of(
            {variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"), profile["region"], "us-east-1"}),
        .key = variable("AWS_ACCESS_KEY_ID"),
        .secret = variable("AWS_SECRET_ACCESS_KEY"),
        .token = variable("AWS_SESSION_TOKEN"),
        .ca_bundle = first_of({variable("AWS_CA_BUNDLE"), profile["ca_bundle"]}),
        .attempts = std::strtoull(first_of({variable("AWS_MAX_ATTEMPTS"), profile["max_attempts"]}).c_str(),
                                  nullptr, 10)};
    if (account.key.empty() && account.secret.empty()) {
        account.key = profile["aws_access_key_id"];
        account.secret = profile["aws_secret_access_key"];
        account.token = profile["aws_session_token"];
    }
    if (account.attempts == 0) account.attempts = usual_attempts;
    check(account);
    return account;
}

}  // namespace windrow::s3
