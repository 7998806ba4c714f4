#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "extract/sandbox/process.h"
#include "model/item.h"

namespace windrow::extract {

struct ThumbnailSettings {
    bool enabled = false;
    /// Of each item. 0 is all.
    uint64_t pages = 0;

    auto members() { return std::tie(enabled, pages); }
};

/// Makes thumbnails in a parser of its own, so that a failure there costs an item nothing else.
class Thumbnailer {
  public:
    /// `formats` must outlive it.
    Thumbnailer(const ThumbnailSettings& settings, const ParserLimits& limits, const ParseSettings& formats)
        : settings_(settings), parser_(limits, formats) {}

    /// As index/read/thumbnails.h describes them. Valid until the next call.
    std::string_view make(const Item& item, const Content& content);

  private:
    ThumbnailSettings settings_;
    ParserProcess parser_;
    /// By SHA-256. Mail repeats the same logos and attachments.
    std::map<Hash<32>, std::string> recent_;
    size_t recent_size_ = 0;
};

}  // namespace windrow::extract
