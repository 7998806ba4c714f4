#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/sink.h"

// A format module is a shared library with a group of formats. A parser loads it when it first meets one of
// the types in config/types/MODULE.toml. So reading a text loads no PDF library, and a build may lack a
// module.
namespace windrow::formats {

struct Format {
    /// As in the table of types, where a final * stands for any ending.
    std::string_view type;
    /// Null for a type that only needs refining.
    Parse parse;
    /// For a type that stands for several: a more exact one, or the same. It does not throw Trouble.
    std::string (*refine)(const Content& content) = nullptr;
};

}  // namespace windrow::formats

/// Each format module defines this.
extern "C" [[gnu::visibility("default")]] void windrow_list_formats(
    std::span<const windrow::formats::Format>* formats);
