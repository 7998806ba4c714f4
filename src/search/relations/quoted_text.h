#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::search {

/// A message's body in a form that quoting does not change: its letters, digits and signs, without spaces,
/// quote marks and punctuation.
class QuotedText {
  public:
    /// A text of this size seldom occurs in another message by chance.
    static constexpr size_t telling_size = 32;

    struct Line {
        size_t begin;
        size_t end;
        /// It starts with >.
        bool is_quoted;
        /// It is the first of a body.
        bool opens_body;
    };

    /// From a stored document.
    explicit QuotedText(std::string_view document);

    std::string_view all() const { return all_; }
    const std::vector<Line>& lines() const { return lines_; }
    /// The first of its bodies. Empty if it has no text.
    std::string_view first_body() const { return bodies_.empty() ? std::string_view() : view(bodies_[0]); }

    /// Whether this text has every body and link of the other. Answers may stand between the lines of a
    /// quote. The search for the other's first body starts at `from`.
    bool holds(const QuotedText& other, size_t from = 0) const;
    /// Whether the other's sender is named shortly before an offset, as in "Ann wrote:".
    bool names_sender_before(const QuotedText& other, size_t offset) const;

  private:
    struct Piece {
        size_t begin;
        size_t end;
    };

    std::string_view view(const Piece& piece) const {
        return all().substr(piece.begin, piece.end - piece.begin);
    }
    void add_body(std::string_view text, std::vector<std::string_view>& links);
    bool has_in_one_piece(std::string_view body, size_t from) const;
    bool has_line_by_line(std::string_view body) const;

    std::string all_;
    std::vector<Line> lines_;
    /// Alternatives, such as plain text and HTML, are here once if they say the same.
    std::vector<Piece> bodies_;
    std::vector<Piece> links_;
    /// The sender's name and address.
    std::vector<std::string> sender_;
};

}  // namespace windrow::search
