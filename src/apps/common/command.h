#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace windrow::apps {

struct Option {
    /// Such as "output,o" for one with a short form.
    std::string_view name;
    /// Empty for a switch.
    std::string_view value_name;
    std::string_view help;
    bool repeats = false;
};

constexpr Option json_option{"json", "", "print one JSON object a line"};
constexpr Option passwords_option{"passwords", "FILE", "passwords to try on locked files, one a line"};

/// A command line, checked against its command.
struct Arguments {
    std::vector<std::string> operands;
    std::map<std::string, std::vector<std::string>, std::less<>> options;

    bool has(std::string_view option) const { return options.contains(option); }
    std::optional<std::string> value(std::string_view option) const;
    uint64_t number(std::string_view option, uint64_t otherwise) const;
};

struct Command {
    std::string_view name;
    /// One operand for each word in capitals. "..." after the last lets it repeat, and one in brackets is
    /// optional.
    std::string_view operands;
    std::string_view summary;
    std::vector<Option> options;
    ExitStatus (*run)(const Arguments&);
};

/// Runs the command, or prints its help. Throws UsageError.
ExitStatus run_command(const Command& command, std::span<const std::string> words);

Command index_command();
Command search_command();
Command email_command();
Command items_command();
Command show_command();
Command report_command();
Command export_command();
Command status_command();
Command cancel_command();
Command verify_command();
Command reindex_command();
Command migrate_command();
Command move_command();
Command annotate_command();
Command cluster_command();
Command terms_command();
Command concordance_command();
Command ocr_command();
Command known_command();

}  // namespace windrow::apps
