#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <vector>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/parsing.h"
#include "extract/charset/charset.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/blob.h"
#include "formats/sdk/escapes.h"
#include "formats/sdk/loose_html.h"
#include "formats/sdk/program.h"
#include "formats/tables/access_files.h"
#include "formats/tables/rows.h"
#include "formats/tables/tables.h"

namespace windrow::formats {
namespace {

/// Stands between cells in the output of mdb-export, which leaves line ends in a cell as they are.
constexpr char cell_end = '\x1F';
constexpr char row_end = '\x1E';
/// Access keeps attachments and lists of values in system tables with such names.
constexpr std::string_view hidden_prefix = "f_";

// Values of the column Type in MSysObjects.
constexpr int query_type = 5;
/// Tables in an ODBC source, and in another file.
constexpr std::array link_types = {4, 6};
/// Forms, macros, reports and modules.
constexpr std::array program_types = {-32768, -32766, -32764, -32761};

struct Catalog {
    std::vector<std::string> tables;
    bool is_whole = false;
};

/// The programs of mdbtools pass over damage, at times without a word, and exit with 0.
Catalog read_catalog(const File& file) {
    Program program({{"mdb-tables", "-1", "--system", Program::file_path}, &file});
    Catalog catalog;
    while (std::optional<std::string> name = program.read_line()) {
        catalog.is_whole |= name == "MSysObjects";  // The catalog is a table, and lists itself.
        if (!name->empty() && !name->starts_with("MSys")) catalog.tables.push_back(std::move(*name));
    }
    program.finish();
    catalog.is_whole &= program.errors().empty();
    return catalog;
}

/// As the table's definition has it.
int64_t stated_rows(const File& file, const std::string& table) {
    Program program({{"mdb-count", "--", Program::file_path, table}, &file});
    const std::string count = program.read_line().value_or("");
    program.finish();
    return std::strtoll(count.c_str(), nullptr, 10);
}

/// Access keeps rich text as HTML that starts with a block.
std::string text_of_cell(std::string_view cell) {
    const bool is_rich = cell.starts_with("<div") || cell.starts_with("<ul>") || cell.starts_with("<ol>") ||
                         cell.starts_with("<blockquote>");
    return is_rich ? text_of_loose_html(extract::to_utf8(cell)) : unescaped(extract::to_utf8(cell));
}

using Cells = std::vector<std::string>;

/// Calls `take` with the names of the columns, and then with each row. Throws Trouble after any damage.
void export_table(const File& file, const std::string& table, const std::function<void(const Cells&)>& take) {
    Program program({{"mdb-export",
                      "--no-quote",
                      "--bin=hex",
                      "--date-format=%F",
                      "--datetime-format=%F %T",
                      "-d",
                      {cell_end},
                      "-R",
                      {row_end},
                      "--",
                      Program::file_path,
                      table},
                     &file});
    Cells cells = {""};
    for (std::string_view bytes; !(bytes = program.read()).empty();) {
        for (const char c : bytes) {
            if (c == row_end) take(std::exchange(cells, {}));
            if (c == row_end || c == cell_end) {
                cells.emplace_back();
            } else {
                cells.back() += c;
            }
        }
    }
    program.finish();
    if (!program.errors().empty()) throw Trouble(Status::partial, "mdb-export met damage");
}

/// Gives the queries and the links to other databases, a line each. Returns whether the database also has
/// forms, reports, macros or modules.
bool read_objects(const File& file, Sink& sink) {
    Cells columns;
    const auto cell_in = [&](const Cells& row, std::string_view name) {
        const size_t column = std::ranges::find(columns, name) - columns.begin();
        return column < std::min(columns.size(), row.size()) ? extract::to_utf8(row[column]) : std::string();
    };
    std::map<std::string, std::string> lines_by_id;
    const auto note = [&](const Cells& row, std::string_view id,
                          std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names) {
            if (const std::string text = cell_in(row, name); !text.empty())
                lines_by_id[cell_in(row, id)].append(text) += ' ';
        }
    };
    bool has_programs = false;
    bool has_queries = false;
    export_table(file, "MSysObjects", [&](const Cells& row) {
        if (columns.empty()) columns = row;
        const int type = number_in<int>(cell_in(row, "Type"));
        const bool is_program = std::ranges::count(program_types, type) > 0;
        has_programs |= is_program;
        has_queries |= type == query_type;
        if (is_program || type == query_type || std::ranges::count(link_types, type) > 0)
            note(row, "Id", {"Name", "ForeignName", "Database", "Connect"});
    });
    columns.clear();
    if (has_queries) {
        export_table(file, "MSysQueries", [&](const Cells& row) {
            if (!columns.empty()) note(row, "ObjectId", {"Name1", "Name2", "Expression"});
            if (columns.empty()) columns = row;
        });
    }
    std::string text;
    for (const auto& [id, line] : lines_by_id) text.append(trim(line)) += '\n';
    sink.value(Field::body, text);
    return has_programs;
}

class TableReader {
  public:
    TableReader(std::string_view name, const Schema& schema, Sink& sink, uint64_t& children)
        : name_(extract::to_utf8(name)),
          sink_(sink),
          schema_(schema),
          rows_(sink, name_),
          children_(children) {}

    void add_row(const Cells& cells) {
        cells_ = cells;
        if (!columns_.empty()) ++row_count_;
        if (columns_.empty()) {
            columns_ = cells_;
            for (const std::string& column : columns_) rows_.cell(extract::to_utf8(column));
        } else if (!column_of("MSysResources_Data")) {  // Such a table holds the program's own themes.
            for (size_t column = 0; column < cells_.size(); ++column) rows_.cell(read_cell(column));
        }
        rows_.end_row();
    }

    void end() { rows_.end(); }
    int64_t row_count() const { return row_count_; }

  private:
    std::optional<size_t> column_of(std::string_view name) const {
        const size_t column = std::find(columns_.begin(), columns_.end(), name) - columns_.begin();
        return column < std::min(columns_.size(), cells_.size()) ? std::optional(column) : std::nullopt;
    }

    /// Returns its text, unless it is a file, which becomes a child.
    std::string read_cell(size_t column) {
        // Binary cells come as hex digits, and only their length tells them from a text of such digits.
        constexpr size_t longest_text = 256;
        const std::string& cell = cells_[column];
        const bool is_attachment = name_.starts_with(hidden_prefix) && column == column_of("FileData");
        std::optional<std::string> bytes =
            cell.size() > (is_attachment ? 0 : longest_text) ? from_hex(cell) : std::nullopt;
        if (!bytes) return text_of_cell(cell);
        std::optional<AttachedFile> file =
            is_attachment ? unwrap_attachment_cell(*bytes) : unwrap_ole_cell(*bytes);
        if (!file) {
            if (const std::optional<std::string> text = text_of_blob(*bytes, schema_)) return *text;
            file = AttachedFile{{}, std::move(*bytes)};
        }
        if (const std::optional<size_t> name = column_of("FileName"); name && is_attachment)
            file->name = extract::to_utf8(cells_[*name]);
        Child child{++children_, file->name, file->name.empty()};
        if (child.name_is_made_up) child.name = fmt::format("{}/object-{}", name_, children_);
        sink_.begin_child(child);
        sink_.child_bytes(file->bytes);
        sink_.end_child({});
        return {};
    }

    std::string name_;
    Sink& sink_;
    const Schema& schema_;
    RowWriter rows_;
    uint64_t& children_;
    int64_t row_count_ = 0;
    Cells columns_;
    Cells cells_;
};

}  // namespace

void parse_access(const Input& input, Sink& sink) {
    const ProgramFile database(input);
    const File& file = database.file();
    uint64_t children = 0;
    const Catalog catalog = read_catalog(file);
    Outcome outcome;
    if (!catalog.is_whole) {
        outcome = {Status::partial, "its list of tables is damaged"};
        if (catalog.tables.empty()) throw Trouble(Status::corrupt, outcome.reason);
    }
    for (const std::string& table : catalog.tables) {
        TableReader reader(table, input.settings->schema, sink, children);
        try {
            export_table(file, table, [&](const Cells& row) { reader.add_row(row); });
            if (const int64_t stated = stated_rows(file, table); reader.row_count() < stated)
                throw Trouble(Status::partial,
                              fmt::format("found {} of its {} rows", reader.row_count(), stated));
        } catch (const Trouble& trouble) {
            outcome = {Status::partial, fmt::format("cannot read all of the table {}: {}",
                                                    extract::to_utf8(table), trouble.what())};
        }
        reader.end();
    }
    try {
        if (read_objects(file, sink) && outcome.ok())
            outcome = {Status::partial, "only the readable strings of its forms, reports and code are read"};
    } catch (const Trouble& trouble) {
        if (outcome.ok())
            outcome = {Status::partial, fmt::format("cannot read its queries: {}", trouble.what())};
    }
    if (outcome.ok()) return;
    give_readable_strings(input, sink);
    throw Trouble(outcome.status, outcome.reason);
}

}  // namespace windrow::formats
