#include <fmt/core.h>

#include <vector>

#include "base/bytes.h"
#include "formats/blob.h"
#include "formats/program.h"
#include "formats/tables/rows.h"
#include "formats/tables/tables.h"
#include "text/charset.h"

namespace windrow {
namespace {

/// Stands between cells in the output of mdb-export, which leaves line ends in a cell as they are.
constexpr char cell_end = '\x1F';
constexpr char row_end = '\x1E';

std::vector<std::string> list_tables(const File& file) {
    Program program({{"mdb-tables", "-1", Program::file_path}, &file});
    std::vector<std::string> tables;
    while (std::optional<std::string> name = program.read_line()) {
        if (!name->empty()) tables.push_back(std::move(*name));
    }
    program.finish();
    return tables;
}

class TableReader {
  public:
    TableReader(std::string_view name, Sink& sink, uint64_t& children)
        : name_(to_utf8(name)), sink_(sink), rows_(sink), children_(children) {
        rows_.cell(name_);
        rows_.end_row();
    }

    void feed(std::string_view bytes) {
        for (const char c : bytes) {
            if (c != cell_end && c != row_end) {
                cell_ += c;
                continue;
            }
            end_cell();
            if (c == row_end) rows_.end_row();
        }
    }

  private:
    void end_cell() {
        const std::optional<std::string> bytes = binary_value();
        const std::optional<std::string> text = bytes ? text_of_blob(*bytes) : to_utf8(cell_);
        rows_.cell(text.value_or(""));
        cell_.clear();
        if (text || !bytes) return;
        ++children_;
        sink_.begin_child({children_, fmt::format("{}/object-{}", name_, children_), true});
        sink_.child_bytes(*bytes);
        sink_.end_child({});
    }

    /// Binary cells come as hex digits. A text of only such digits is never this long.
    std::optional<std::string> binary_value() const {
        constexpr size_t longest_text = 256;
        return cell_.size() > longest_text ? from_hex(cell_) : std::nullopt;
    }

    std::string name_;
    Sink& sink_;
    RowWriter rows_;
    uint64_t& children_;
    std::string cell_;
};

}  // namespace

void parse_access(const Input& input, Sink& sink) {
    const File file = file_of(input);
    uint64_t children = 0;
    Outcome outcome;
    for (const std::string& table : list_tables(file)) {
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
        TableReader reader(table, sink, children);
        for (std::string_view bytes; !(bytes = program.read()).empty();) reader.feed(bytes);
        try {
            program.finish();
            if (!program.errors().empty()) throw Trouble(Status::partial, "mdb-export met damage");
        } catch (const Trouble& trouble) {
            outcome = {Status::partial,
                       fmt::format("cannot read all of the table {}: {}", to_utf8(table), trouble.what())};
        }
    }
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace windrow
