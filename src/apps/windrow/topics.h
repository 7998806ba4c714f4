#pragma once

#include <string>
#include <vector>

#include "search/syntax/query.h"

namespace windrow::apps {

/// A need for information, from a test collection.
struct Topic {
    std::string number;
    std::string text;
};

/// Reads TREC's <top> or <topic> elements, of which `parts` names what makes the text, such as title and
/// desc; or lines of a number and a text. Throws UsageError, with the line.
std::vector<Topic> read_topics(const std::string& path, const std::vector<std::string>& parts);

/// Any of its words. A topic is prose, so nothing in it is an operator.
search::AnyOf query_for(const Topic& topic, const Schema& schema);

}  // namespace windrow::apps
