#include <fmt/core.h>

#include <algorithm>

#include "apps/common/launch.h"
#include "apps/windrow/criteria_options.h"
#include "base/ascii.h"
#include "base/serial.h"
#include "index/remote/open_folder.h"
#include "pipeline/config/settings_reader.h"
#include "review/export/request.h"

namespace windrow::apps {
namespace {

/// It becomes part of file names, on any system.
bool is_plain_prefix(std::string_view prefix) {
    constexpr size_t longest = 64;
    return !prefix.empty() && prefix.size() <= longest && is_alphanumeric(prefix[0]) &&
           std::ranges::all_of(prefix,
                               [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; });
}

/// 0 if it is not given.
uint64_t positive_number(const Arguments& arguments, std::string_view option, uint64_t highest) {
    const uint64_t number = arguments.number(option, 0);
    if (arguments.has(option) && (number == 0 || number > highest))
        throw UsageError(fmt::format("--{} takes a number from 1 to {}", option, highest));
    return number;
}

ExitStatus run(const Arguments& arguments) {
    const review::Criteria criteria = read_criteria(arguments, true);
    require_query(criteria);
    if (arguments.has("explain"))
        return print_explanation(index::Index(index::open_folder(arguments.operands[0])), criteria,
                                 arguments.has("json"));

    if (arguments.value("output").value_or("").empty()) throw UsageError("-o DIR is missing");
    const std::optional<review::LoadFormat> format = find_named<review::LoadFormat>(
        review::load_format_names, to_lower(arguments.value("format").value_or("dat")));
    if (!format) throw UsageError("--format is dat, csv or jsonl");
    review::ExportRequest request{.index = arguments.operands[0],
                                  .folder = canonical_path(*arguments.value("output")),
                                  .criteria = criteria,
                                  .format = *format,
                                  .fields = arguments.value("fields").value_or(""),
                                  .date_format = arguments.value("date-format").value_or(""),
                                  .prefix = arguments.value("prefix").value_or(""),
                                  .start = positive_number(arguments, "start", 999'999'999'999),
                                  .digits = positive_number(arguments, "digits", 18),
                                  .with_natives = !arguments.has("no-natives"),
                                  .with_text = !arguments.has("no-text"),
                                  .json = arguments.has("json"),
                                  .settings = pipeline::default_settings()};
    if (arguments.has("prefix") && !is_plain_prefix(request.prefix))
        throw UsageError("--prefix starts with a letter or digit, and may go on with those and - _ .");
    if (arguments.has("date-format") && request.date_format.find('%') == std::string::npos)
        throw UsageError("--date-format is written as for strftime, such as %m/%d/%Y");
    request.settings.passwords = arguments.value("passwords").value_or("");
    pipeline::locate_passwords(request.settings);
    launch_worker("export", pack(request));
}

}  // namespace

Command export_command() {
    return {"export", "INDEX [QUERY...]", "Write the hits and their families for a review platform.",
            with_criteria_options(
                true, {{"output,o", "DIR", "a new folder for the delivery"},
                       {"format", "NAME", "of the load file: dat, csv or jsonl (dat)"},
                       {"fields", "LIST", "its columns, such as DOCID=BEGBATES,CUSTODIAN,meta.url"},
                       {"date-format", "FORM", "such as %m/%d/%Y (%Y-%m-%d, or that of --after)"},
                       {"prefix", "TEXT", "of the control numbers (WR-, or that of --after)"},
                       {"start", "N", "the first of them (1, or the next after --after)"},
                       {"digits", "N", "their width (9, or that of --after)"},
                       {"no-natives", "", "write no native files"},
                       {"no-text", "", "write no text files"},
                       passwords_option,
                       json_option}),
            run};
}

}  // namespace windrow::apps
