#pragma once

#include <algorithm>
#include <deque>

#include "extract/sandbox/process.h"

namespace windrow::extract {

/// A rank's parser processes. An item takes one that is not in the midst of its container, so that a crash
/// costs that item alone. Most parses end in one turn, and leave their process free for their children.
class ParserPool {
  public:
    /// `settings` must outlive it.
    ParserPool(const ParserLimits& limits, const ParseSettings& settings)
        : limits_(limits), settings_(settings), for_images_(limits, settings) {}

    ParserProcess& find_free(std::string_view type = {}) {
        // Images lie at all depths, and starting Tesseract is dear.
        if (type.starts_with("image/") && settings_.ocr.enabled && for_images_.is_free()) return for_images_;
        const auto found = std::ranges::find_if(processes_, &ParserProcess::is_free);
        return found != processes_.end() ? *found : processes_.emplace_back(limits_, settings_);
    }

    /// Requires that all are free.
    void keep_at_most(size_t count) {
        while (processes_.size() > count) processes_.pop_back();
    }

  private:
    ParserLimits limits_;
    const ParseSettings& settings_;
    std::deque<ParserProcess> processes_;
    ParserProcess for_images_;
};

}  // namespace windrow::extract
