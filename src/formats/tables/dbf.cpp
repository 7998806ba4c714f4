#include <fmt/core.h>

#include <vector>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "extract/identify/window.h"
#include "formats/tables/dbf_charset.h"
#include "formats/tables/rows.h"
#include "formats/tables/tables.h"

namespace windrow::formats {
namespace {

struct Column {
    std::string name;
    char type;
    size_t size;
};

struct Header {
    uint32_t rows;
    size_t size;
    size_t row_size;
    std::string_view charset;
    bool is_encrypted;
    /// dBASE 7, which stores numbers so that they sort as bytes.
    bool is_level_seven;
    std::vector<Column> columns;
};

Header read_header(std::string_view bytes) {
    ByteReader in(bytes);
    const std::string_view fixed = in.take(32);
    Header header{load<uint32_t>(&fixed[4]),
                  load<uint16_t>(&fixed[8]),
                  load<uint16_t>(&fixed[10]),
                  charset_of_driver(fixed[29]),
                  fixed[15] == 1,
                  (fixed[0] & 7) == 4};
    if (header.is_level_seven) in.take(36);
    size_t used = 1;
    while (!in.rest().starts_with('\r') && used < header.row_size) {
        const std::string_view name = in.take(header.is_level_seven ? 32 : 11);
        const auto type = in.fixed<char>();
        in.take(header.is_level_seven ? 0 : 4);
        size_t size = in.fixed<uint16_t>();
        // Clipper uses the count of decimals as the high byte of a long text's size.
        if (type != 'C' || used + size > header.row_size) size &= 0xFF;
        in.take(header.is_level_seven ? 13 : 14);
        header.columns.push_back({std::string(name.substr(0, name.find('\0'))), type, size});
        used += size;
    }
    if (header.columns.empty() || used > header.row_size) throw DamageError("columns do not fit the row");
    return header;
}

std::string julian_time(std::string_view bytes) {
    constexpr int64_t day_of_1970 = 2'440'588;
    const int64_t day = load<int32_t>(bytes.data());
    return day <= 0 || trim(bytes).empty()
               ? ""
               : format_utc((day - day_of_1970) * 86'400 + load<int32_t>(&bytes[4]) / 1000);
}

std::string sortable_number(std::string_view bytes) {
    if (bytes.size() == 4)
        return std::to_string(
            static_cast<int32_t>(__builtin_bswap32(load<uint32_t>(bytes.data())) ^ 1U << 31));
    const uint64_t bits = __builtin_bswap64(load<uint64_t>(bytes.data()));
    return bits == 0
               ? ""
               : fmt::format("{}", std::bit_cast<double>(bits >> 63 != 0 ? bits ^ uint64_t{1} << 63 : ~bits));
}

bool is_memo(const Column& column) {
    return std::string_view("MGPW").find(column.type) != std::string_view::npos ||
           (column.type == 'B' && column.size != 8);
}

/// In the table's charset.
std::string cell_text(const Header& header, const Column& column, std::string_view bytes) {
    const char type = column.type;
    if (is_memo(column) || type == '0') return {};
    if (header.is_level_seven && (type == 'I' || type == '+' || type == 'O') &&
        (bytes.size() == 4 || bytes.size() == 8))
        return sortable_number(bytes);
    if (type == 'I' && bytes.size() == 4) return std::to_string(load<int32_t>(bytes.data()));
    if (bytes.size() == 8) {
        if (type == 'B') return fmt::format("{}", load<double>(bytes.data()));
        if (type == 'Y') return fmt::format("{}", static_cast<double>(load<int64_t>(bytes.data())) / 10'000);
        if (type == 'T') return julian_time(bytes);
        if (type == '@') return {};
        if (type == 'D' && is_digit(bytes[0]))
            return fmt::format("{}-{}-{}", bytes.substr(0, 4), bytes.substr(4, 2), bytes.substr(6));
    }
    std::string text(bytes);
    std::replace_if(
        text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
    return std::string(trim(text));
}

/// Takes lines of cells with tabs between them. Each starts with a space, or with a star if it is deleted.
class DecodedRows {
  public:
    explicit DecodedRows(Sink& sink) : rows_(sink, std::nullopt) {}

    void feed(std::string_view text) {
        for (const char c : text) {
            if (!mark_) {
                mark_ = c == '*' ? Mark::deleted : Mark::none;
            } else if (c != '\t' && c != '\n') {
                cell_ += c;
            } else {
                rows_.cell(std::exchange(cell_, {}), *mark_);
            }
            if (c != '\n') continue;
            rows_.end_row();
            mark_.reset();
        }
    }

    void finish() {
        if (mark_) feed("\n");
        rows_.end();
    }

  private:
    RowWriter rows_;
    /// That of the row in hand.
    std::optional<Mark> mark_;
    std::string cell_;
};

Header open_table(extract::Window& window) {
    try {
        return read_header(window.first({}, UINT16_MAX));
    } catch (const DamageError&) {
        throw Trouble(Status::corrupt, "the table's header is damaged");
    }
}

}  // namespace

void parse_dbf(const Input& input, Sink& sink) {
    extract::Window window(input.content);
    const Header header = open_table(window);
    if (header.is_encrypted) throw Trouble(Status::encrypted, "the table is encrypted");
    // Rows are decoded together, as one cell is too little to guess a charset from.
    DecodedRows decoded(sink);
    extract::Decoder text(header.charset, [&](std::string_view utf8) { decoded.feed(utf8); });
    std::string line = " ";
    for (const Column& column : header.columns) line.append(column.name).append("\t");
    line.back() = '\n';
    text.feed(line);

    uint64_t rows = 0;
    bool has_deleted_rows = false;
    // Rows beyond the stated count are read too: a crash leaves the count too low.
    for (std::string_view row;
         (row = window.first({header.size + rows * header.row_size}, header.row_size)).size() ==
         header.row_size;
         ++rows) {
        if (rows >= header.rows && row[0] != ' ' && row[0] != '*') break;
        has_deleted_rows |= row[0] == '*';
        ByteReader cells(row.substr(1));
        line = row[0] == '*' ? "*" : " ";
        for (const Column& column : header.columns)
            line.append(cell_text(header, column, cells.take(column.size))).append("\t");
        line.back() = '\n';
        text.feed(line);
    }
    text.finish();
    decoded.finish();
    if (has_deleted_rows) sink.value(Field::flag, flags::hidden);
    if (rows < header.rows) throw Trouble(Status::partial, "the table is cut short");
}

}  // namespace windrow::formats
