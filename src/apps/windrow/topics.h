#pragma once

#include <string>
#include <vector>

namespace windrow::apps {

/// A need for information, from a test collection.
struct Topic {
    std::string number;
    std::string text;
};

/// Reads TREC's <top> or <topic> elements, of which `parts` names what makes the text, such as title and
/// desc; JSON Lines, as BEIR has them; or lines of a number and a text. Throws UsageError, with the line.
std::vector<Topic> read_topics(const std::string& path, const std::vector<std::string>& parts);

}  // namespace windrow::apps
