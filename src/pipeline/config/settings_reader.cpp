#include "pipeline/config/settings_reader.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <toml++/toml.h>

#include <algorithm>
#include <fstream>

#include "base/ascii.h"
#include "base/error.h"
#include "base/quantity.h"
#include "extract/charset/charset.h"
#include "pipeline/config/setting_lists.h"

namespace windrow::pipeline {
namespace {

SettingList list_settings(Settings& settings) {
    SettingList all;
    for (const auto list : setting_lists) std::ranges::move(list(settings), std::back_inserter(all));
    return all;
}

void assign(const SettingList& all, Given given) {
    for (const Setting& setting : all) {
        const std::string_view key = setting.key;
        const size_t star = key.find('*');
        if (star == std::string_view::npos) {
            if (given.key == key) return setting.read(given);
        } else if (given.key.size() >= key.size() && given.key.starts_with(key.substr(0, star)) &&
                   given.key.ends_with(key.substr(star + 1))) {
            given.name = given.key.substr(star, given.key.size() - key.size() + 1);
            return setting.read(given);
        }
    }
    throw UsageError(fmt::format("there is no setting `{}`", given.key));
}

std::string text_of(const toml::node& node) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    throw UsageError("a setting is a whole number, true, false, text in quotes, or a list of such");
}

using Assignments = std::vector<std::pair<std::string, const toml::node*>>;

/// The tables of a list, as in [[inputs]], get their numbers for names: "inputs.1.path".
void flatten(const toml::node& node, const std::string& key, Assignments& assignments) {
    const std::string prefix = key.empty() ? key : key + '.';
    if (const toml::table* table = node.as_table()) {
        for (const auto& [name, member] : *table) flatten(member, prefix + to_lower(name.str()), assignments);
    } else if (node.is_array_of_tables()) {
        size_t number = 0;
        for (const toml::node& each : *node.as_array())
            flatten(each, prefix + std::to_string(++number), assignments);
    } else {
        assignments.emplace_back(key, &node);
    }
}

toml::table parse_toml(std::string_view text, const std::string& file) {
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw UsageError(fmt::format(R"({}:{}: {} (the file is TOML, with text in plain "quotes"))", file,
                                     error.source().begin.line, error.description()));
    }
}

/// Returns where each key stands, as the start of a message.
Origins apply_toml(const SettingList& all, std::string_view text, const std::string& file) {
    const toml::table table = parse_toml(text, file);
    Assignments assignments;
    flatten(table, {}, assignments);
    std::ranges::sort(assignments, {}, [](const auto& each) {
        return std::pair(each.second->source().begin.line, each.second->source().begin.column);
    });
    Origins origins;
    for (const auto& [key, node] : assignments) {
        Given given{key, {}, node->is_array(), file, node->source().begin.line};
        try {
            if (!given.is_list) {
                given.texts.push_back(text_of(*node));
            } else {
                for (const toml::node& element : *node->as_array()) given.texts.push_back(text_of(element));
            }
            assign(all, given);
            origins[key] = fmt::format("{}:{}: ", file, given.line);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}:{}: {}", file, given.line, error.what()));
        }
    }
    return origins;
}

}  // namespace

Settings default_settings() {
    constexpr std::string_view defaults =
#include "config/defaults.toml.inc"
        ;
    Settings settings;
    apply_toml(list_settings(settings), defaults, "config/defaults.toml");
    return settings;
}

Origins apply_settings_file(const SettingList& all, const std::string& path) {
    constexpr size_t largest = size_t{16} << 20;
    std::ifstream file(path, std::ios::binary);
    std::string text(largest + 1, '\0');
    text.resize(file.read(text.data(), largest + 1).gcount());
    if (text.size() > largest)
        throw UsageError(
            fmt::format("{} is over {}, so it is no file of settings", path, format_size(largest)));
    if (!file.eof()) throw SystemError("read", path);
    text = extract::to_utf8(text);
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    return apply_toml(all, text, path);
}

void apply_job_file(Settings& settings, const std::string& path) {
    for (auto& [key, origin] : apply_settings_file(list_settings(settings), path))
        settings.origins[key] = std::move(origin);
}

void locate_passwords(Settings& settings) {
    if (settings.passwords.empty()) return;
    struct stat status {};
    if (::stat(settings.passwords.c_str(), &status) != 0) throw SystemError("read", settings.passwords);
    if (!S_ISREG(status.st_mode))
        throw UsageError("the passwords must be in a regular file, which every rank reads");
    settings.passwords = canonical_path(settings.passwords);
}

void apply_setting(Settings& settings, std::string_view key, std::string_view value) {
    assign(list_settings(settings), {to_lower(trim(key)), {std::string(value)}});
    settings.origins[to_lower(trim(key))].clear();
}

std::vector<index::NamedValue> list_values(Settings settings) {
    std::vector<index::NamedValue> values;
    for (const Setting& setting : list_settings(settings))
        std::ranges::move(setting.show(), std::back_inserter(values));
    return values;
}

}  // namespace windrow::pipeline
