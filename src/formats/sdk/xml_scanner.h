#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/sdk/xml_prolog.h"

namespace windrow::formats {

/// Decodes the two references that start `text`, if they are the halves of one character, as Android writes
/// an emoji. Returns their size; else 0.
size_t append_surrogate_pair(std::string& out, std::string_view text);

/// Streams UTF-8 that is more or less XML. A parser would stop at the first fault, but here a fault costs at
/// most the meaning of its own tag: what is no markup is text. It loads nothing that the document names.
class XmlScanner {
  public:
    struct Attribute {
        /// With any prefix. Empty for a stray word in a tag.
        std::string_view name;
        std::string value;
    };

    virtual ~XmlScanner() = default;

    void feed(std::string_view utf8);
    void finish();

    /// Whether a value that may be base64 was too long to be given in one piece.
    bool has_cut_value() const { return has_cut_value_; }

  protected:
    /// Names are without their prefixes. Each start gets its end, whether or not the document has one.
    virtual void start(std::string_view name, std::span<Attribute> attributes) = 0;
    virtual void end(std::string_view name) = 0;
    /// Its line breaks are those of the file. Only a long text that is not base64 comes in pieces.
    virtual void text(std::string_view text) = 0;
    /// A comment, a processing instruction, the value that a DTD gives an entity, or a tag that fits nowhere,
    /// for which the text is empty.
    virtual void remark(std::string_view text) = 0;

    /// The line on which the last thing reported ends, from 1.
    int64_t line() const { return line_; }

  private:
    void scan(bool is_last);
    /// These return the size of what they have dealt with, or 0 if they need more.
    size_t scan_text(std::string_view rest, bool must_end);
    size_t scan_markup(std::string_view rest, bool must_end);
    size_t scan_section(std::string_view rest, std::string_view opener, std::string_view closer,
                        bool must_end);
    size_t scan_declaration(std::string_view rest, bool must_end);
    size_t scan_tag(std::string_view rest, bool must_end);
    size_t scan_attributes(std::string_view rest, size_t at);

    void open(std::string_view name, bool is_empty);
    void close(std::string_view name);
    void pass(std::string_view source);
    void append_decoded(std::string& out, std::string_view source) const;

    std::string held_;
    /// Scanning waits until this much is held, so that a long token is not scanned again for each piece.
    size_t wanted_ = 0;
    int64_t line_ = 1;
    /// The place in `held_` of the first line break that is not yet counted.
    size_t next_break_ = 0;
    bool has_cut_value_ = false;
    bool is_in_doctype_ = false;
    XmlEntities entities_;
    std::vector<std::string> open_;
    std::vector<Attribute> attributes_;
    std::string decoded_;
};

}  // namespace windrow::formats
