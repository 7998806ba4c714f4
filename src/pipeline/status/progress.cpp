#include "pipeline/status/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "base/quantity.h"

namespace windrow::pipeline {

void Progress::update(const index::Tally& tally) {
    if (since_drawn_.seconds() >= (terminal_ ? 0.1 : 15)) draw(tally, false);
}

void Progress::finish(const index::Tally& tally) {
    draw(tally, true);
}

void Progress::draw(const index::Tally& tally, bool is_last) {
    constexpr size_t bar_width = 20;
    since_drawn_ = {};
    const size_t percent = tally.bytes_found == 0
                               ? (is_last ? 100 : 0)
                               : std::min<size_t>(100 * tally.bytes_done / tally.bytes_found, 100);
    std::string counts = format_size(tally.bytes_done);
    if (tally.files_found > 0) {
        counts += fmt::format(", {} of {}", format_count(tally.files_done),
                              format_count(tally.files_found, "file"));
    }
    // fmt::print would throw if nobody reads this any more.
    if (!terminal_) {
        if (tally.files_found > 0) counts += ", " + format_count(tally.items, "item");
        std::fputs(
            fmt::format("{}: {}%, {}, {:.1f} s\n", phase_, percent, counts, since_start_.seconds()).c_str(),
            stderr);
        return;
    }
    // With wrapping off, a narrow terminal cuts the line and the next one still replaces it.
    std::fputs(fmt::format("\r\033[?7l{:<8} [{:<{}}] {:3}%  {}, {:.0f} s\033[K\033[?7h{}", phase_,
                           std::string(percent * bar_width / 100, '#'), bar_width, percent, counts,
                           since_start_.seconds(), is_last ? "\n" : "")
                   .c_str(),
               stderr);
}

}  // namespace windrow::pipeline
