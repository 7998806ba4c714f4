#include <unicode/utf16.h>

#include <charconv>
#include <optional>
#include <utility>

#include "analysis/addresses/addresses.h"
#include "analysis/records/record_marks.h"
#include "analysis/records/record_splitter.h"
#include "base/utf8.h"
#include "extract/charset/line_decoder.h"
#include "extract/identify/file_types.h"
#include "extract/identify/text_types.h"
#include "formats/data/data.h"

// Tables, JSON and SQL are indexed as the text that they are, with escapes decoded, one record a line.
namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t unicode_escape_size = 6;

void append_unescaped(std::string& out, int character) {
    if (character >= ' ' && character != '"' && character != '\\') return append_character(out, character);
    (out += analysis::marks::escaped) += character == '\n' ? ' ' : static_cast<char>(character);
}

std::optional<int> unicode_escape(std::string_view text) {
    if (!text.starts_with("\\u") || text.size() < unicode_escape_size) return std::nullopt;
    uint16_t unit = 0;
    const char* end = text.data() + unicode_escape_size;
    return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional<int>(unit)
                                                                      : std::nullopt;
}

/// Decodes the escape that `text` starts with and returns its size; 0 if it is none.
size_t append_escape(std::string& out, std::string_view text, bool is_json) {
    constexpr std::string_view meanings = "\n\r\t\"\\/\b\f";
    const std::string_view letters = is_json ? "nrt\"\\/bf" : "nrt\"\\";
    if (const size_t at = text.size() > 1 ? letters.find(text[1]) : npos; at != npos) {
        append_unescaped(out, meanings[at]);
        return 2;
    }
    const std::optional<int> unit = is_json ? unicode_escape(text) : std::nullopt;
    if (!unit) return 0;
    const int next = unicode_escape(text.substr(unicode_escape_size)).value_or(0);
    if (U16_IS_LEAD(*unit) && U16_IS_TRAIL(next)) {
        append_character(out, U16_GET_SUPPLEMENTARY(*unit, next));
        return 2 * unicode_escape_size;
    }
    append_unescaped(out, U16_IS_SURROGATE(*unit) ? 0xFFFD : *unit);
    return unicode_escape_size;
}

class DumpWriter {
  public:
    DumpWriter(Sink& sink, analysis::Layout layout) : sink_(sink), layout_(layout) {}

    void add(const analysis::TextPiece& piece) {
        constexpr size_t batch_size = size_t{64} << 10;
        const std::string_view text = decode(piece);
        follows_oversize_ = piece.kind == analysis::TextPiece::Kind::oversize;
        if (layout_ == analysis::Layout::lines) {
            batch_ += text;
        } else if (layout_ == analysis::Layout::rows) {
            append_on_one_line(text.substr(0, text.size() - 1));
            batch_ += text.back();
        } else if (piece.kind == analysis::TextPiece::Kind::record || analysis::AddressScanner(text).next()) {
            const size_t start = std::min(text.find_first_not_of(' '), text.size() - 1);
            (batch_ += text.substr(0, start)) += analysis::marks::record_start;
            append_on_one_line(text.substr(start));
            batch_ += analysis::marks::record_end;
        } else {
            append_on_one_line(text);
        }
        if (batch_.size() >= batch_size) flush();
    }

    void flush() {
        if (!batch_.empty()) write(batch_);
        batch_.clear();
    }

    void write(std::string_view text) {
        if (!std::exchange(has_begun_, true)) sink_.begin_value(Field::body);
        sink_.text(text);
    }

  private:
    std::string_view decode(const analysis::TextPiece& piece) {
        const bool is_json = layout_ == analysis::Layout::json || layout_ == analysis::Layout::lines;
        const std::string_view text = piece.text;
        if ((!is_json && !piece.has_sql_escapes) || text.find('\\') == npos) return text;
        decoded_.clear();
        // A piece of something long may start inside a string.
        const bool decodes_all =
            !is_json || piece.kind == analysis::TextPiece::Kind::oversize || follows_oversize_;
        bool in_string = false;
        size_t copied = 0;
        for (size_t at = 0; at < text.size(); ++at) {
            if (text[at] == '"' || text[at] == '\n') in_string = !in_string && text[at] == '"';
            if (text[at] != '\\' || !(in_string || decodes_all)) continue;
            decoded_ += text.substr(copied, at - copied);
            copied = at + append_escape(decoded_, text.substr(at), is_json);
            if (copied > at) at = copied - 1;
        }
        return decoded_ += text.substr(copied);
    }

    void append_on_one_line(std::string_view text) {
        for (size_t end = 0; (end = text.find('\n')) != npos; text.remove_prefix(end + 1))
            (batch_ += text.substr(0, end)) += analysis::marks::inner_break;
        batch_ += text;
    }

    Sink& sink_;
    analysis::Layout layout_;
    bool has_begun_ = false;
    bool follows_oversize_ = false;
    std::string decoded_;
    std::string batch_;
};

analysis::Layout layout_of(std::string_view type) {
    if (type == extract::types::json) return analysis::Layout::json;
    if (type == extract::types::json_lines) return analysis::Layout::lines;
    return type == extract::sql_type ? analysis::Layout::sql : analysis::Layout::rows;
}

}  // namespace

void parse_dump(const Input& input, Sink& sink) {
    const analysis::Layout layout = layout_of(input.type);
    DumpWriter writer(sink, layout);
    analysis::RecordSplitter splitter(layout, [&](const analysis::TextPiece& piece) { writer.add(piece); });
    // Until its first quote, a table's lines are its rows.
    bool is_plain = layout == analysis::Layout::rows;
    extract::LineDecoder decoder(input.charset, [&](std::string_view text) {
        is_plain = is_plain && text.ends_with('\n') && text.find('"') == npos;
        is_plain ? writer.write(text) : splitter.feed(text);
    });
    input.content.for_each_chunk([&](std::string_view bytes) { decoder.feed(bytes); });
    decoder.finish();
    splitter.finish();
    writer.flush();
}

}  // namespace windrow::formats
