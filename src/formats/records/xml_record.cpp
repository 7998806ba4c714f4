#include <algorithm>
#include <array>
#include <optional>
#include <unordered_set>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/records/formats.h"
#include "formats/records/xml.h"
#include "formats/sdk/encoded_files.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/job_fields.h"
#include "formats/sdk/loose_html.h"
#include "formats/sdk/running_text.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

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

bool is_script(pugi::xml_node node) {
    constexpr auto names = std::to_array<std::string_view>({"sub", "sup", "inf", "mn"});
    return std::ranges::count(names, local_name(node)) > 0;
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
    XmlFields(const XmlRecord& record, Sink& sink, const Schema& schema, bool is_the_jobs)
        : record_(record), sink_(sink), schema_(schema), is_the_jobs_(is_the_jobs) {}

    void write(const FieldRule<XmlPath>& rule) {
        writer_.write(rule, [&](const XmlPath& path) {
            if (path.nodes.return_type() != pugi::xpath_type_node_set)
                return add(path.nodes.evaluate_string(root_));
            pugi::xpath_node_set nodes = path.nodes.evaluate_node_set(root_);
            nodes.sort();
            for (const pugi::xpath_node& found : nodes) take(rule, path, found);
        });
    }

    void write_other_text() {
        if (!schema_.records.other_text) return;
        text_.clear();
        EncodedFiles files(sink_, schema_);
        append_text(root_, &files);
        files.flush();
        text_ += after_text_;
        sink_.value(Field::body, extract::is_utf8(text_) ? text_ : extract::to_utf8(text_, "utf-8"));
    }

    void finish() {
        write_key(sink_, record_key, writer_.key(), version_);
        writer_.finish();
    }

  private:
    void take(const FieldRule<XmlPath>& rule, const XmlPath& path, const pugi::xpath_node& found) {
        const pugi::xml_node node = found.node();
        if (rule.is_key && writer_.key().empty()) version_ = node.attribute("Version").as_uint(1);
        if (path.each) return add(path.each->evaluate_string(found));
        text_ = found.attribute().value();
        append_text(node, nullptr);
        collapse_spaces(text_);
        if (schema_.records.other_text && rule.takes_text(text_))
            taken_.insert(node ? static_cast<const void*>(node.internal_object())
                               : found.attribute().internal_object());
        writer_.add(text_);
    }

    void add(std::string text) {
        collapse_spaces(text);
        writer_.add(text);
    }

    /// Whether a word may run into the element.
    bool goes_on_in(pugi::xml_node element) const {
        if (!is_inline_element(local_name(element))) return false;
        if (!element.first_child() || record_.follows_space(element)) return false;
        // In a record, such as <row><a>1</a><b>2</b></row>, short names are no styles.
        const pugi::xml_node before = element.previous_sibling();
        return before.type() != pugi::node_element || is_script(element) || is_script(before);
    }

    /// With `files`, it is the record's other text, with a line for each element.
    void append_text(pugi::xml_node top, EncodedFiles* files) {
        const auto separate = [&] {
            running_.end_passage();
            if (files != nullptr && running_.size() > line_start_) {
                running_.add("\n");
                line_start_ = running_.size();
            }
        };
        const auto enter = [&](pugi::xml_node node) {
            const bool is_left_out = files != nullptr && taken_.contains(node.internal_object());
            if (node.type() != pugi::node_element) {
                if (!is_left_out) add_value(node, files);
                return false;
            }
            if (local_name(node) == "lb") {
                running_.end_line(std::string_view(node.attribute("break").value()) == "no");
            } else if (!goes_on_in(node)) {
                is_inline_element(local_name(node)) ? running_.end_word() : separate();
            }
            if (files != nullptr && is_the_jobs_) read_attributes(node, *files);
            return !is_left_out;
        };
        line_start_ = 0;
        walk(top, enter, [&](pugi::xml_node node) {
            if (node.type() != pugi::node_element) return;
            if (files != nullptr && is_the_jobs_) files->leave();
            if (node != top && !is_inline_element(local_name(node)) && local_name(node) != "lb") separate();
        });
        if (files != nullptr && !after_text_.empty()) separate();
        text_ += running_.take();
        running_.end_passage();
    }

    void add_value(pugi::xml_node node, EncodedFiles* files) {
        const std::string_view value = node.value();
        if (!is_the_jobs_) {
            // Some publishers send PubMed their markup escaped.
            if (value.find("</") == npos) return running_.add(value);
            return running_.add(text_of_loose_html(extract::to_utf8(value, "utf-8")));
        }
        std::optional<std::string> read;
        if (files != nullptr) {
            const pugi::xml_node element = node.parent();
            read = files->read_text(value, declares_base64(element.name(), {}) || declared_in_ == element);
        }
        running_.add(unescaped(read ? *read : value));
    }

    void read_attributes(pugi::xml_node element, EncodedFiles& files) {
        files.enter();
        files.note(local_name(element), element.child_value());
        for (const pugi::xml_attribute each : element.attributes()) {
            if (std::string_view(each.name()).starts_with("xmlns")) continue;
            if (declares_base64(each.name(), each.value())) declared_in_ = element;
            files.note(each.name(), each.value());
            if (taken_.contains(each.internal_object())) continue;
            const std::optional<std::string> read = files.read_text(each.value(), false);
            after_text_.append(unescaped(read ? std::string_view(*read) : each.value())) += '\n';
        }
    }

    const XmlRecord& record_;
    pugi::xml_node root_ = record_.root();
    Sink& sink_;
    const Schema& schema_;
    /// Otherwise it is an article of PubMed, whose attributes are settings and which holds no files.
    bool is_the_jobs_;
    FieldWriter writer_{sink_};
    std::unordered_set<const void*> taken_;
    std::string text_;
    /// Attributes and the parts of words follow the text, where they interrupt no phrase.
    std::string after_text_;
    RunningText running_{after_text_};
    size_t line_start_ = 0;
    /// The last element whose attributes said that its text is base64.
    pugi::xml_node declared_in_;
    uint64_t version_ = 1;
};

}  // namespace

void parse_xml_record(const Input& input, Sink& sink) {
    const Schema& schema = input.settings->schema;
    static const XmlRules job_rules = make_xml_rules(schema, schema.fields);
    const XmlRecord record(input.content, input.charset, schema.records.sgml);
    const bool is_the_jobs = std::ranges::any_of(schema.records.xml, [&](const std::string& name) {
        return name == local_name(record.root()) || name == record.root().name();
    });
    XmlFields fields(record, sink, schema, is_the_jobs);
    for (const FieldRule<XmlPath>& rule : is_the_jobs ? job_rules : pubmed_rules(schema)) fields.write(rule);
    // Before the key, so that a broken record replaces no sound one.
    record.require_whole(sink);
    fields.write_other_text();
    fields.finish();
}

}  // namespace windrow::formats
