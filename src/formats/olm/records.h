#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::formats::olm {

/// An element of an OLM's XML, or one of its attributes.
struct Node {
    std::string name;
    std::string text = {};
    std::vector<Node> attributes = {};
    std::vector<Node> children = {};

    /// The trimmed value of the attribute whose name ends so; else empty.
    std::string_view attribute(std::string_view name_ending) const;
};

/// Calls `take` with each record of a list, such as each <email> of <emails>, and with whether it is whole.
/// Returns whether the XML is such a list, and the records are all that it holds.
bool read_records(std::string xml, const std::function<void(const Node& record, bool is_whole)>& take);

}  // namespace windrow::formats::olm
