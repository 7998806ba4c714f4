#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "extract/charset/charset.h"
#include "formats/sdk/xml_prolog.h"

struct _xmlParserCtxt;

namespace windrow::formats {

/// A start tag. Names are without their prefixes.
class Element {
  public:
    Element(std::string_view local_name, const char* space, const char* const* attributes, size_t count)
        : name(local_name), space_(space), attributes_(attributes), count_(count) {}

    bool is_in(std::string_view part_of_namespace) const;
    /// An attribute that holds a number or a keyword; empty if there is none.
    std::string_view operator[](std::string_view attribute) const {
        for (const char* const* at = attributes_; at != attributes_ + count_ * attribute_size;
             at += attribute_size) {
            size_t same = 0;
            while (same < attribute.size() && at[0][same] == attribute[same]) ++same;
            if (same == attribute.size() && at[0][same] == '\0') return {at[3], at[4]};
        }
        return {};
    }
    /// An attribute that may hold any text.
    std::string text(std::string_view attribute) const { return unescape((*this)[attribute]); }
    bool is_set(std::string_view attribute) const;

    /// Calls `take` with the prefix, name and text of each attribute.
    void for_each_attribute(
        const std::function<void(std::string_view, std::string_view, const std::string&)>& take) const;

    const std::string_view name;

  private:
    /// libxml2 gives an attribute as its name, prefix, namespace, and the start and end of its value.
    static constexpr size_t attribute_size = 5;

    static std::string unescape(std::string_view value);

    const char* space_;
    const char* const* attributes_;
    size_t count_;
};

/// Streams one XML document, in any charset, through libxml2. It loads nothing that the document names, and
/// expands an entity only to a few lines.
class XmlReader {
  public:
    XmlReader();
    XmlReader(const XmlReader&) = delete;
    XmlReader& operator=(const XmlReader&) = delete;
    virtual ~XmlReader();

    void feed(std::string_view bytes);
    /// Whether it was well-formed.
    bool finish();

  protected:
    virtual void start(const Element& element) = 0;
    virtual void end(std::string_view /*name*/) {}
    virtual void text(std::string_view /*text*/) {}
    /// All that follows the first fault, as written, in pieces.
    virtual void unparsed(std::string_view /*text*/) {}

    /// Within start(): nothing more is reported of this element, not even its end.
    void skip_element() { skipped_depth_ = depth_; }
    /// 1 within the root, its own start and end included.
    size_t depth() const { return depth_; }

  private:
    struct Callbacks;

    void parse(std::string_view utf8, bool last);
    void settle(const unsigned char* position);

    std::unique_ptr<extract::Decoder> decoder_;
    _xmlParserCtxt* parser_;
    /// Exceptions must not pass through libxml2, so one waits here.
    std::exception_ptr exception_;
    XmlEntities entities_;
    std::string replacement_;
    size_t depth_ = 0;
    size_t skipped_depth_ = SIZE_MAX;
    bool failed_ = false;

    /// The text from offset `held_from_` on, of which all before offset `settled_` has been reported.
    std::string held_;
    uint64_t held_from_ = 0;
    uint64_t settled_ = 0;
};

}  // namespace windrow::formats
