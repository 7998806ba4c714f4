#include "index/verify/verdict.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/format/unfinished.h"
#include "index/read/produced_volumes.h"
#include "index/tags/tag_log.h"
#include "index/verify/verify.h"

namespace windrow::index {

Verdict::Verdict(const VerifyRequest& request, const Folder& folder, const Manifest& manifest)
    : request_(request), folder_(folder), manifest_(manifest) {
    for (const std::string& sentence : describe_unfinished(folder)) print_diagnostic(sentence);
    if (!has_right_stub(folder, manifest))
        report(folder.path_of(layout::fulltext) + " is missing or wrong; `windrow index` writes it again");
    try {
        TagLog().catch_up(folder);
    } catch (const DamageError& error) {
        report(error.what());
    }
    try {
        read_produced_volumes(folder);
    } catch (const DamageError& error) {
        report(error.what());
    }
}

void Verdict::report(const std::string& problem) {
    ++problems_;
    print_line(request_.json ? JsonWriter().begin_object().key("problem").string(problem).end_object().take()
                             : printable_line(problem));
}

void Verdict::report_source(const std::string& problem) {
    ++source_problems_;
    report(problem);
}

bool Verdict::check_contents() {
    if (problems_ > 0) return false;
    const Index index(folder_, manifest_);
    const ReportProblem note = [this](const std::string& problem) { report(problem); };
    items_ = check_items(index, note);
    return true;
}

void Verdict::finish() const {
    // The manifest counts too.
    const uint64_t files = 1 + manifest_.files().size();
    if (request_.json) {
        JsonWriter json;
        json.begin_object().key("ok").boolean(problems_ == 0).key("problems").number(problems_);
        json.key("segments")
            .number(manifest_.segments.size())
            .key("files")
            .number(files)
            .key("items")
            .number(items_);
        if (natives) json.key("natives").number(*natives);
        if (sources) json.key("sources").number(*sources);
        print_line(json.end_object().take());
    } else if (problems_ == 0) {
        std::string checked = format_count(files, "file");
        if (natives) checked += (sources ? ", " : " and ") + format_count(*natives, "native");
        if (sources) checked += " and " + format_count(*sources, "source");
        print_line(fmt::format("{} is whole: {} in {}, {} checked.", printable_line(request_.index),
                               format_count(items_, "item"),
                               format_count(manifest_.segments.size(), "segment"), checked));
    }
    finish_output();
    if (problems_ > source_problems_) {
        throw Error(fmt::format("{} is damaged: {}; restore it from a copy, or index into a new folder",
                                request_.index, format_count(problems_, "problem")));
    }
    if (problems_ > 0)
        throw Error(fmt::format("{} is whole, but it differs from {}", request_.index,
                                format_count(problems_, "source")));
}

}  // namespace windrow::index
