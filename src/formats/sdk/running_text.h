#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace windrow::formats {

/// Joins the pieces of text between tags.
///
/// A tag within a word may style it, as in IC<sub>50</sub>, or part it from the number of a note, as in
/// Smith<sup>2</sup>. So the word is written whole, and its parts are noted for the caller to write later.
class RunningText {
  public:
    explicit RunningText(std::string& word_parts) : word_parts_(word_parts) {}

    void add(std::string_view piece);
    /// The next piece starts a word, unless a line has ended within one.
    void end_word() { is_apart_ = true; }
    /// The same, whatever the line before ended with.
    void end_passage();
    /// A printed line ends. Its last word goes on if it has a hyphen, or if the markup says so.
    void end_line(bool is_within_word = false);

    bool is_within_word() const { return goes_on_ || (!is_apart_ && ends_with_letter_); }
    /// The line breaks in all the text so far.
    int64_t breaks() const { return breaks_; }
    size_t size() const { return text_.size(); }
    /// Removes and returns the text, except for an end of about `kept` bytes, which a later call may change.
    std::string take(size_t kept = 0);

  private:
    void note_parts(std::string_view piece);

    std::string& word_parts_;
    std::string text_;
    bool is_apart_ = false;
    bool goes_on_ = false;
    bool ends_with_letter_ = false;
    size_t last_piece_size_ = 0;
    /// The last piece was all letters, and is among the parts already.
    bool is_last_part_noted_ = false;
    int64_t breaks_ = 0;
};

/// Whether elements of this name style a part of a sentence, or of a word, in the common vocabularies.
bool is_inline_element(std::string_view local_name);

}  // namespace windrow::formats
