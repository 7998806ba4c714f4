#include "apps/windrow/topics.h"

#include <fmt/format.h>
#include <rapidjson/document.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "base/error.h"
#include "extract/charset/lists.h"

namespace windrow::apps {
namespace {

constexpr size_t npos = std::string_view::npos;

struct Row {
    uint64_t line;
    std::string text;
};

class Topics {
  public:
    explicit Topics(const std::string& path) : path_(path) {}

    void add(uint64_t line, std::string_view number, const std::string& text) {
        number = trim(number);
        // Judgments give TREC's topic 051 as 51.
        if (has_padded_numbers && std::ranges::all_of(number, is_digit))
            number.remove_prefix(std::min(number.find_first_not_of('0'), number.size() - 1));
        if (number.empty() || std::ranges::any_of(number, is_space))
            refuse(line, "a topic needs a number, without spaces");
        if (!numbers_.emplace(number).second) refuse(line, fmt::format("topic {} comes twice", number));
        if (analysis::split_words(text).empty())
            refuse(line, fmt::format("topic {} has no words to search for", number));
        all.push_back({std::string(number), text});
    }

    [[noreturn]] void refuse(uint64_t line, const std::string& problem) const {
        throw UsageError(fmt::format("{}:{}: {}", path_, line, problem));
    }

    std::vector<Topic> all;
    bool has_padded_numbers = false;

  private:
    const std::string& path_;
    std::set<std::string> numbers_;
};

size_t find_tag(std::string_view text, const std::string& name, size_t from = 0) {
    return std::min(text.find('<' + name + '>', from), text.find('<' + name + ' ', from));
}

size_t find_topic(std::string_view text, size_t from) {
    size_t at = text.find("<top", from);
    while (at != npos && find_tag(text.substr(at, 7), "top") != 0 &&
           find_tag(text.substr(at, 7), "topic") != 0)
        at = text.find("<top", at + 1);
    return at;
}

/// Up to the next tag, as the oldest topics close none, and without the label that they start with.
std::string part_of(std::string_view topic, std::string_view lower, const std::string& name) {
    constexpr auto labels =
        std::to_array<std::string_view>({"number:", "topic:", "description:", "narrative:"});
    const size_t begin = lower.find('>', find_tag(lower, name));
    if (begin == npos) return {};
    std::string_view inside = trim(topic.substr(begin + 1, topic.find('<', begin) - begin - 1));
    for (const std::string_view label : labels) {
        if (equal_ignoring_case(inside.substr(0, label.size()), label)) inside.remove_prefix(label.size());
    }
    std::string text(inside);
    for (const std::string_view entity : {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"}) {
        for (size_t at = 0; (at = text.find(entity, at)) != npos;) text.replace(at, entity.size(), " ");
    }
    return text;
}

std::string_view number_attribute(std::string_view topic, std::string_view lower) {
    const std::string_view tag = lower.substr(0, lower.find('>'));
    const size_t quote = tag.find_first_of("\"'", std::min(tag.find(" number"), tag.find(" id")));
    return quote == npos ? "" : topic.substr(quote + 1, tag.find(tag[quote], quote + 1) - quote - 1);
}

void read_tagged(const std::string& text, const std::vector<std::string>& parts, Topics& topics) {
    const std::string lower = to_lower(text);
    uint64_t line = 1;
    for (size_t at = find_topic(lower, 0), counted = 0, next = 0; at != npos; counted = at, at = next) {
        line += std::count(&text[counted], &text[at], '\n');
        next = find_topic(lower, at + 1);
        const std::string_view topic = std::string_view(text).substr(at, next - at);
        const std::string_view lower_topic = std::string_view(lower).substr(at, next - at);
        std::string words;
        for (const std::string& part : parts) words += part_of(topic, lower_topic, part) + ' ';
        for (const char* usual : {"title", "query", "summary"}) {
            if (parts.empty() && trim(words).empty()) words = part_of(topic, lower_topic, usual);
        }
        const std::string number = part_of(topic, lower_topic, "num");
        topics.has_padded_numbers = !number.empty();
        topics.add(line, number.empty() ? number_attribute(topic, lower_topic) : number, words);
    }
}

void read_lines(const std::vector<Row>& rows, Topics& topics) {
    constexpr auto headings =
        std::to_array<std::string_view>({"id", "qid", "num", "number", "topic", "topic_id", "query_id"});
    const auto is_heading = [&](const Row& row) {
        const std::string_view text = trim(row.text).substr(row.text.starts_with('"') ? 1 : 0);
        return std::ranges::count(headings, to_lower(trim(text.substr(0, text.find_first_of("\t,;|\""))))) >
               0;
    };
    const auto heading = std::ranges::find_if(rows, is_heading);
    for (auto row = heading == rows.end() ? rows.begin() : heading + 1; row != rows.end(); ++row) {
        std::string_view text = trim(row->text);
        if (text.starts_with('#')) continue;
        if (text.starts_with('"')) text.remove_prefix(1);
        const size_t end = std::min(text.find_first_of("\t ,;|:\""), text.size());
        if (!std::ranges::any_of(text.substr(0, end), is_digit) && !text.substr(end).starts_with('\t'))
            topics.refuse(row->line, "a line is a topic's number, a tab and its words");
        topics.add(row->line, text.substr(0, end), std::string(text.substr(end)));
    }
}

/// As BEIR's queries.jsonl has them.
void read_json_lines(const std::vector<Row>& rows, Topics& topics) {
    for (const Row& row : rows) {
        if (trim(row.text).empty()) continue;
        rapidjson::Document topic;
        topic.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag>(row.text.c_str());
        if (topic.HasParseError() || !topic.IsObject())
            topics.refuse(row.line, "this line is not one JSON object");
        const auto first_of = [&](std::initializer_list<const char*> keys) -> std::string {
            for (const char* key : keys) {
                if (topic.HasMember(key) && topic[key].IsString()) return topic[key].GetString();
            }
            return {};
        };
        topics.add(row.line, first_of({"_id", "id", "qid", "query_id"}),
                   first_of({"text", "query", "question", "title"}));
    }
}

}  // namespace

std::vector<Topic> read_topics(const std::string& path, const std::vector<std::string>& parts) {
    std::vector<Row> rows;
    std::string text;
    uint64_t line = 1;
    extract::for_each_list_row(path, [&](const extract::ListRow& row) {
        rows.push_back({row.line, std::string(row.text)});
        text.append(row.line - std::min(line, row.line), '\n').append(row.text);
        line = row.line + std::ranges::count(row.text, '\n');
    });
    Topics topics(path);
    if (trim(text).starts_with('{')) {
        read_json_lines(rows, topics);
    } else if (find_topic(to_lower(text), 0) != npos) {
        read_tagged(text, parts, topics);
    } else {
        read_lines(rows, topics);
    }
    if (topics.all.empty()) topics.refuse(1, "there are no topics");
    return std::move(topics.all);
}

}  // namespace windrow::apps
