#pragma once

#include <vector>

#include "apps/common/command.h"
#include "apps/windrow/protocol.h"
#include "review/selector.h"

// What `search`, `report` and `export` share.
namespace windrow::apps {

/// Of an option that may be given any number of times.
std::vector<std::string> all_values(const Arguments& arguments, std::string_view option);

/// A command's own options, after those that choose hits. `for_export` adds those that keep families back.
std::vector<Option> with_criteria_options(bool for_export, const std::vector<Option>& own);

/// The operands after the first are the query. `for_export` folds copies unless told otherwise.
review::Criteria read_criteria(const Arguments& arguments, bool for_export);
review::Criteria read_criteria(const Choices& choices, bool for_export);
/// Throws UsageError if they would choose everything only because nothing was asked.
void require_query(const review::Criteria& criteria);

/// For --explain. Bad terms are named on standard error.
ExitStatus print_explanation(const index::Index& index, const review::Criteria& criteria, bool as_json);

}  // namespace windrow::apps
