#pragma once

#include <initializer_list>
#include <map>
#include <string>

// The settings that Amazon's own tools share: environment variables, and profiles in two files.
namespace windrow::extract::s3 {

using Section = std::map<std::string, std::string>;

/// What the files say of the profile that the environment names. Keys are in lower case.
struct Profile {
    Section in_credentials_file;
    Section in_config_file;
    /// The section of the config file that the profile's `services` names.
    Section services;

    /// The credentials file goes first. Empty if neither file has the key.
    std::string operator[](const std::string& key) const;
};

Profile read_profile();

/// Empty if it is not set.
std::string variable(const char* name);

/// The first that is not empty.
std::string first_of(std::initializer_list<std::string> values);

}  // namespace windrow::extract::s3
