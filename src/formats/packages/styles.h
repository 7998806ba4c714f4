#pragma once

#include <vector>

#include "formats/packages/xml_reader.h"
#include "formats/sdk/style_sheet.h"

// These fill a style sheet from the start tags within a document's definitions of styles and lists.
namespace windrow::formats {

/// Word's XML of 2003 has other names for the same things.
class WordDefinitions {
  public:
    explicit WordDefinitions(StyleSheet& sheet) : sheet_(sheet) {}

    void take(const Element& element);

  private:
    void take_in_style(const Element& element);
    void take_in_list(const Element& element);

    StyleSheet& sheet_;
    /// At most one is open.
    StyleSheet::Style* style_ = nullptr;
    StyleSheet::List* list_ = nullptr;
    std::string list_name_;
    unsigned level_ = 0;
    bool is_bullet_ = false;
};

class OpenDocumentDefinitions {
  public:
    /// The list that numbers headings. No other can have this name.
    static constexpr const char* outline = " outline";

    /// Names get `scope` before them, since each embedded document has styles of its own.
    OpenDocumentDefinitions(StyleSheet& sheet, std::string scope)
        : sheet_(sheet), scopes_{std::move(scope)} {}

    void take(const Element& element);
    /// The name, in the style sheet, of the style or list that an element uses. Empty if it has none.
    std::string style_of(const Element& element) const { return scoped(element, "style-name"); }

    /// For one in a flat file.
    void enter_embedded_document() { scopes_.push_back(std::to_string(++embedded_documents_) + '#'); }
    void leave_embedded_document() { scopes_.pop_back(); }

  private:
    std::string scoped(const Element& element, std::string_view attribute) const;

    StyleSheet& sheet_;
    std::vector<std::string> scopes_;
    size_t embedded_documents_ = 0;
    StyleSheet::Style* style_ = nullptr;
    StyleSheet::List* list_ = nullptr;
};

bool is_off(std::string_view value);

}  // namespace windrow::formats
