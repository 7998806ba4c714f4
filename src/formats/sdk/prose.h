#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/sdk/style_sheet.h"
#include "model/sink.h"

namespace windrow::formats {

/// Gathers what a document's parts yield into one long body value, its properties and its flags.
///
/// A paragraph is written when it closes, so a note or text box within it does not interrupt its sentence.
class Prose {
  public:
    enum class Change : uint8_t { none, inserted, deleted };

    explicit Prose(Sink& sink) : sink_(sink) {}

    void open_paragraph();
    /// Adds to the innermost open paragraph. One with deletions is written twice: as it was, and as it is.
    void add(std::string_view text, Change change = Change::none);
    void close_paragraph();
    void close_paragraphs();

    void line(std::string_view text);
    /// Comes once, at the end, where it breaks no phrase.
    void postscript(std::string_view text) { postscripts_.emplace(text); }
    /// A web or mail address, which may have % escapes.
    void link(std::string_view target);
    /// Makes what follows a new cell of the same row.
    void end_cell();
    void end_row() { separator_ = '\n'; }
    /// What remains of XML after a fault, in pieces. Tags are dropped.
    void add_markup(std::string_view markup);

    /// Takes an entry of any of the formats' lists of properties, and ignores those that are statistics.
    void property(std::string_view name, std::string_view text);
    void flag(std::string_view flag) { flags_.insert(flag); }

    /// It is read at the end.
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
        std::string text;
        /// As it was, kept only from the first change on.
        std::optional<std::string> earlier;
        bool has_deletions = false;
    };

    void write(std::string_view text);
    void write_paragraph(Paragraph& paragraph);
    void flush();
    void value(Field field, std::string_view text);

    Sink& sink_;
    std::string body_;
    bool body_is_open_ = false;
    /// What is due before the next text.
    char separator_ = '\n';
    bool cell_has_text_ = false;
    uint64_t size_ = 0;
    /// Closed ones stay, for their memory.
    std::vector<Paragraph> paragraphs_;
    size_t open_paragraphs_ = 0;
    bool in_tag_ = false;

    StyleSheet styles_;
    std::set<std::string> postscripts_;
    std::set<std::string> authors_;
    std::set<std::string_view> flags_;
    bool has_title_ = false;
    std::optional<int64_t> date_;
    std::string base64_;
    uint64_t children_ = 0;
};

}  // namespace windrow::formats
