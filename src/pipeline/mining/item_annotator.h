#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/time.h"
#include "extract/annotator/annotator.h"
#include "index/read/column_values.h"
#include "pipeline/config/settings.h"

namespace windrow::pipeline {

/// An annotator that is started when it is first needed, and again after a failure.
class TimedAnnotator {
  public:
    TimedAnnotator(std::vector<std::string> command, const Settings& settings);

    /// Throws Trouble if it fails or takes too long, and Stopped.
    extract::Annotations ask(std::string_view text);

    /// Gets the answers for several texts in one batch, which `ask` then gives. If that fails, `ask` tries
    /// each alone, and so finds the one at fault.
    void ask_ahead(const std::vector<std::string>& texts);

    /// Throws Error, with the program's own message, unless it can annotate a plain sentence.
    void try_out();

  private:
    std::vector<extract::Annotations> ask_all(const std::vector<std::string_view>& texts);

    std::vector<std::string> command_;
    std::vector<std::string> variables_;
    uint64_t usual_seconds_;
    uint64_t seconds_allowed_ = 0;
    Stopwatch on_request_;
    std::optional<extract::Annotator> running_;
    std::map<std::string, extract::Annotations, std::less<>> answers_ahead_;
};

/// The values of each of the fields for one item. Throws as `ask` does.
std::vector<index::ColumnValues> annotate_item(const index::Index& index, RowRef item,
                                               const std::vector<JobField>& fields,
                                               TimedAnnotator& annotator);

/// A value of a field of that type, unless the text is none.
std::optional<index::ColumnValue> read_column_value(std::string_view text, const JobField& field);

/// The same for the same command, files and fields.
std::string identify_annotator(const Annotation& annotation);

}  // namespace windrow::pipeline
