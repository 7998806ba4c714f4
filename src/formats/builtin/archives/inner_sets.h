#pragma once

#include "model/sink.h"

// Split sets whose volumes are children of one item. Each such set becomes one more child of that item, after
// all the others. That child holds all the volumes, so any rank can read it, and it is fetched like any
// child.
namespace windrow::formats {

/// The type of that child, unless the volumes are mere pieces of one file: then it is that file.
constexpr std::string_view split_set_type = "application/x-windrow-split-set";

/// Runs `parse`, and then gives the sets among its children. Only if it finds one does it run `parse` again.
void parse_with_inner_sets(Parse parse, const Input& input, Sink& sink);

void parse_split_set(const Input& input, Sink& sink);

}  // namespace windrow::formats
