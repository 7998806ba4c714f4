#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "analysis/records/json_value.h"
#include "analysis/records/record_paths.h"
#include "analysis/records/record_splitter.h"
#include "analysis/records/rows.h"
#include "analysis/records/table_header.h"
#include "analysis/words/values.h"
#include "base/ascii.h"
#include "base/json.h"
#include "extract/charset/line_decoder.h"
#include "extract/identify/record_types.h"
#include "formats/records/decimal_marks.h"
#include "formats/records/formats.h"
#include "formats/records/json_wrapper.h"
#include "formats/records/record_file.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/json_inspector.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// A file of JSON or rows. What lies between its records, or is too long to be one, is the file's own text.
class TextRecords {
  public:
    TextRecords(const Input& input, Sink& sink, std::string_view record_type)
        : input_(input), sink_(sink), file_(input, sink, record_type) {}

    std::string head(size_t size = size_t{64} << 10) {
        std::string text;
        extract::LineDecoder decoder(input_.charset, [&](std::string_view some) { text += some; });
        file_.read_to(size);
        decoder.feed(file_.bytes(0, size));
        decoder.finish();
        return text;
    }

    /// All its text, if it may be one JSON object that can be held; else empty.
    std::string around_lone_object() {
        if (!analysis::find_lone_json(head()).starts_with('{') || file_.read_to(longest_held)) return {};
        return head(longest_held);
    }

    /// Gives the pieces to `take`, and nothing to the sink.
    void read(analysis::Layout layout, const analysis::RecordSplitter::Take& take) {
        analysis::RecordSplitter splitter(layout, take, longest_held);
        extract::LineDecoder decoder(input_.charset, [&](std::string_view text) { splitter.feed(text); });
        for (; file_.read_to(file_.begin() + 1); file_.drop_to(file_.end()))
            decoder.feed(file_.bytes(file_.begin()));
        decoder.finish();
        splitter.finish();
    }

    void split(analysis::Layout layout, const std::function<void(std::string_view)>& take_record) {
        bool has_oversize = false;
        const auto take = [&](const analysis::TextPiece& piece) {
            has_oversize |= piece.kind == analysis::TextPiece::Kind::oversize;
            if (piece.kind == analysis::TextPiece::Kind::record) {
                take_record(piece.text);
            } else if (piece.kind == analysis::TextPiece::Kind::oversize || has_words(piece.text)) {
                give_text(piece.text);
            }
            offset_ += piece.text.size();
        };
        read(layout, take);
        file_.finish();
        if (has_oversize)
            throw Trouble(Status::limit,
                          too_long().reason + (keeps_text_ ? ", so it is the file's own text" : ""));
    }

    void give_record(std::string_view bytes, std::string_view declaration = {}) {
        file_.begin_record(offset_, declaration);
        sink_.child_bytes(bytes);
        sink_.end_child({});
    }

    /// In place of split(), for a record that lies in the whole text.
    void give_lone(std::string_view text, std::string_view record) {
        give_record(record);
        for (const std::string_view other :
             {std::string_view(text.begin(), record.begin()), std::string_view(record.end(), text.end())}) {
            if (!trim(other).empty()) give_text(other);
        }
        file_.finish();
    }

    void give_text(std::string_view text) {
        if (!keeps_text_) return;
        if (text_end_ != offset_) sink_.begin_value(Field::body);
        // At offset 0 it is a title, or what lies around a lone record.
        if (input_.type == extract::types::json_records && offset_ > 0) {
            SinkAtOffset here(sink_, offset_);
            const JsonFindings found = inspect_json(text, input_.settings->schema, here);
            sink_.text(unescaped(found.lean_text.empty() ? text : found.lean_text, Escapes::cut_json));
            if (!found.additions.empty()) sink_.text("\n" + found.additions);
        } else {
            sink_.text(text);
        }
        text_end_ = offset_ + text.size();
    }

  private:
    bool has_words(std::string_view text) const {
        return text_end_ == offset_ || text.find_first_not_of(" \t\r\n,[]{}") != std::string_view::npos;
    }

    const Input& input_;
    Sink& sink_;
    RecordFile file_;
    bool keeps_text_ = input_.settings->schema.records.other_text;
    /// In the decoded text.
    uint64_t offset_ = 0;
    std::optional<uint64_t> text_end_;
};

/// A row must be readable by itself, so its record is a JSON object with the columns' names.
std::string row_as_record(JsonWriter& json, const std::vector<std::string>& names,
                          const std::vector<std::string>& cells) {
    json.begin_object();
    for (size_t at = 0; at < cells.size(); ++at)
        json.key(at < names.size() ? std::string(trim(names[at])) : std::to_string(at + 1)).string(cells[at]);
    return json.end_object().take();
}

std::vector<std::string> folded_and_sorted(std::vector<std::string> names) {
    for (std::string& name : names) name = analysis::fold_column_name(name);
    std::ranges::sort(names);
    return names;
}

/// Whether a row is the header again, as where files were joined. It may have another order and new columns.
bool repeats_header(const std::vector<std::string>& cells, const std::vector<std::string>& sorted_names) {
    if (cells.size() < sorted_names.size() || (sorted_names.size() == 1 && cells.size() > 1)) return false;
    const auto is_name = [&](const std::string& cell) {
        return std::ranges::binary_search(sorted_names, analysis::fold_column_name(cell));
    };
    // One of these must be a name, which spares folding all cells of each row.
    const std::span first_cells(cells.data(), cells.size() - sorted_names.size() + 1);
    return std::ranges::any_of(first_cells, is_name) &&
           std::ranges::includes(folded_and_sorted(cells), sorted_names);
}

/// Tells a table's records from its titles and headers.
class RowReader {
  public:
    enum class Kind : uint8_t { blank, text, record };

    RowReader(const Schema& schema, const analysis::TableHeader& header) : schema_(schema), header_(header) {}

    Kind read(std::string_view row) {
        const std::string_view line = analysis::without_line_end(
            row.substr(row.starts_with(extract::utf8_mark) ? extract::utf8_mark.size() : 0));
        if (trim(line).empty()) return Kind::blank;
        is_fenced_ |= !has_begun_ && analysis::is_fence(line);
        if (has_header_ && titles_.size() < header_.title_rows) titles_.emplace_back(line);
        if (std::ranges::count(titles_, line) > 0 || (is_fenced_ && analysis::is_fence(line)))
            return Kind::text;
        const bool is_first = !std::exchange(has_begun_, true);
        cells_ = analysis::split_cells(line, header_.separator);
        const bool is_header = has_header_ && (names_.empty() || repeats_header(cells_, sorted_names_));
        if (is_header) {
            if (names_.empty()) sorted_names_ = folded_and_sorted(cells_);
            names_ = cells_;
        }
        if (is_header || is_first) find_number_columns();
        if (is_header) return Kind::text;
        const auto is_filled = [](const std::string& cell) { return !trim(cell).empty(); };
        return std::ranges::any_of(cells_, is_filled) ? Kind::record : Kind::blank;
    }

    const std::vector<std::string>& cells() const { return cells_; }
    const std::vector<std::string>& names() const { return names_; }
    /// Those of the first header, folded.
    const std::vector<std::string>& sorted_names() const { return sorted_names_; }

    /// Whether a field without a style takes a number such as "7.000" from this row.
    bool needs_decimal_marks() const {
        return std::ranges::any_of(number_columns_, [&](size_t at) {
            return at < cells_.size() && analysis::needs_number_style(cells_[at]);
        });
    }

  private:
    void find_number_columns() {
        number_columns_.clear();
        for (const JobField& field : schema_.fields) {
            if (field.type != "number" || !field.style.empty()) continue;
            for (const std::string& column : field.column) {
                if (const std::optional<size_t> number = analysis::column_number(column))
                    number_columns_.push_back(*number - 1);
                for (size_t at = 0; at < names_.size(); ++at) {
                    if (analysis::fold_column_name(names_[at]) == analysis::fold_column_name(column))
                        number_columns_.push_back(at);
                }
            }
        }
    }

    const Schema& schema_;
    analysis::TableHeader header_;
    bool has_header_ = schema_.records.header;
    bool is_fenced_ = false;
    bool has_begun_ = false;
    std::vector<std::string> titles_;
    std::vector<std::string> names_;
    std::vector<std::string> sorted_names_;
    std::vector<std::string> cells_;
    std::vector<size_t> number_columns_;
};

DecimalMarkCensus count_decimal_marks(const Input& input, Sink& sink, const analysis::TableHeader& header) {
    // This pass must not tell the rank that the file's bytes are done with.
    Input again = input;
    if (input.content.file() != nullptr) again.content = Content(*input.content.file(), input.content.size());
    DecimalMarkCensus marks(header.separator);
    RowReader rows(input.settings->schema, header);
    TextRecords(again, sink, extract::types::row_record)
        .read(analysis::Layout::rows, [&](const analysis::TextPiece& piece) {
            if (piece.kind == analysis::TextPiece::Kind::record &&
                rows.read(piece.text) == RowReader::Kind::record)
                marks.add_row(rows.names(), rows.cells());
        });
    return marks;
}

void require_columns(const Schema& schema, const std::vector<std::string>& folded_names) {
    const auto is_there = [&](const std::string& column) {
        return analysis::column_number(column) ||
               std::ranges::count(folded_names, analysis::fold_column_name(column)) > 0;
    };
    for (const JobField& field : schema.fields) {
        if (!field.column.empty() && std::ranges::none_of(field.column, is_there))
            throw Trouble(Status::partial, fmt::format("it has no column `{}`", field.column.front()));
    }
}

}  // namespace

void split_json(const Input& input, Sink& sink) {
    TextRecords file(input, sink, extract::types::json_record);
    const std::string text =
        json_rules(input.settings->schema).empty() ? std::string() : file.around_lone_object();
    const std::string_view object = analysis::find_lone_json(text);
    const JsonWrapper wrapper(object, input.settings->schema);
    if (wrapper.is_record()) return file.give_lone(text, object);
    bool is_wrapper = true;
    file.split(analysis::Layout::json, [&](std::string_view record) {
        is_wrapper = record.size() != object.size();
        file.give_record(record);
    });
    if (is_wrapper) wrapper.write_own_fields(sink);
}

void split_rows(const Input& input, Sink& sink) {
    TextRecords file(input, sink, extract::types::row_record);
    const analysis::TableHeader header = analysis::find_table_header(file.head(), input.settings->schema);
    RowReader rows(input.settings->schema, header);
    // Counting takes another pass over the file, so it waits for the first number that needs it.
    std::optional<DecimalMarkCensus> marks;
    JsonWriter json;
    file.split(analysis::Layout::rows, [&](std::string_view row) {
        const RowReader::Kind kind = rows.read(row);
        if (kind == RowReader::Kind::text) file.give_text(row);
        if (kind != RowReader::Kind::record) return;
        std::string declaration;
        if (rows.needs_decimal_marks()) {
            if (!marks) marks = count_decimal_marks(input, sink, header);
            declaration = marks->declaration(rows.names(), rows.cells().size());
        }
        file.give_record(row_as_record(json, rows.names(), rows.cells()), declaration);
    });
    require_columns(input.settings->schema, rows.sorted_names());
}

}  // namespace windrow::formats
