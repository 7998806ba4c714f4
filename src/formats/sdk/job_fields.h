#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/parse_settings.h"
#include "model/sink.h"

namespace windrow::formats {

/// Where a field's values go.
struct FieldTarget {
    /// The schema must outlive the target.
    FieldTarget(const Schema& schema, const JobField& job_field);

    Field field;
    FieldInfo info;
    bool repeats;
    bool is_key;
    std::string style;

    /// Whether a record's other text leaves this value out. A bare word finds words in their field, and an
    /// exact value is no prose. But one with an address stays, as only text is searched for addresses.
    bool takes_text(std::string_view value) const {
        return info.has(FieldInfo::bare) ||
               (info.indexing == Indexing::exact && value.find('@') == std::string_view::npos);
    }
};

template <class Path>
struct FieldRule : FieldTarget {
    using FieldTarget::FieldTarget;

    std::vector<Path> paths;
};

/// The rules of the fields that have a `source`, with each of its expressions turned into a path by `read`.
/// A parser process serves one job, so a format may keep its rules in a static variable.
template <class Read>
auto make_rules(const Schema& schema, std::span<const JobField> fields,
                std::vector<std::string> JobField::*source, Read read) {
    std::vector<FieldRule<decltype(read(std::string()))>> rules;
    for (const JobField& field : fields) {
        if ((field.*source).empty()) continue;
        rules.emplace_back(schema, field);
        for (const std::string& text : field.*source) rules.back().paths.push_back(read(text));
    }
    return rules;
}

/// Gives a sink one item's fields, each normalised as its type says.
class FieldWriter {
  public:
    explicit FieldWriter(Sink& sink) : sink_(sink) {}

    /// `find(path)` calls add() for each value. A field that does not repeat takes the first path with any.
    template <class Path, class Find>
    void write(const FieldRule<Path>& rule, Find find) {
        begin(rule);
        for (const Path& path : rule.paths) {
            if (rule.repeats || !has_value_) find(path);
        }
        end();
    }

    /// `table_style` is how the table around it writes numbers. It settles those that the field's own style
    /// does not.
    void add(std::string_view value, std::string_view table_style = {});

    /// The first value of the key field; empty if there is none.
    const std::string& key() const { return key_; }
    /// Throws Trouble if a date or number could not be read. Its text has gone to the body.
    void finish() const;

  private:
    void begin(const FieldTarget& target);
    void end();

    Sink& sink_;
    const FieldTarget* target_ = nullptr;
    bool has_value_ = false;
    std::vector<std::string> unread_;
    bool is_ambiguous_ = false;
    std::string key_;
    std::string complaint_;
};

/// Lets a later record with this key replace the item, or, for `deleted_key`, deletes earlier ones.
void write_key(Sink& sink, Field field, std::string_view key, uint64_t version = 1);

}  // namespace windrow::formats
