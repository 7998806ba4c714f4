#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "apps/common/launch.h"
#include "apps/windrow/criteria_options.h"
#include "base/ascii.h"
#include "base/serial.h"
#include "index/remote/open_folder.h"
#include "pipeline/config/settings_reader.h"
#include "review/export/form.h"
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

review::VolumeStyle read_style(const Arguments& arguments) {
    review::VolumeStyle style;
    for (const auto& [part, option] : review::style_options) {
        const auto given = arguments.options.find(option.substr(2));
        if (given == arguments.options.end()) continue;
        const std::vector<std::string>& values = given->second;
        const bool is_query = part == &review::VolumeStyle::natives && values.size() > 1;
        style.*part = is_query ? fmt::format("({})", fmt::join(values, ") OR ("))
                               : fmt::to_string(fmt::join(values, "\n"));
        if ((style.*part).empty() && part != &review::VolumeStyle::fields)
            throw UsageError(fmt::format("{} is empty", option));
    }
    // What is wrong is refused before any rank starts.
    const review::Form checked(style);
    return style;
}

ExitStatus run(const Arguments& given) {
    const Choices choices = apply_protocol(given);
    const Arguments& arguments = choices.arguments;
    const review::Criteria criteria = read_criteria(choices, true);
    require_query(criteria);
    if (arguments.has("explain"))
        return print_explanation(index::Index(index::open_folder(arguments.operands[0])), criteria,
                                 arguments.has("json"));

    if (arguments.value("output").value_or("").empty()) throw UsageError("-o DIR is missing");
    const std::optional<review::LoadFormat> format = find_named<review::LoadFormat>(
        review::load_format_names, to_lower(arguments.value("format").value_or("dat")));
    if (!format) throw UsageError("--format is dat, csv or jsonl");
    review::ExportRequest request{
        .index = arguments.operands[0],
        .folder = canonical_path(*arguments.value("output")),
        .criteria = criteria,
        .format = *format,
        .style = read_style(arguments),
        .prefix = arguments.value("prefix").value_or(""),
        .start = positive_number(arguments, "start", 999'999'999'999),
        .digits = positive_number(arguments, "digits", 18),
        .wants_images = arguments.has("images") && arguments.value("image-format") != "none",
        .with_natives = !arguments.has("no-natives"),
        .with_all_natives = arguments.has("all-natives"),
        .with_text = !arguments.has("no-text"),
        .json = arguments.has("json"),
        .settings = pipeline::default_settings()};
    if (arguments.has("prefix") && !is_plain_prefix(request.prefix))
        throw UsageError("--prefix starts with a letter or digit, and may go on with those and - _ .");
    if (request.with_all_natives && !request.with_natives)
        throw UsageError("give --all-natives or --no-natives, not both");
    request.settings.passwords = arguments.value("passwords").value_or("");
    pipeline::locate_passwords(request.settings);
    const uint64_t ranks = positive_number(arguments, "ranks", 65'536);
    launch_ranks("export", pack(request), ranks != 0 ? ranks : usual_ranks(request.settings.memory));
}

}  // namespace

Command export_command() {
    return {"export", "INDEX [QUERY...]", "Write the hits and their families for a review platform.",
            with_criteria_options(
                true,
                {{"output,o", "DIR", "a new folder for the delivery"},
                 {"format", "NAME", "of the load file: dat, csv or jsonl (dat)"},
                 {"fields", "LIST", "its columns, such as DOCID=BEGBATES,CUSTODIAN,meta.url"},
                 {"date-format", "FORM", "such as %m/%d/%Y (%Y-%m-%d, or that of --after)"},
                 {"prefix", "TEXT", "of the control numbers (WR-, or that of --after)"},
                 {"start", "N", "the first of them (1, or the next after --after)"},
                 {"digits", "N", "their width (9, or that of --after)"},
                 {"path-style", "NAME",
                  "in load files: slash, backslash, or volume for .\\VOL\\TEXT\\0001 (slash)"},
                 {"images", "", "write numbered page images and an OPT file, and natives only by type"},
                 {"image-format", "NAME", "tiff, tiff-jpeg to keep colour, pdf, or none"},
                 {"paper", "NAME", "of the pages: letter or a4 (letter)"},
                 {"legend", "TAG=TEXT", "stamp TEXT on documents with that tag; without TAG=, on all", true},
                 {"native", "QUERY", "what goes as a native with a slip sheet (sheets, sound and the like)",
                  true},
                 {"all-natives", "", "write every native beside its page images"},
                 {"no-natives", "", "write no native files"},
                 {"mail-format", "NAME", "of natives from a mail store: eml or msg (eml)"},
                 {"chat-format", "NAME", "of the natives of chats: zip or rsmf (zip)"},
                 {"no-text", "", "write no text files"},
                 {"ranks", "N", "processes to start, unless under srun or mpirun (one a core)"},
                 passwords_option,
                 json_option}),
            run};
}

}  // namespace windrow::apps
