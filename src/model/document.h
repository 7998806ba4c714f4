#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "model/field.h"
#include "model/schema.h"

// A document is one row's text before any normalising: a header, then (field, value) spans.
// It is what the text store keeps, and all that the indexes are built from.
namespace windrow::inline model {

struct Span {
    Field field = Field::body;
    /// It goes on with the last value of the part before.
    bool continues = false;
    std::string_view text;
};

struct DocumentHeader {
    /// The parts of this item's text that come before.
    uint64_t part = 0;
    /// The number of the line on which it starts. Each value starts a line.
    uint64_t first_line = 1;
};

constexpr size_t span_header_size = 1 + sizeof(uint32_t);

class DocumentWriter {
  public:
    /// Starts anew, and keeps the memory.
    void reset(const DocumentHeader& header = {});
    void begin_span(Field field, bool continues = false);
    /// Adds to the last span.
    void append(std::string_view text);
    /// Keeps the first `size` bytes of the last span.
    void truncate_span(size_t size);

    void add(Field field, std::string_view text) {
        if (text.empty()) return;
        begin_span(field);
        append(text);
    }

    std::string_view last_span() const { return bytes().substr(text_start_); }
    std::string_view bytes() const { return bytes_; }

  private:
    void store_span_size();

    std::string bytes_;
    size_t text_start_ = 0;
};

class DocumentReader {
  public:
    explicit DocumentReader(std::string_view document)
        : in_(document), header_(in_.fixed<DocumentHeader>()) {}

    const DocumentHeader& header() const { return header_; }
    bool next(Span& span);

  private:
    ByteReader in_;
    DocumentHeader header_;
};

/// What stands before a span in an item's text, such as "Subject: ". The body has none.
std::string label_of(const Span& span, const Schema& schema);

inline bool takes_lines(const FieldInfo& field) {
    return field.has(FieldInfo::shown) || field.has(FieldInfo::addresses);
}

/// Numbers the lines of a document as its spans go by.
class LineCounter {
  public:
    LineCounter(const Schema& schema, uint64_t first_line) : schema_(schema), line_(first_line) {}

    /// Moves to the next span.
    void enter(const Span& span);
    /// The line of a byte of the span entered. Offsets must not fall from call to call.
    uint64_t line_at(size_t offset);

  private:
    const Schema& schema_;
    uint64_t line_;
    std::string_view text_;
    size_t counted_ = 0;
};

}  // namespace windrow::inline model
