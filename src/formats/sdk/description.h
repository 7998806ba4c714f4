#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "formats/sdk/document_dates.h"
#include "model/sink.h"

namespace windrow::formats {

/// What a file says about itself. Files say the same in several places, so each text is kept once.
class Description {
  public:
    /// Takes a title, an author, an editor or, as body, any other text. Titles and editors after the first
    /// become body.
    void add(Field field, std::string_view text);
    /// See DocumentDates::add and parse_document_date. Returns whether it was a date.
    bool add_date(Field field, std::string_view text);

    void write(Sink& sink) const;
    /// The two halves of `write`, for a document whose own text should come between them.
    void write_headings(Sink& sink) const;
    void write_body(Sink& sink) const;

  private:
    std::string title_;
    std::vector<std::string> authors_;
    std::string editor_;
    DocumentDates dates_;
    std::string body_;
    std::unordered_set<std::string> seen_;
};

}  // namespace windrow::formats
