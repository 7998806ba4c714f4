#include "apps/windrow/ranking_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/parsing.h"

namespace windrow::apps {
namespace {

double read_real(const Arguments& arguments, std::string_view option, double usual, double least,
                 double most) {
    std::optional<std::string> text = arguments.value(option);
    if (!text) return usual;
    std::ranges::replace(*text, ',', '.');
    const std::optional<double> value = exact_number<double>(trim(*text));
    if (value && *value >= least && *value <= most) return *value;
    throw UsageError(fmt::format("--{} takes a number from {} to {}", option, least, most));
}

}  // namespace

std::vector<Option> with_ranking_options(std::vector<Option> options) {
    options.insert(options.end(),
                   {{"model", "NAME", "rank by bm25, or by the language model dirichlet (bm25)"},
                    {"k1", "NUMBER", "how slowly BM25 tires of a repeated word (1.2)"},
                    {"b", "NUMBER", "how much BM25 favours short items, from 0 to 1 (0.75)"},
                    {"mu", "NUMBER", "the language model's smoothing, in words (1000)"},
                    {"feedback", "", "rank again, with the words of the best hits added"},
                    {"feedback-items", "N", "how many best hits (10)"},
                    {"feedback-terms", "N", "how many of their words (20)"},
                    {"feedback-weight", "NUMBER", "the share of the weight that those words get (0.5)"}});
    return options;
}

std::optional<search::RankingModel> read_ranking_model(const Arguments& arguments) {
    const auto is_given = [&](const Option& option) { return arguments.has(option.name); };
    if (std::ranges::none_of(with_ranking_options({{"keep-stop-words"}}), is_given)) return std::nullopt;
    search::RankingModel model{.keeps_stop_words = arguments.has("keep-stop-words")};
    const std::string name =
        to_lower(arguments.value("model").value_or(arguments.has("mu") ? "dirichlet" : "bm25"));
    if (name != "bm25" && name != "dirichlet")
        throw UsageError(fmt::format("--model is bm25 or dirichlet, not `{}`", name));
    if (name == "dirichlet") model.kind = search::RankingModel::Kind::dirichlet;
    if (name == "bm25" ? arguments.has("mu") : arguments.has("k1") || arguments.has("b"))
        throw UsageError("--k1 and --b go with bm25, and --mu with dirichlet");
    model.k1 = read_real(arguments, "k1", model.k1, 0, 100);
    model.b = read_real(arguments, "b", model.b, 0, 1);
    model.mu = read_real(arguments, "mu", model.mu, 1, 1e6);

    const auto is_for_feedback = [&](const auto& option) { return option.first.starts_with("feedback"); };
    if (std::ranges::none_of(arguments.options, is_for_feedback)) return model;
    constexpr uint64_t usual_items = 10;
    constexpr uint64_t most = 1000;
    model.feedback_items = arguments.number("feedback-items", usual_items);
    model.feedback_terms = arguments.number("feedback-terms", model.feedback_terms);
    model.feedback_weight = read_real(arguments, "feedback-weight", model.feedback_weight, 0, 1);
    if (std::max(model.feedback_items, model.feedback_terms) > most)
        throw UsageError(fmt::format("feedback takes up to {} items and terms", most));
    return model;
}

}  // namespace windrow::apps
