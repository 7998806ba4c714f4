#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace windrow::extract::s3 {

/// A reply's elements in the order in which they end, so the root is last.
class Xml {
  public:
    struct Element {
        /// Below the root, such as "Contents/Key". The root's is its own name.
        std::string path;
        std::string text;
    };

    Xml() = default;
    /// Empty unless the bytes are well-formed.
    explicit Xml(std::string_view bytes);

    const std::vector<Element>& elements() const { return elements_; }
    std::string_view root() const { return elements_.empty() ? std::string_view() : elements_.back().path; }
    /// Of the first such element; empty if there is none.
    std::string text(std::string_view path) const;

  private:
    std::vector<Element> elements_;
};

}  // namespace windrow::extract::s3
