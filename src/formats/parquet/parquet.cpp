#include "formats/parquet/parquet.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/parquet/column_cursor.h"
#include "formats/parquet/values.h"
#include "formats/sdk/escapes.h"

namespace windrow::formats {
namespace parquet {
namespace {

/// Puts the rows of one group together from its columns.
class RowGroupReader {
  public:
    RowGroupReader(const Content& content, const Node& root, const RowGroup& group, JsonRows& rows)
        : content_(content), root_(root), group_(group), rows_(rows) {
        add_cursors(root);
    }

    /// A damaged column is null from there to the group's end. Returns the first such damage, if any.
    std::string read() {
        std::string damage;
        std::vector<bool> is_damaged(root_.children.size());
        for (uint64_t row = 0; row < group_.rows; ++row) {
            bool has_value = false;
            rows_.open('{');
            for (size_t number = 0; number < root_.children.size(); ++number) {
                const Node& field = root_.children[number];
                rows_.key(field.name);
                const size_t start = rows_.row_size();
                try {
                    if (!is_damaged[number]) write_field(field);
                } catch (const DamageError& error) {
                    is_damaged[number] = true;
                    rows_.cut_row(start);
                    if (damage.empty())
                        damage = fmt::format("cannot read all of the column {}: {}",
                                             extract::to_utf8(field.name), error.what());
                }
                if (is_damaged[number]) rows_.literal("null");
                has_value |= !is_damaged[number] && has_columns(field);
            }
            if (!has_value) {
                rows_.cut_row(0);
                break;
            }
            rows_.close('}');
            rows_.end_row();
        }
        return damage;
    }

  private:
    static bool has_columns(const Node& node) { return node.end_column > node.first_column; }

    void add_cursors(const Node& node) {
        if (node.physical) cursors_.emplace_back(content_, node, group_.columns[node.first_column]);
        for (const Node& child : node.children) add_cursors(child);
    }

    /// A node as its parent holds it: null, one value or a list of values. `list` is what wraps a list.
    void write_field(const Node& node, const Node* list = nullptr) {
        if (!has_columns(node)) return rows_.literal("null");
        ColumnCursor& first = cursors_[node.first_column];
        const bool is_present = first.definition_level() >= node.definition_level;
        if (!is_present) {
            for (size_t column = node.first_column; column < node.end_column; ++column)
                cursors_[column].take();
        }
        if (node.repetition != Repetition::repeated)
            return is_present ? write_node(node) : rows_.literal("null");

        const bool is_map = list != nullptr && list->logical == Logical::map && node.children.size() == 2 &&
                            has_text_keys(node.children[0]);
        rows_.open(is_map ? '{' : '[');
        for (bool goes_on = is_present; goes_on;
             goes_on = first.repetition_level() == node.repetition_level) {
            if (is_map) {
                rows_.key(first.take());
                write_field(node.children[1]);
            } else if (list != nullptr && only_wraps_element(node, *list)) {
                write_field(node.children[0]);
            } else {
                write_node(node);
            }
        }
        rows_.close(is_map ? '}' : ']');
    }

    void write_node(const Node& node) {
        if (node.physical) {
            ColumnCursor& cursor = cursors_[node.first_column];
            if (cursor.definition_level() != node.definition_level)
                throw DamageError("its levels are damaged");
            return write_value(rows_, node, cursor.take());
        }
        const bool is_collection = node.logical == Logical::list || node.logical == Logical::map;
        if (is_collection && node.children.size() == 1 && node.children[0].repetition == Repetition::repeated)
            return write_field(node.children[0], &node);
        rows_.open('{');
        for (const Node& child : node.children) {
            rows_.key(child.name);
            write_field(child);
        }
        rows_.close('}');
    }

    static bool has_text_keys(const Node& key) {
        return key.physical == Physical::bytes && key.logical == Logical::text &&
               key.repetition == Repetition::required;
    }

    /// Old writers repeat the element itself, and the format tells their groups by these names.
    static bool only_wraps_element(const Node& repeated, const Node& list) {
        return repeated.children.size() == 1 && repeated.name != "array" &&
               !(repeated.name.starts_with(list.name) && repeated.name.ends_with("_tuple"));
    }

    const Content& content_;
    const Node& root_;
    const RowGroup& group_;
    JsonRows& rows_;
    std::deque<ColumnCursor> cursors_;
};

std::string_view find_footer(const Content& content, std::string& buffer) {
    constexpr uint64_t magic_size = 4;
    constexpr uint64_t tail_size = 8;
    if (content.size() < magic_size + tail_size) throw DamageError("it is cut short");
    const std::string_view tail = content.read(content.size() - tail_size, tail_size, buffer);
    if (tail.ends_with("PARE")) throw Trouble(Status::encrypted, "its footer is encrypted");
    const uint64_t size = load<uint32_t>(tail.data());
    if (!tail.ends_with("PAR1") || size > content.size() - magic_size - tail_size)
        throw DamageError("it lacks its footer, without which no row can be found");
    return content.read(content.size() - tail_size - size, size, buffer);
}

void write_properties(const Footer& footer, Sink& sink) {
    std::string text;
    if (std::ranges::all_of(footer.row_groups, [](const RowGroup& group) { return group.rows == 0; })) {
        for (const Node& field : footer.root.children) text.append(field.name) += '\n';
    }
    for (const auto& [key, value] : footer.properties) {
        // Arrow repeats the schema there, in base64.
        if (key != "ARROW:schema") text.append(key).append(" ").append(value) += '\n';
    }
    sink.value(Field::body, unescaped(extract::to_utf8(text)));
}

}  // namespace
}  // namespace parquet

void parse_parquet(const Input& input, Sink& sink) {
    using namespace parquet;
    std::string buffer;
    Footer footer;
    try {
        footer = read_footer(find_footer(input.content, buffer));
    } catch (const DamageError& error) {
        throw Trouble(Status::corrupt, error.what());
    }
    const Schema& schema = input.settings->schema;
    JsonRows rows(sink, schema);
    Outcome outcome;
    try {
        for (const RowGroup& group : footer.row_groups) {
            if (std::ranges::any_of(group.columns, &ColumnChunk::is_in_other_file)) continue;
            const std::string damage = RowGroupReader(input.content, footer.root, group, rows).read();
            const bool is_encrypted = std::ranges::any_of(group.columns, &ColumnChunk::is_encrypted);
            if (!damage.empty() && outcome.ok())
                outcome = {is_encrypted ? Status::encrypted : Status::partial, damage};
        }
    } catch (const Trouble& trouble) {
        outcome = trouble.outcome();
    }
    rows.finish();
    if (schema.records.other_text) write_properties(footer, sink);
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace windrow::formats
