#include "apps/serve/job_order.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "apps/serve/http.h"
#include "apps/serve/json_body.h"
#include "base/ascii.h"
#include "base/file.h"
#include "base/utf8.h"
#include "index/format/manifest.h"
#include "search/syntax/query.h"

namespace windrow::apps {
namespace {

constexpr uint64_t most_nodes = 10'000;

JobOrder parse(const std::string& json) {
    const JsonBody body(json, "a job", R"({"kind": "index", "paths": ["mail"]})",
                        {"kind", "paths", "custodian", "query", "tags", "ocr_tag", "nodes"});
    return {.kind = body.text("kind"),
            .paths = body.texts("paths"),
            .custodian = body.text("custodian"),
            .query = body.text("query"),
            .tags = body.texts("tags"),
            .ocr_tag = body.text("ocr_tag"),
            .nodes = body.number("nodes", 1, most_nodes).value_or(0)};
}

void check_tag(const std::string& tag, const JobRules& rules) {
    const auto is_plain = [](char c) { return is_alphanumeric(c) || c == '_' || c == '-' || c == '.'; };
    if (tag.empty() || !std::ranges::all_of(tag, is_plain))
        throw UsageError(fmt::format("`{}` is not a tag, which has only letters, digits, _, - and .", tag));
    if (rules.batch_script.empty() && std::ranges::count(rules.tags, tag) == 0)
        throw UsageError(fmt::format("jobs run on this machine, which lacks the tag `{}`", tag));
}

}  // namespace

std::string resolve_source(const std::string& path, const JobRules& rules) {
    const std::string whole = path.starts_with('/') ? path : join_path(rules.sources, path);
    const std::unique_ptr<char, decltype(&std::free)> real(::realpath(whole.c_str(), nullptr), std::free);
    if (path.empty() || !real || !is_within(real.get(), rules.sources))
        throw HttpError(Http::forbidden,
                        fmt::format("there is no `{}` in the folder that jobs may read", path));
    return real.get();
}

JobOrder read_job_order(const std::string& json, const JobRules& rules) {
    const JobOrder order = parse(json);
    if (order.kind == "index") {
        if (order.paths.empty() || !order.query.empty())
            throw UsageError("an index job takes `paths`, and no `query`");
        for (const std::string& path : order.paths) resolve_source(path, rules);
    } else if (order.kind == "ocr") {
        if (!order.paths.empty() || !order.custodian.empty())
            throw UsageError("an OCR job takes a `query`, and no `paths` or `custodian`");
        search::parse_query(order.query, index::read_schema(rules.index).value_or(Schema()));
    } else {
        throw UsageError("`kind` is index or ocr");
    }
    for (const std::string& tag : order.tags) check_tag(tag, rules);
    if (!order.ocr_tag.empty()) check_tag(order.ocr_tag, rules);
    if (order.nodes > 1 && rules.batch_script.empty()) throw UsageError("jobs run on this machine alone");
    return order;
}

std::vector<std::string> arguments_for(const JobOrder& order, const JobRules& rules) {
    std::vector<std::string> words = {
        order.kind, order.kind == "ocr" ? rules.index : "--output=" + rules.index, "--json"};
    const auto add_option = [&](std::string_view name, const std::string& value) {
        if (!value.empty()) words.push_back(fmt::format("--{}={}", name, value));
    };
    if (order.kind == "index") add_option("confine", rules.sources);
    add_option("job", rules.job_file);
    add_option("passwords", rules.passwords);
    add_option("custodian", order.custodian);
    add_option("tags", fmt::to_string(fmt::join(rules.tags, ",")));
    add_option("steer", order.ocr_tag.empty() ? "" : "ocr=" + order.ocr_tag);
    words.emplace_back("--");
    if (order.kind == "ocr") words.push_back(order.query);
    for (const std::string& path : order.paths) words.push_back(resolve_source(path, rules));
    return words;
}

}  // namespace windrow::apps
