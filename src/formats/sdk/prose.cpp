#include "formats/sdk/prose.h"

#include <array>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/builtin/mail/transfer_encoding.h"

namespace windrow::formats {
namespace {

constexpr size_t flush_size = size_t{64} << 10;
constexpr size_t most_held = size_t{64} << 20;
/// Word allows 63. The bound keeps a few tags from making many tabs.
constexpr size_t most_table_columns = 128;
constexpr size_t largest_base64 = size_t{256} << 20;

constexpr auto author_names = std::to_array<std::string_view>({"creator", "initial-creator", "author"});
constexpr auto editor_names = std::to_array<std::string_view>({"lastmodifiedby", "lastauthor"});
constexpr auto creation_names = std::to_array<std::string_view>({"created", "creation-date"});
constexpr auto modification_names = std::to_array<std::string_view>({"modified", "lastsaved"});
constexpr auto prose_names = std::to_array<std::string_view>(
    {"title", "subject", "description", "keyword", "keywords", "category", "contentstatus", "company",
     "manager", "user-defined", "printed-by", "publisher", "contributor", "rights", "identifier", "source",
     "coverage", "hyperlinkbase"});

bool is_among(std::string_view name, std::span<const std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

Prose::Prose(Sink& sink) : sink_(sink), sheets_([this](std::string_view text) { append(text); }) {}

void Prose::open_paragraph() {
    if (++open_paragraphs_ > paragraphs_.size()) paragraphs_.emplace_back();
}

Prose::Paragraph& Prose::paragraph() {
    if (open_paragraphs_ == 0) open_paragraph();
    return paragraphs_[open_paragraphs_ - 1];
}

void Prose::note_text(std::string_view text, RunState state) {
    size_ += text.size();
    if (state.is_hidden && !trim(text).empty()) flag(flags::hidden);
}

void Prose::add(std::string_view text, RunState state) {
    note_text(text, state);
    Paragraph& open = paragraph();
    open.text.add(text, state);
    if (open.text.is_overlong()) write_paragraph(open);
}

void Prose::add_reading(std::string_view text, RunState state) {
    note_text(text, state);
    Paragraph& open = paragraph();
    open.readings += marked(text, state.mark()) + ' ';
    if (open.readings.size() >= most_held) write_paragraph(open);
}

void Prose::close_paragraph() {
    if (open_paragraphs_ > 0) write_paragraph(paragraphs_[--open_paragraphs_]);
}

void Prose::close_paragraphs() {
    while (open_paragraphs_ > 0) close_paragraph();
    in_tag_ = false;
    row_columns_.clear();
    end_row();
    end_sheet();
}

void Prose::write_paragraph(Paragraph& paragraph) {
    paragraph.text.take_versions([&](std::string_view text) { write(text); });
    if (!paragraph.readings.empty()) line(std::exchange(paragraph.readings, {}));
}

void Prose::line(std::string_view text, RunState state) {
    if (text.empty()) return;
    note_text(text, state);
    if (row_columns_.empty()) return write(marked(text, state.mark()));
    hold(marked(text, state.mark()));
}

void Prose::postscript(std::string_view text) {
    if (!postscripts_.contains(text)) postscripts_.emplace(text);
}

void Prose::link(std::string_view target) {
    if (!target.empty() && !target.starts_with('#')) line(extract::to_utf8(decode_hex_escapes(target, '%')));
}

void Prose::write(std::string_view text) {
    text = trim(text);
    if (text.empty()) return;
    if (in_sheet_) return hold(text);
    const bool stays_on_line = written_column_ && *written_column_ < column_;
    if (!stays_on_line && !at_line_start_) body_ += '\n';
    body_.append(column_ - (stays_on_line ? *written_column_ : 0), '\t');
    written_column_ = column_;
    if (row_columns_.empty()) return append(text);
    std::string in_cell(text);
    std::replace_if(in_cell.begin(), in_cell.end(), is_space, ' ');
    append(in_cell);
}

void Prose::hold(std::string_view text) {
    text = trim(text);
    if (text.empty()) return;
    if (!held_.empty()) held_ += '\n';
    held_ += text;
    if (held_.size() < most_held) return;
    sheets_.end();
    write_held();
    append("\n");
}

void Prose::write_held() {
    if (held_.empty()) return;
    if (!at_line_start_) body_ += '\n';
    append(std::exchange(held_, {}));
    written_column_.reset();
}

void Prose::append(std::string_view text) {
    body_ += text;
    at_line_start_ = text.ends_with('\n');
    if (body_.size() >= flush_size) flush();
}

void Prose::end_cell(size_t columns) {
    column_ = std::min(column_ + std::min(columns, most_table_columns), most_table_columns);
}

void Prose::end_row() {
    written_column_.reset();
    column_ = row_columns_.empty() ? 0 : row_columns_.back();
    if (!row_columns_.empty()) row_columns_.pop_back();
    if (row_columns_.empty() && !in_sheet_) write_held();
}

void Prose::begin_sheet(std::string_view name, bool is_hidden) {
    end_sheet();
    if (is_hidden) flag(flags::hidden);
    if (!at_line_start_) append("\n");
    sheets_.begin(name, is_hidden);
    in_sheet_ = true;
}

void Prose::hide_columns(uint64_t first, uint64_t last) {
    flag(flags::hidden);
    hidden_columns_[first] = last;
}

void Prose::cell(uint64_t row, uint64_t column, std::string_view text, bool is_in_hidden_row) {
    if (!in_sheet_) return line(text, {.is_hidden = is_in_hidden_row});
    const auto later = hidden_columns_.upper_bound(column);
    const RunState state{.is_hidden = is_in_hidden_row || (later != hidden_columns_.begin() &&
                                                           std::prev(later)->second >= column)};
    note_text(text, state);
    sheets_.cell(row, column, text, state.mark());
}

void Prose::end_sheet() {
    hidden_columns_.clear();
    if (!std::exchange(in_sheet_, false)) return;
    sheets_.end();
    written_column_.reset();
    write_held();
}

void Prose::add_markup(std::string_view markup) {
    std::string text;
    for (const char c : markup) {
        if (c == '<' || c == '>') {
            in_tag_ = c == '<';
            if (in_tag_) text += ' ';
        } else if (!in_tag_) {
            text += c;
        }
    }
    add(text);
}

void Prose::flush() {
    if (body_.empty()) return;
    if (!std::exchange(body_is_open_, true)) sink_.begin_value(Field::body);
    sink_.text(body_);
    body_.clear();
}

void Prose::interrupt() {
    flush();
    end_value();
}

void Prose::end_value() {
    body_is_open_ = false;
    // The next value starts a line by itself.
    at_line_start_ = at_line_start_ || body_.empty();
}

void Prose::value(Field field, std::string_view text) {
    sink_.value(field, text);
    end_value();
}

void Prose::property(std::string_view name, std::string_view text) {
    const std::string key = to_lower(name);
    text = trim(text);
    if (text.empty()) return;
    if (key == "title" && !std::exchange(has_title_, true)) {
        value(Field::title, text);
    } else if (is_among(key, author_names)) {
        if (authors_.emplace(text).second) value(Field::author, text);
    } else if (is_among(key, editor_names)) {
        if (!std::exchange(has_editor_, true)) value(Field::editor, text);
    } else if (is_among(key, creation_names)) {
        dates_.add(Field::document_created, parse_document_date(text));
    } else if (is_among(key, modification_names)) {
        dates_.add(Field::document_modified, parse_document_date(text));
    } else if (key == "date") {
        dates_.add(Field::date, parse_document_date(text));
    } else if (is_among(key, prose_names) || (key == "template" && !text.starts_with("Normal"))) {
        line(text);
    }
}

void Prose::add_base64(std::string_view text) {
    if (base64_.size() <= largest_base64) base64_ += text;
}

void Prose::give_base64(std::string_view name) {
    const std::string encoded = std::exchange(base64_, {});
    ++children_;
    end_value();
    sink_.begin_child(
        {children_, name.empty() ? "object-" + std::to_string(children_) : std::string(name), name.empty()});
    sink_.child_bytes(decode_base64(encoded));
    sink_.end_child(encoded.size() <= largest_base64 ? Outcome()
                                                     : Outcome{Status::limit, "it is over 256 MB of base64"});
}

void Prose::finish() {
    close_paragraphs();
    if (styles_.hides_text()) flag(flags::hidden);
    for (const std::string_view label : styles_.labels()) line(label);
    for (const std::string& text : postscripts_) line(text);
    if (body_is_open_) flush();
    for (const FieldValue& date : dates_.values(DocumentDates::OwnDate::latest)) value(date.field, date.text);
    for (const std::string_view flag : flags_) value(Field::flag, flag);
    flush();
}

}  // namespace windrow::formats
