#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/sdk/document_dates.h"
#include "formats/sdk/paragraph_text.h"
#include "formats/sdk/sheet_text.h"
#include "formats/sdk/style_sheet.h"
#include "model/sink.h"

namespace windrow::formats {

/// Gathers what a document's parts yield into one long body value, its properties and its flags.
///
/// A paragraph is written when it closes, so a note or text box within it does not interrupt its sentence.
class Prose {
  public:
    explicit Prose(Sink& sink);
    Prose(const Prose&) = delete;
    Prose& operator=(const Prose&) = delete;

    void open_paragraph();
    /// Adds to the innermost open paragraph.
    void add(std::string_view text, RunState state = {});
    /// The same for a sign that parts two words, such as " / ". It doubles no space.
    void add_separator(std::string_view sign, RunState state = {}) {
        paragraph().text.add_separator(sign, state);
    }
    /// Furigana, which follows the innermost open paragraph.
    void add_reading(std::string_view text, RunState state = {});
    void close_paragraph();
    /// Also ends any table or sheet.
    void close_paragraphs();

    /// Text that is no paragraph. It waits for the end of an open row or sheet.
    void line(std::string_view text, RunState state = {});
    /// Comes once, at the end, where it breaks no phrase.
    void postscript(std::string_view text);
    /// An address or a path, which may have % escapes.
    void link(std::string_view target);

    /// A table in running text has a tab before each column but the first. A cell's later paragraphs start
    /// new lines, in the same column. Tables may nest.
    void begin_row() { row_columns_.push_back(column_); }
    /// Moves on by this many columns.
    void end_cell(size_t columns = 1);
    void end_row();

    /// Until the sheet ends, all text but its cells waits.
    void begin_sheet(std::string_view name, bool is_hidden);
    /// Rows and columns count from 0.
    void hide_columns(uint64_t first, uint64_t last);
    void cell(uint64_t row, uint64_t column, std::string_view text, bool is_in_hidden_row);
    void end_sheet();

    /// What remains of XML after a fault, in pieces. Tags are dropped.
    void add_markup(std::string_view markup);

    /// Takes an entry of any of the formats' lists of properties, and ignores those that are statistics.
    /// The names `creator` and `date` mean what they do in Dublin Core, not in OpenDocument.
    void property(std::string_view name, std::string_view text);
    void flag(std::string_view flag) { flags_.insert(flag); }

    /// Notes that a reader could not get at some text. The first counts.
    void note_loss(const Outcome& outcome) { loss_ = loss_.ok() ? outcome : loss_; }
    const Outcome& loss() const { return loss_; }

    /// Its labels are written at the end.
    StyleSheet& styles() { return styles_; }

    /// Collects a child that the XML holds as base64.
    void add_base64(std::string_view text);
    void give_base64(std::string_view name);
    uint64_t children() const { return children_; }

    /// How many bytes of text it has been given.
    uint64_t size() const { return size_; }
    /// Ends the body value, so that others may write to the sink.
    void interrupt();
    /// Writes what waits. Nothing may be added afterwards.
    void finish();

  private:
    struct Paragraph {
        ParagraphText text;
        std::string readings;
    };

    Paragraph& paragraph();
    void note_text(std::string_view text, RunState state);
    void write_paragraph(Paragraph& paragraph);
    void write(std::string_view text);
    void hold(std::string_view text);
    void write_held();
    void append(std::string_view text);
    void flush();
    void end_value();
    void value(Field field, std::string_view text);

    Sink& sink_;
    std::string body_;
    bool body_is_open_ = false;
    bool at_line_start_ = true;
    uint64_t size_ = 0;
    /// Closed ones stay, for their memory.
    std::vector<Paragraph> paragraphs_;
    size_t open_paragraphs_ = 0;
    bool in_tag_ = false;

    size_t column_ = 0;
    /// That of the last text, while its row is open.
    std::optional<size_t> written_column_;
    /// For each open row, the column in which it starts.
    std::vector<size_t> row_columns_;

    SheetText sheets_;
    bool in_sheet_ = false;
    /// The last of each range by its first.
    std::map<uint64_t, uint64_t> hidden_columns_;
    /// Lines that wait for the end of a row or sheet.
    std::string held_;

    StyleSheet styles_;
    std::set<std::string, std::less<>> postscripts_;
    std::set<std::string> authors_;
    std::set<std::string_view> flags_;
    bool has_title_ = false;
    bool has_editor_ = false;
    DocumentDates dates_;
    std::string base64_;
    uint64_t children_ = 0;
    Outcome loss_;
};

}  // namespace windrow::formats
