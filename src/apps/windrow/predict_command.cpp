#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "apps/common/item_output.h"
#include "apps/windrow/criteria_options.h"
#include "apps/windrow/tag_commands.h"
#include "base/output.h"
#include "base/quantity.h"
#include "index/remote/open_folder.h"
#include "index/tags/tagging.h"
#include "review/tags/estimate.h"
#include "review/tags/prediction.h"
#include "search/match/ranking.h"

namespace windrow::apps {
namespace {

std::string require_tag(const Arguments& arguments, std::string_view option) {
    const std::optional<std::string> name = arguments.value(option);
    if (!name) throw UsageError("give the two tags of the review: --yes TAG and --no TAG");
    return index::check_tag_name(*name);
}

/// Equal for all commands that are about one review of one scope.
std::string describe_question(const std::string& yes, const std::string& no,
                              const review::Selector& selector) {
    std::vector<std::string> parts;
    for (const review::Criterion& criterion : selector.criteria())
        parts.push_back(search::explain(criterion.query, selector.index().schema()));
    std::ranges::sort(parts);
    return fmt::format("{}\n{}\n{}", index::tag_key(yes), index::tag_key(no), fmt::join(parts, "\n"));
}

void print_estimate(const review::Estimate& of, bool as_json) {
    const auto [low, high] = of.left_interval;
    if (as_json) {
        JsonWriter json;
        json.begin_object().key("tag").string(of.tag).key("seed").number(of.seed);
        json.key("population").number(of.population).key("sample").number(of.sample);
        json.key("relevant_in_sample").number(of.relevant_in_sample).key("found").number(of.found);
        json.key("left").number(of.left).key("left_low").number(low).key("left_high").number(high);
        json.key("recall").real(of.recall(of.left)).key("recall_low").real(of.recall(high));
        return print_line(json.key("recall_high").real(of.recall(low)).end_object().take());
    }
    print_line(fmt::format("Sample  {}: {} of {} relevant, drawn from {} with seed {}", of.tag,
                           format_count(of.relevant_in_sample), format_count(of.sample),
                           format_count(of.population), of.seed));
    print_line(fmt::format("Found   {}", format_count(of.found)));
    print_line(fmt::format("Left    {}, with 95% confidence from {} to {}", format_count(of.left),
                           format_count(low), format_count(high)));
    // The bounds are rounded outwards, so that 99.96% never reads as a certain 100%.
    print_line(fmt::format("Recall  {:.1f}%, from {:.1f}% to {:.1f}%", 100 * of.recall(of.left),
                           std::floor(1000 * of.recall(high)) / 10, std::ceil(1000 * of.recall(low)) / 10));
}

ExitStatus run(const Arguments& arguments) {
    const std::string yes = require_tag(arguments, "yes");
    const std::string no = require_tag(arguments, "no");
    const bool as_json = arguments.has("json");
    const bool samples = arguments.has("sample");
    const uint64_t limit = arguments.number("limit", 10);
    if (samples && arguments.number("sample", 0) == 0) throw UsageError("--sample takes a number above 0");
    if (samples && arguments.has("estimate"))
        throw UsageError("give --sample, review its items, and then give --estimate");
    if (!samples && arguments.has("seed")) throw UsageError("--seed goes with --sample");
    if (samples && arguments.has("limit"))
        throw UsageError("a sample is listed whole, so it takes no --limit");

    const index::Index index(index::open_folder(arguments.operands[0]));
    std::optional<std::string> keys = arguments.value("fields");
    if (!keys && !as_json) keys = samples ? "id,path" : "id,score,path";
    ItemPrinter printer(index, keys, !samples);
    const auto print_item = [&](RowRef item, double score) {
        as_json ? printer.print_json(index, item, {score}) : printer.print_row(index, item, {score});
    };
    std::optional<review::Selector> selector(std::in_place, index, read_criteria(arguments, false));
    selector->warn();
    const review::Coding coding = review::read_coding(index, yes, no, selector->scope());
    const std::string question = describe_question(yes, no, *selector);
    if (!coding.both.empty())
        print_diagnostic(fmt::format("both tags are on {}, from which nothing is learnt",
                                     format_count(coding.both.size(), "item")));

    if (arguments.has("estimate")) {
        print_estimate(review::estimate_left(index, coding, question), as_json);
    } else if (samples) {
        // A `tag:` in the scope holds the tags as they were.
        selector.reset();
        const review::Sample sample = review::draw_sample(
            index, coding, question, arguments.number("sample", 0), arguments.number("seed", 1));
        for (const RowRef item : sample.items) print_item(item, 0);
        finish_output();
        print_diagnostic(
            fmt::format("tag:{} finds this sample of {}; review them all, and then give --estimate",
                        sample.tag, format_count(sample.items.size(), "item")));
    } else {
        if (coding.yes.empty())
            throw UsageError(fmt::format("nothing to learn from: first tag a relevant item `{}`", yes));
        for (const search::Hit& hit :
             search::rank(index, review::predict(selector->postings(), coding), limit))
            print_item(hit.item, hit.real_score());
    }
    return exit_done;
}

}  // namespace

Command predict_command() {
    std::vector<Option> options = {{"yes", "TAG", "the tag of the relevant items"},
                                   {"no", "TAG", "the tag of the other reviewed items"}};
    std::ranges::copy_if(
        with_criteria_options(false, {}), std::back_inserter(options), [](const Option& option) {
            return option.name == "within" || option.name == "syntax" || option.name == "timezone";
        });
    options.insert(options.end(), {{"limit", "N", "show N items, or all for 0 (10)"},
                                   {"fields", "LIST", "print only these, such as id,score,meta.subject"},
                                   {"sample", "N", "draw N of them at random, and tag them as a sample"},
                                   {"seed", "N", "the seed of that draw (1)"},
                                   {"estimate", "", "estimate from the reviewed sample how many are left"},
                                   json_option});
    return {"predict", "INDEX", "Rank the items that have neither tag, likeliest first.", options, run};
}

}  // namespace windrow::apps
