#pragma once

#include <string>
#include <string_view>

#include "model/sink.h"

namespace windrow::extract {

/// The formats that a parser process offers, as formats/sdk/registry.h describes them.
struct Formats {
    std::string (*refine_type)(const Content& content, std::string_view type);
    Parse read;
};

/// For a child of a rank: it dies with the rank, leaves no core file, and goes first if the node runs short
/// of memory, where losing it costs one item and losing the rank costs the job.
void become_expendable();

/// The whole life of a parser process: it answers its rank until that goes. Returns the exit status.
int serve_rank(int argument_count, char** arguments, const Formats& formats);

}  // namespace windrow::extract
