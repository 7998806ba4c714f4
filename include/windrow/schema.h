#pragma once

#include <string>
#include <vector>

namespace windrow::inline v1 {

/// A field that the index stores, whether built in, defined by its job or added afterwards.
struct SchemaField {
    std::string name;
    /// "words", "exact", "date", "number" or "span".
    std::string type;
    /// Whether an item may have several values.
    bool repeats = false;
};

/// What an index keeps, as its job chose. Each member has the name of the job's setting.
struct Schema {
    bool text = true;
    bool fulltext = true;
    bool positions = true;
    bool addresses = true;
    std::vector<std::string> stop_words;
    /// Unless empty, only addresses in these domains are kept.
    std::vector<std::string> domains;
    std::vector<SchemaField> fields;
};

}  // namespace windrow::inline v1
