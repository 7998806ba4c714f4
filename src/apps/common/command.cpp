#include "apps/common/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "base/output.h"
#include "base/parsing.h"

namespace windrow::apps {
namespace {

namespace po = boost::program_options;

void print_help(const Command& command) {
    print(fmt::format("Usage: windrow {} {} [OPTIONS]\n\n{}\n\n", command.name, command.operands,
                      command.summary));
    for (const Option& option : command.options) {
        const size_t comma = option.name.find(',');
        const std::string short_form =
            comma == std::string_view::npos ? "" : fmt::format("-{}, ", option.name.back());
        const std::string form =
            fmt::format("{}--{} {}", short_form, option.name.substr(0, comma), option.value_name);
        print(fmt::format("  {:<21}  {}\n", form, option.help));
    }
}

Arguments parse(const Command& command, std::span<const std::string> words) {
    po::options_description known;
    known.add_options()("help,h", "");
    for (const Option& option : command.options) {
        known.add_options()(std::string(option.name).c_str(),
                            new po::untyped_value(option.value_name.empty()), "");
    }
    // An abbreviation would break scripts as soon as a new option made it ambiguous.
    constexpr int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    po::command_line_parser parser({words.begin(), words.end()});
    const po::parsed_options parsed = parser.options(known).style(style).run();

    Arguments arguments;
    for (const po::option& given : parsed.options) {
        std::vector<std::string>& values =
            given.string_key.empty() ? arguments.operands : arguments.options[given.string_key];
        values.insert(values.end(), given.value.begin(), given.value.end());
    }
    return arguments;
}

void check(const Command& command, const Arguments& arguments) {
    for (const Option& option : command.options) {
        const auto given = arguments.options.find(option.name.substr(0, option.name.find(',')));
        if (given != arguments.options.end() && given->second.size() > 1 && !option.repeats) {
            throw UsageError(fmt::format("--{} is given more than once", given->first));
        }
    }
    const size_t wanted = 1 + std::ranges::count(command.operands, ' ');
    const size_t needed = wanted - std::ranges::count(command.operands, '[');
    const bool repeats = command.operands.find("...") != std::string_view::npos;
    const size_t given = arguments.operands.size();
    if (given < needed || (given > wanted && !repeats) || std::ranges::count(arguments.operands, "") > 0) {
        throw UsageError(fmt::format("usage: windrow {} {} [OPTIONS]", command.name, command.operands));
    }
}

}  // namespace

std::optional<std::string> Arguments::value(std::string_view option) const {
    const auto given = options.find(option);
    return given == options.end() ? std::nullopt : std::optional(given->second.at(0));
}

uint64_t Arguments::number(std::string_view option, uint64_t otherwise) const {
    const std::optional<std::string> text = value(option);
    if (!text) return otherwise;
    if (const std::optional<uint64_t> number = exact_number<uint64_t>(*text)) return *number;
    throw UsageError(fmt::format("--{} takes a whole number, not `{}`", option, *text));
}

ExitStatus run_command(const Command& command, std::span<const std::string> words) {
    Arguments arguments;
    try {
        arguments = parse(command, words);
    } catch (const po::error& error) {
        throw UsageError(fmt::format("{}; see `windrow {} --help`", error.what(), command.name));
    }
    if (arguments.has("help")) {
        print_help(command);
        return exit_done;
    }
    check(command, arguments);
    return command.run(arguments);
}

}  // namespace windrow::apps
