#include "extract/production/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "base/quantity.h"
#include "base/utf8.h"

namespace windrow::extract {
namespace {

struct Wording {
    std::string_view meta_name;
    std::string_view noun;
    std::string_view rest;
};

constexpr std::array<Wording, 7> wordings = {{
    {"ambiguous_dates", "date",
     " left out, as the file does not show whether the day or the month comes first (give --set "
     "date_order=month-first or day-first)"},
    {"gaps", "gap", " in the numbers"},
    {"overlaps", "overlap", " in the numbers"},
    {"absent_relatives", "relative", " without a row"},
    {"pages_without_rows", "document", " with pages in an OPT file but no row"},
    {"unread_dates", "date", " that cannot be read"},
    {"faulty_rows", "faulty row", ""},
}};

}  // namespace

void Findings::add(Kind kind, std::string example) {
    constexpr size_t most_examples = 10'000;
    constexpr size_t longest_example = 300;
    List& list = lists_.at(static_cast<size_t>(kind));
    if (++list.count > most_examples) return;
    if (example.size() > longest_example)
        example = example.substr(0, character_start(example, longest_example));
    list.examples.push_back(std::move(example));
}

std::string Findings::describe() const {
    constexpr size_t most_shown = 5;
    std::vector<std::string> sentences;
    for (size_t kind = 0; kind < lists_.size(); ++kind) {
        const List& list = lists_.at(kind);
        const Wording& wording = wordings.at(kind);
        if (list.count == 0) continue;
        sentences.push_back(fmt::format(
            "{}{}: {}{}", format_count(list.count, wording.noun), wording.rest,
            fmt::join(std::span(list.examples).first(std::min(most_shown, list.examples.size())), ", "),
            list.count > most_shown ? fmt::format(" and more in meta.{}", wording.meta_name) : ""));
    }
    return fmt::to_string(fmt::join(sentences, "; "));
}

Meta Findings::to_meta() const {
    Meta meta;
    for (size_t kind = 0; kind < lists_.size(); ++kind) {
        if (lists_.at(kind).count > 0)
            meta.push_back({std::string(wordings.at(kind).meta_name), lists_.at(kind).examples, true});
    }
    return meta;
}

}  // namespace windrow::extract
