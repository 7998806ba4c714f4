#include "cli/settings_reader.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <variant>

#include "base/ascii.h"
#include "base/error.h"
#include "base/quantity.h"

namespace windrow {
namespace {

constexpr uint64_t kib = 1024;
constexpr uint64_t mib = kib << 10;
constexpr uint64_t tib = mib << 20;

struct Count {
    uint64_t& value;
    uint64_t least;
    uint64_t most;

    void read(std::string_view key, std::string_view text) const {
        const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
        if (error == std::errc() && end == text.end() && value >= least && value <= most) return;
        throw UsageError(fmt::format("{} takes a whole number from {} to {}, not `{}`", key, least,
                                     format_count(most), text));
    }
};

struct Size {
    uint64_t& value;
    uint64_t least;
    uint64_t most;

    void read(std::string_view key, std::string_view text) const {
        value = parse_size(text).value_or(UINT64_MAX);
        if (value >= least && value <= most) return;
        throw UsageError(fmt::format("{} takes a size such as 512M, from {} to {}, not `{}`", key,
                                     format_size(least), format_size(most), text));
    }
};

struct Switch {
    bool& value;

    void read(std::string_view key, std::string_view text) const {
        value = equal_ignoring_case(text, "true");
        if (!value && !equal_ignoring_case(text, "false"))
            throw UsageError(fmt::format("{} is true or false, not `{}`", key, text));
    }
};

struct Text {
    std::string& value;
    size_t longest;

    void read(std::string_view key, std::string_view text) const {
        if (text.size() > longest)
            throw UsageError(fmt::format("{} takes at most {}", key, format_count(longest, "byte")));
        value = text;
    }
};

struct Readers {
    std::string& value;

    void read(std::string_view key, std::string_view text) const {
        value = to_lower(text);
        if (value.empty() || value == "owner" || value == "group" || value == "all") return;
        throw UsageError(fmt::format("{} is owner, group or all, not `{}`", key, text));
    }
};

struct Setting {
    std::string_view key;
    std::variant<Count, Size, Switch, Text, Readers> target;
};

std::vector<Setting> list_settings(Settings& settings) {
    ExtractSettings& extract = settings.extract;
    return {
        {"ranks", Count{settings.ranks, 0, 4096}},
        {"memory", Size{settings.memory, 128 * mib, tib}},
        {"scratch", Text{settings.scratch, 4096}},
        {"custodian", Text{settings.custodian, 1000}},
        {"readers", Readers{settings.readers}},
        {"passwords", Text{settings.passwords, 4096}},
        {"strict", Switch{settings.strict}},
        {"prune", Switch{settings.prune}},
        {"ocr.enabled", Switch{extract.formats.ocr.enabled}},
        {"ocr.languages", Text{extract.formats.ocr.languages, 1000}},
        {"ocr.least_pixels_in_mail", Count{extract.formats.ocr.least_pixels_in_mail, 0, 1'000'000'000}},
        {"work.batch_files", Count{settings.batch_files, 1, 100'000}},
        {"work.slice_size", Size{extract.slice_size, kib, tib}},
        {"work.part_size", Size{extract.part_size, kib, 16 * mib}},
        {"work.commit_seconds", Count{settings.commit_seconds, 0, 1'000'000}},
        {"work.segment_words", Count{settings.segment_words, 100, 4'000'000'000}},
        {"limits.depth", Count{extract.depth, 0, 200}},
        {"limits.expansion", Size{extract.expansion, 0, 1024 * tib}},
        {"limits.expansion_ratio", Count{extract.expansion_ratio, 0, 1'000'000'000}},
        {"limits.parser_memory", Size{extract.parser.memory, 64 * mib, tib}},
        {"limits.parser_seconds", Count{extract.parser.seconds, 1, 1'000'000}},
        {"limits.parser_seconds_per_mib", Count{extract.parser.seconds_per_mib, 0, 1'000'000}},
    };
}

std::string text_of(const toml::node& node) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    throw UsageError("a setting is one whole number, true, false or text in quotes");
}

std::vector<std::string> command_in(const toml::node& node) {
    const toml::array* words = node.as_array();
    if (words == nullptr || !words->is_homogeneous<std::string>()) {
        throw UsageError(R"(a converter is written "type/name" = ["program", "argument", "{}"])");
    }
    std::vector<std::string> command;
    for (const toml::node& word : *words) command.push_back(text_of(word));
    return command;
}

void apply_table(Settings& settings, const toml::table& table, const std::string& prefix,
                 std::string_view origin) {
    for (const auto& [name, node] : table) {
        const std::string key = prefix + to_lower(name.str());
        if (node.is_table()) {
            apply_table(settings, *node.as_table(), key + '.', origin);
            continue;
        }
        try {
            if (prefix == "converters.") {
                settings.extract.formats.converters.push_back({to_lower(name.str()), command_in(node)});
            } else {
                apply_setting(settings, key, text_of(node));
            }
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}:{}: {}", origin, name.source().begin.line, error.what()));
        }
    }
}

void apply_toml(Settings& settings, std::string_view text, std::string_view origin) {
    try {
        apply_table(settings, toml::parse(text), {}, origin);
    } catch (const toml::parse_error& error) {
        throw UsageError(fmt::format("{}:{}: {} (a job file is TOML, in UTF-8)", origin,
                                     error.source().begin.line, error.description()));
    }
}

}  // namespace

Settings default_settings() {
    constexpr std::string_view defaults =
#include "config/defaults.toml.inc"
        ;
    Settings settings;
    apply_toml(settings, defaults, "config/defaults.toml");
    return settings;
}

void apply_job_file(Settings& settings, const std::string& path) {
    constexpr size_t largest = 16 * mib;
    std::ifstream file(path, std::ios::binary);
    std::string text(largest + 1, '\0');
    text.resize(file.read(text.data(), largest + 1).gcount());
    if (text.size() > largest)
        throw UsageError(fmt::format("{} is over {}, so it is no job file", path, format_size(largest)));
    if (!file.eof()) throw SystemError("read", path);
    apply_toml(settings, text, path);
    for (std::string* named : {&settings.scratch, &settings.passwords}) {
        if (!named->empty()) *named = std::filesystem::path(path).parent_path() / *named;
    }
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
    const std::vector<Setting> all = list_settings(settings);
    const auto setting = std::ranges::find(all, key, &Setting::key);
    if (setting == all.end()) throw UsageError(fmt::format("there is no setting `{}`", key));
    std::visit([&](const auto& target) { target.read(key, trim(value)); }, setting->target);
}

}  // namespace windrow
