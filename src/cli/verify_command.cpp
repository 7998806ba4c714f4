#include <fmt/core.h>

#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "store/unfinished.h"
#include "verify/verify.h"

namespace windrow {
namespace {

ExitStatus run(const Arguments& arguments) {
    const std::string& folder = arguments.operands[0];
    const Manifest manifest = read_manifest(folder);
    for (const std::string& sentence : describe_unfinished(folder)) print_diagnostic(sentence);
    JsonWriter json;
    uint64_t problems = 0;
    const ReportProblem report = [&](const std::string& problem) {
        ++problems;
        print_line(arguments.has("json")
                       ? json.begin_object().key("problem").string(problem).end_object().take()
                       : printable_line(problem));
    };

    const uint64_t files = check_files(folder, manifest, report);
    uint64_t items = 0;
    // Nothing sound can be learnt from damaged files.
    if (problems == 0) {
        const Index index(folder, manifest);
        items = check_items(index, report);
        if (arguments.has("postings")) check_postings(index, report);
    }

    if (arguments.has("json")) {
        json.begin_object().key("ok").boolean(problems == 0).key("problems").number(problems);
        json.key("segments")
            .number(manifest.segments.size())
            .key("files")
            .number(files)
            .key("items")
            .number(items);
        print_line(json.end_object().take());
    } else if (problems == 0) {
        print(fmt::format("{} is whole: {} in {}, {} checked.\n", printable_line(folder),
                          format_count(items, "item"), format_count(manifest.segments.size(), "segment"),
                          format_count(files, "file")));
    }
    finish_output();
    if (problems > 0)
        throw Error(fmt::format("{} is damaged: {}; restore it from a copy, or index into a new folder",
                                folder, format_count(problems, "problem")));
    return exit_done;
}

}  // namespace

Command verify_command() {
    return {"verify",
            "INDEX",
            "Check that an index is whole.",
            {{"postings", "", "also compare both indexes with the stored text (slow)"}, json_option},
            run};
}

}  // namespace windrow
