#include <algorithm>
#include <array>
#include <optional>
#include <unordered_set>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/records/formats.h"
#include "formats/records/xml.h"
#include "formats/sdk/job_fields.h"

namespace windrow::formats {
namespace {

struct XmlPath {
    pugi::xpath_query nodes;
    std::optional<pugi::xpath_query> each = {};
};

using XmlRules = std::vector<FieldRule<XmlPath>>;

XmlRules make_xml_rules(const Schema& schema, std::span<const JobField> fields) {
    XmlRules rules = make_rules(schema, fields, &JobField::xpath, [](const std::string& text) {
        return XmlPath{pugi::xpath_query(text.c_str())};
    });
    for (FieldRule<XmlPath>& rule : rules) {
        const std::string& each = std::ranges::find(fields, rule.info.name, &JobField::name)->each;
        for (XmlPath& path : rule.paths) {
            if (!each.empty()) path.each.emplace(each.c_str());
        }
    }
    return rules;
}

/// For an article that no job speaks of.
const XmlRules& pubmed_rules(const Schema& schema) {
    static const XmlRules rules = make_xml_rules(
        schema,
        std::vector<JobField>{
            {.name = "title", .xpath = {"*/Article/ArticleTitle", "*/ArticleTitle", "*/Book/BookTitle"}},
            {.name = "author",
             .xpath = {"*/Article/AuthorList/Author", "*/AuthorList/Author"},
             .each = "concat(LastName, ' ', ForeName, CollectiveName)"},
            {.name = "date", .xpath = {"*/Article/Journal/JournalIssue/PubDate", "*/Book/PubDate"}},
        });
    return rules;
}

/// Whether the element only styles a part of a sentence, or of a word.
bool is_inline(pugi::xml_node element) {
    constexpr auto names = std::to_array<std::string_view>(
        {"i", "b", "u", "sub", "sup", "em", "strong", "span", "italic", "bold", "sc", "hi"});
    return std::ranges::count(names, std::string_view(element.name())) > 0;
}

/// Turns each run of white space into one space.
void collapse_spaces(std::string& text) {
    if (text.find('\n') == std::string::npos && text.find("  ") == std::string::npos) return;
    std::ranges::replace_if(text, is_space, ' ');
    text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
               text.end());
}

class XmlFields {
  public:
    XmlFields(pugi::xml_node root, Sink& sink, bool has_other_text)
        : root_(root), sink_(sink), writer_(sink), has_other_text_(has_other_text) {}

    void write(const FieldRule<XmlPath>& rule) {
        writer_.write(rule, [&](const XmlPath& path) {
            if (path.nodes.return_type() != pugi::xpath_type_node_set)
                return add(path.nodes.evaluate_string(root_));
            pugi::xpath_node_set nodes = path.nodes.evaluate_node_set(root_);
            nodes.sort();
            for (const pugi::xpath_node& found : nodes) take(rule, path, found);
        });
    }

    void write_other_text(bool with_attributes) {
        if (!has_other_text_) return;
        text_.clear();
        append_text(root_, '\n', with_attributes, taken_);
        sink_.value(Field::body, extract::is_utf8(text_) ? text_ : extract::to_utf8(text_, "utf-8"));
    }

    void finish() {
        write_key(sink_, record_key, writer_.key(), version_);
        writer_.finish();
    }

  private:
    using Nodes = std::unordered_set<const void*>;

    void take(const FieldRule<XmlPath>& rule, const XmlPath& path, const pugi::xpath_node& found) {
        const pugi::xml_node node = found.node();
        if (rule.is_key && writer_.key().empty()) version_ = node.attribute("Version").as_uint(1);
        if (path.each) return add(path.each->evaluate_string(found));
        if (has_other_text_ && rule.takes_text())
            taken_.insert(node ? static_cast<const void*>(node.internal_object())
                               : found.attribute().internal_object());
        text_ = found.attribute().value();
        append_text(node, ' ', false, {});
        collapse_spaces(text_);
        writer_.add(text_);
    }

    void add(std::string text) {
        collapse_spaces(text);
        writer_.add(text);
    }

    void append_text(pugi::xml_node top, char separator, bool with_attributes, const Nodes& left_out) {
        const auto separate = [&] {
            if (!text_.empty() && text_.back() != separator) text_ += separator;
        };
        const auto enter = [&](pugi::xml_node node) {
            const bool is_element = node.type() == pugi::node_element;
            // The parser drops the white space between two elements.
            if (is_element && (!is_inline(node) || node.previous_sibling().type() == pugi::node_element))
                separate();
            for (pugi::xml_attribute each = node.first_attribute(); each && with_attributes;
                 each = each.next_attribute()) {
                if (left_out.contains(each.internal_object()) ||
                    std::string_view(each.name()).starts_with("xmlns"))
                    continue;
                attributes_.append(each.value()) += separator;
            }
            if (!left_out.empty() && left_out.contains(node.internal_object())) return false;
            text_ += node.value();
            return true;
        };
        walk(top, enter, [&](pugi::xml_node node) {
            if (node != top && node.type() == pugi::node_element && !is_inline(node)) separate();
        });
        if (attributes_.empty()) return;
        separate();
        text_ += attributes_;
    }

    pugi::xml_node root_;
    Sink& sink_;
    FieldWriter writer_;
    bool has_other_text_;
    Nodes taken_;
    std::string text_;
    /// They follow the text, where they interrupt no phrase.
    std::string attributes_;
    uint64_t version_ = 1;
};

}  // namespace

void parse_xml_record(const Input& input, Sink& sink) {
    const Schema& schema = input.settings->schema;
    static const XmlRules job_rules = make_xml_rules(schema, schema.fields);
    const XmlRecord record(input.content, input.charset);
    const bool is_the_jobs = std::ranges::any_of(schema.records.xml, [&](const std::string& name) {
        return name == local_name(record.root()) || name == record.root().name();
    });
    XmlFields fields(record.root(), sink, schema.records.other_text);
    for (const FieldRule<XmlPath>& rule : is_the_jobs ? job_rules : pubmed_rules(schema)) fields.write(rule);
    // Before the key, so that a broken record replaces no sound one.
    record.require_whole(sink);
    fields.write_other_text(is_the_jobs);
    fields.finish();
}

}  // namespace windrow::formats
