#include "pipeline/mining/item_annotator.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "analysis/words/periods.h"
#include "analysis/words/values.h"
#include "base/ascii.h"
#include "base/checksum.h"
#include "base/one_line.h"
#include "base/quantity.h"
#include "base/serial.h"
#include "base/spawn.h"
#include "base/stop.h"
#include "extract/charset/lists.h"
#include "search/mining/prose.h"

namespace windrow::pipeline {
namespace {

using search::WordedText;

/// Gathers one field's values from the answers about the pieces of a text.
class FieldValues {
  public:
    FieldValues(const JobField& field, const WordedText& text) : field_(field), text_(text) {}

    void add(const extract::Annotation& annotation, size_t offset) {
        if (field_.type == "span") return add_span(annotation, offset);
        std::optional<index::ColumnValue> value = read_column_value(annotation.text, field_);
        if (value && (field_.repeats || values_.empty()) && seen_.insert(value->text).second)
            values_.push_back(std::move(*value));
    }

    index::ColumnValues take() {
        if (field_.type != "span") return std::move(values_);
        const auto place = [](const index::ColumnValue& value) { return std::pair(value.first, value.last); };
        std::ranges::stable_sort(values_, {}, place);
        values_.erase(std::unique(values_.begin(), values_.end(),
                                  [&](const auto& a, const auto& b) { return place(a) == place(b); }),
                      values_.end());
        return std::move(values_);
    }

  private:
    /// A span takes in each word that it touches.
    void add_span(const extract::Annotation& annotation, size_t offset) {
        if (annotation.end == 0 && !annotation.text.empty())
            throw Trouble(Status::crashed,
                          fmt::format("it gave a string for `{}`, which takes [start, end]", field_.name));
        const std::vector<WordedText::Place>& words = text_.words();
        const auto first =
            std::ranges::upper_bound(words, offset + annotation.begin, {}, &WordedText::Place::end);
        const auto end =
            std::ranges::lower_bound(words, offset + annotation.end, {}, &WordedText::Place::begin);
        if (first < end)
            values_.push_back({on_one_line(trim(annotation.text)), static_cast<int64_t>(first->position),
                               static_cast<int64_t>(std::prev(end)->position)});
    }

    const JobField& field_;
    const WordedText& text_;
    index::ColumnValues values_;
    std::set<std::string> seen_;
};

}  // namespace

TimedAnnotator::TimedAnnotator(std::vector<std::string> command, const Settings& settings)
    : command_(std::move(command)),
      variables_(extract::resolve_variables(settings.extract.formats.annotator_environment)),
      usual_seconds_(settings.extract.parser.seconds) {}

extract::Annotations TimedAnnotator::ask(std::string_view text) {
    const auto ahead = answers_ahead_.find(text);
    return ahead != answers_ahead_.end() ? ahead->second : std::move(ask_all({text})[0]);
}

void TimedAnnotator::ask_ahead(const std::vector<std::string>& texts) {
    answers_ahead_.clear();
    if (texts.size() < 2) return;
    try {
        std::vector<extract::Annotations> answers = ask_all({texts.begin(), texts.end()});
        for (size_t at = 0; at < texts.size(); ++at) answers_ahead_[texts[at]] = std::move(answers[at]);
    } catch (const Trouble&) {
        // Each text is asked about again.
    }
}

std::vector<extract::Annotations> TimedAnnotator::ask_all(const std::vector<std::string_view>& texts) {
    constexpr uint64_t seconds_to_load_a_model = 300;
    seconds_allowed_ = usual_seconds_ + (running_ ? 0 : seconds_to_load_a_model);
    for (const std::string_view text : texts) seconds_allowed_ += 1 + extract::seconds_for(text);
    on_request_ = {};
    const auto watch = [this] {
        throw_if_stopped();
        if (on_request_.seconds() > static_cast<double>(seconds_allowed_))
            throw Trouble(Status::limit,
                          fmt::format("it gave no answer in {}", format_count(seconds_allowed_, "second")));
    };
    try {
        return (running_ ? *running_ : running_.emplace(command_, variables_, watch)).ask_all(texts);
    } catch (...) {
        running_.reset();
        // The signal that stops a job may have ended the annotator too.
        throw_if_stopped();
        throw;
    }
}

void TimedAnnotator::try_out() {
    try {
        ask("This sentence tests the annotator.");
    } catch (const Trouble& trouble) {
        throw Error(fmt::format("the annotator does not work: {}", trouble.what()));
    }
}

std::vector<index::ColumnValues> annotate_item(const index::Index& index, RowRef item,
                                               const std::vector<JobField>& fields,
                                               TimedAnnotator& annotator) {
    const WordedText text(index, index.rows_of(item), true);
    const size_t longest = extract::longest_request(fields);
    if (longest > extract::longest_piece && text.text().size() > longest)
        throw Trouble(Status::limit,
                      fmt::format("a field with one value needs the whole text, which is over {}",
                                  format_size(longest)));
    std::vector<FieldValues> gathered;
    gathered.reserve(fields.size());
    for (const JobField& field : fields) gathered.emplace_back(field, text);
    for (size_t offset = 0, size = 0; offset < text.text().size(); offset += size) {
        const std::string_view rest = std::string_view(text.text()).substr(offset);
        const std::string_view piece = rest.substr(0, size = extract::size_of_request(rest, longest));
        if (trim(piece).empty()) continue;
        extract::Annotations answer = annotator.ask(piece);
        for (size_t number = 0; number < fields.size(); ++number) {
            for (const std::string& key : fields[number].annotator) {
                for (const extract::Annotation& annotation : answer[key])
                    gathered[number].add(annotation, offset);
            }
        }
    }
    std::vector<index::ColumnValues> values;
    values.reserve(gathered.size());
    for (FieldValues& each : gathered) values.push_back(each.take());
    return values;
}

std::optional<index::ColumnValue> read_column_value(std::string_view text, const JobField& field) {
    index::ColumnValue value{on_one_line(trim(text))};
    if (field.type == "number")
        value.text =
            analysis::read_number(text, field.style.empty() ? analysis::styles::decimal_point : field.style)
                .text;
    if (field.type == "date") {
        const std::optional<Period> period = analysis::read_period(value.text, field.style);
        if (!period) return std::nullopt;
        value.first = period->first;
        value.last = period->last;
    }
    return value.text.empty() ? std::nullopt : std::optional(std::move(value));
}

std::string identify_annotator(const Annotation& annotation) {
    uint64_t hash = hash64(pack(annotation));
    for (const std::string& word : annotation.command) {
        const std::string path = word.starts_with('/')                ? word
                                 : &word == annotation.command.data() ? find_program(word)
                                                                      : "";
        if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
            extract::for_each_chunk_of_file(path,
                                            [&](std::string_view bytes) { hash = hash64(bytes, hash); });
    }
    return fmt::format("annotator {:016x}", hash);
}

}  // namespace windrow::pipeline
