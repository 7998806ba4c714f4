#pragma once

#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "base/serial.h"
#include "extract/source/s3/key_span.h"
#include "extract/walk/walk_host.h"
#include "model/row_ref.h"
#include "model/work_unit.h"

namespace windrow::pipeline {

/// Files and folders to look at.
struct ListPaths {
    std::vector<std::string> paths;

    auto members() { return std::tie(paths); }
};

struct ReadUnits {
    std::vector<WorkUnit> units;

    auto members() { return std::tie(units); }
};

/// Each copy of the task reads one slice.
struct ReadSlices {
    std::string source;
    SourceVersion version;

    auto members() { return std::tie(source, version); }
};

/// Each copy of the task reads one share of the pages.
struct ReadPages {
    std::string source;
    extract::PageRange pages;
    uint64_t shares = 0;

    auto members() { return std::tie(source, pages, shares); }
};

/// Items for which `windrow ocr` is to make overlays.
struct FetchPending {
    std::vector<RowRef> items;

    auto members() { return std::tie(items); }
};

/// A range of the journal in which `windrow migrate` looks for outdated sources.
struct ListOutdated {
    std::string first_key;
    std::string end_key;

    auto members() { return std::tie(first_key, end_key); }
};

/// A task of the read phase. A KeySpan is a range of objects to list.
using Work = std::variant<ListPaths, extract::s3::KeySpan, ReadUnits, ReadSlices, ReadPages, FetchPending,
                          ListOutdated>;

inline std::string pack_work(const Work& work) {
    return static_cast<char>(work.index()) + std::visit([](const auto& each) { return pack(each); }, work);
}

template <size_t Index = 0>
Work unpack_work(std::string_view bytes) {
    if constexpr (Index + 1 < std::variant_size_v<Work>) {
        if (bytes.at(0) != Index) return unpack_work<Index + 1>(bytes);
    }
    return unpack<std::variant_alternative_t<Index, Work>>(bytes.substr(1));
}

/// The bytes that a work unit counts for in the job's progress. A sliced file's count with its slices.
inline uint64_t bytes_of_progress(const WorkUnit& unit) {
    const uint64_t size = unit.version.signature.size;
    if (!unit.is<Slice>()) return unit.is<TopLevelItem>() && unit.version.slice_size == 0 ? size : 0;
    return std::min(unit.as<Slice>().end, size) - unit.as<Slice>().begin;
}

}  // namespace windrow::pipeline
