#pragma once

#include <string_view>
#include <unordered_set>

#include "formats/records/json_paths.h"

namespace windrow::formats {

/// A file that is one JSON object. It may be a record, as an article with a list of authors is, or hold
/// records in its lists. Only the job's paths can tell.
class JsonWrapper {
  public:
    /// Of any other text, it is no record and has no fields.
    JsonWrapper(std::string_view text, const Schema& schema);

    /// Whether the paths lead from the object into its lists, or fit it and nothing in them.
    bool is_record() const;
    /// Gives the fields that lie outside its lists. Throws as FieldWriter::finish does.
    void write_own_fields(Sink& sink) const;

  private:
    const std::vector<FieldRule<analysis::JsonPath>>& rules_;
    std::string text_;
    rapidjson::Document root_;
    /// The objects and lists in its lists.
    JsonValues elements_;
    /// Those, and all within them.
    std::unordered_set<const Json*> listed_;
};

}  // namespace windrow::formats
