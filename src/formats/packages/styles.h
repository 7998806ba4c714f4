#pragma once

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

    explicit OpenDocumentDefinitions(StyleSheet& sheet) : sheet_(sheet) {}

    void take(const Element& element);

  private:
    StyleSheet& sheet_;
    StyleSheet::Style* style_ = nullptr;
    StyleSheet::List* list_ = nullptr;
};

bool is_off(std::string_view value);

}  // namespace windrow::formats
