#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

// What an XML document says of itself before its root.
namespace windrow::formats {

/// The charset that the declaration at the start of `head` names, if that extends ASCII; else empty.
std::string_view declared_xml_charset(std::string_view head);

/// The entities to which a document's own DTD gives a value. It loads nothing that the document names.
class XmlEntities {
  public:
    /// The first value of a name counts.
    void declare(std::string_view name, std::string_view value) { values_.emplace(name, value); }
    /// Takes those of the DTD in `head`, and returns where its list of declarations ends; 0 if it has none.
    size_t read_doctype(std::string_view head);

    bool empty() const { return values_.empty(); }

    /// Appends markup with each reference to one of them replaced, at any depth. Each takes its size from
    /// `budget`. One that is past that, or lies within itself, stays as written, and the result is then
    /// false.
    bool append_expanded(std::string& out, std::string_view markup, size_t& budget, size_t depth = 0) const;

  private:
    std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace windrow::formats
