#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "model/sink.h"

namespace windrow::formats {

/// One record as a tree. It loads nothing that the record names, and keeps what comes before a fault.
class XmlRecord {
  public:
    XmlRecord(const Content& content, std::string_view charset, bool is_sgml = false);

    pugi::xml_node root() const { return document_.document_element(); }
    bool is_whole() const { return result_; }
    /// Whether white space comes before the element's start tag. The tree has none between two tags.
    bool follows_space(pugi::xml_node element) const;
    /// Gives all its text as body and throws Trouble, unless it is well-formed.
    void require_whole(Sink& sink) const;

  private:
    std::string buffer_;
    std::string_view text_;
    pugi::xml_document document_;
    pugi::xml_parse_result result_;
};

inline std::string_view local_name(pugi::xml_node node) {
    const std::string_view name = node.name();
    return name.substr(name.find(':') + 1);
}

/// Calls `enter` and, once its children are done, `leave` for `top` and each node below it, without
/// recursion. The children are skipped if `enter` returns false.
template <class Enter, class Leave>
void walk(pugi::xml_node top, Enter enter, Leave leave) {
    for (pugi::xml_node node = top; node;) {
        if (const pugi::xml_node child = enter(node) ? node.first_child() : pugi::xml_node()) {
            node = child;
            continue;
        }
        for (leave(node); node != top && !node.next_sibling(); leave(node)) node = node.parent();
        node = node == top ? pugi::xml_node() : node.next_sibling();
    }
}

/// Gives the keys that one of PubMed's lists of deletions names. False if the list is broken.
bool write_deletions(std::string_view list, Sink& sink);

}  // namespace windrow::formats
