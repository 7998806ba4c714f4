#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/cull_rules.h"
#include "model/field_table.h"

// What a job decides for an index as a whole. The manifest keeps it. docs/jobs.md explains each setting.
namespace windrow::inline model {

/// A field of a job's own, or a built-in one that the job fills from records.
struct JobField {
    std::string name;
    /// "words", "exact", "date" or "number".
    std::string type = "words";
    bool repeats = false;
    /// How to read a date or number that could be read in two ways. One of analysis/words/values.h's styles,
    /// or empty.
    std::string style = {};

    std::vector<std::string> xpath = {};
    /// An XPath that makes a value of each node found.
    std::string each = {};
    std::vector<std::string> json = {};
    std::vector<std::string> column = {};
    std::vector<std::string> marc = {};
    std::vector<std::string> header = {};
    std::vector<std::string> annotator = {};

    auto members() {
        return std::tie(name, type, repeats, style, xpath, each, json, column, marc, header, annotator);
    }
};

/// How files split into records.
struct RecordRules {
    /// Names of elements.
    std::vector<std::string> xml;
    bool json = false;
    bool rows = false;
    /// Whether a table names its columns.
    bool header = true;
    /// The field whose value a later record repeats to replace an earlier one.
    std::string key;
    /// What no field takes is body text.
    bool other_text = true;
    /// Whether the elements of `xml` follow SGML's looser rules.
    bool sgml = false;
    /// What a record of plain text is: "line", "paragraph", "section", or empty for none.
    std::string text = {};
    /// A section begins at each line that starts with one of these.
    std::vector<std::string> headings = {};

    bool are_given() const { return !xml.empty() || json || rows || !text.empty(); }
    auto members() { return std::tie(xml, json, rows, header, key, other_text, sgml, text, headings); }
};

/// A field whose values were added after indexing, and lie in a side column.
struct ColumnField {
    std::string name;
    /// As a JobField's, or "span".
    std::string type;
    bool repeats = false;
    /// What made the values, such as a hash of an annotator. Empty if they were imported.
    std::string maker = {};
    /// The index's number of words, if every item then had its values. Otherwise 0.
    uint64_t index_words = 0;

    auto members() { return std::tie(name, type, repeats, maker, index_words); }
};

/// The version of the analysis, which derives terms, values, addresses and sketches from stored text. To
/// change what it derives, raise this, and keep the old behaviour for a schema with a lower `analysis`.
constexpr uint32_t newest_analysis = 2;

struct Schema {
    /// Whether the text is stored.
    bool text = true;
    bool fulltext = true;
    bool positions = true;
    /// "compact", or "full" if the Xapian database also holds positions, digests and paths.
    std::string xapian = "compact";
    /// Queries and updates use the index's own analysis. Only `windrow reindex` moves it to the newest.
    uint32_t analysis = newest_analysis;
    /// Folded and sorted.
    std::vector<std::string> stop_words;
    bool addresses = true;
    /// Unless empty, only addresses in these domains are kept.
    std::vector<std::string> domains;

    CullRules cull;
    RecordRules records;
    /// Unless it is built in, each has the number Field::first_custom plus its place here.
    std::vector<JobField> fields;
    /// Only an open index's own schema lists these. One hides a job's field of the same name.
    std::vector<ColumnField> columns = {};

    auto members() {
        return std::tie(text, fulltext, positions, xapian, stop_words, addresses, domains, cull, records,
                        fields, analysis);
    }

    bool is_compact() const { return xapian != "full"; }

    /// The result points into this schema. Throws DamageError for a number that names no field.
    FieldInfo info(Field field) const {
        return static_cast<size_t>(field) < field_table.size() ? built_in_info(field) : job_field_info(field);
    }

    /// For a number that came from another process.
    bool is_field(Field field) const;
    /// The same, for a field that a reader may give.
    bool is_readers_field(Field field) const;
    /// Whether a job's own field has taken this built-in field's name.
    bool is_hidden(Field field) const;
    /// The fields that have names, in the order of their numbers.
    std::vector<Field> all_fields() const;
    std::optional<Field> find_field(std::string_view name) const;
    /// Null if there is none.
    const ColumnField* find_column(std::string_view name) const;

  private:
    FieldInfo job_field_info(Field field) const;
};

}  // namespace windrow::inline model
