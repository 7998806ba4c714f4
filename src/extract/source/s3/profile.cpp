#include "extract/source/s3/profile.h"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "extract/charset/charset.h"

namespace windrow::extract::s3 {
namespace {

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
            const std::string_view written = trim(line.substr(equals + 1));
            // The quotes in a command are its own.
            const std::string value =
                key == "credential_process" ? std::string(written) : bare_value(written);
            if (value.empty() || !is_space(whole[0])) group = value.empty() ? key + '.' : "";
            if (!value.empty()) sections[section][group + key] = value;
        }
    }
    return sections;
}

}  // namespace

std::string Profile::operator[](const std::string& key) const {
    for (const Section* section : {&in_credentials_file, &in_config_file}) {
        if (const auto found = section->find(key); found != section->end()) return found->second;
    }
    return {};
}

Profile read_profile() {
    auto config = read_sections("AWS_CONFIG_FILE", "config");
    auto credentials = read_sections("AWS_SHARED_CREDENTIALS_FILE", "credentials");
    const std::string name = first_of({variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE"), "default"});
    if (name != "default" && !config.contains(name) && !credentials.contains(name))
        throw Error(
            fmt::format("neither the AWS credentials file nor the config file has a profile `{}`", name));
    Profile profile{credentials[name], config[name]};
    profile.services = config["services " + profile["services"]];
    return profile;
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return std::string(trim(value == nullptr ? "" : value));
}

std::string first_of(std::initializer_list<std::string> values) {
    const auto* found = std::ranges::find_if_not(values, &std::string::empty);
    return found == values.end() ? std::string() : *found;
}

}  // namespace windrow::extract::s3
