#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "review/production/write_pass.h"
#include "review/screen_summary.h"

namespace windrow::review {

/// What `export` prints at its end.
class ExportSummary {
  public:
    ExportSummary() = default;
    /// It warns at once of what is odd about the screen. The selection must outlive it.
    ExportSummary(const index::Index& index, const Criteria& criteria, const Selection& selection);

    void note_numbers(const Plan& plan, const index::ProducedVolume& volume);
    void print() const;
    void print_json() const;

    Tally tally;
    std::optional<uint64_t> undated_families;
    uint64_t overlay_rows = 0;
    /// An earlier export gave the same documents the same numbers.
    bool is_remade = false;
    // Each path is empty if the export has no such file.
    std::string load_file;
    std::string opt;
    std::string overlay;
    std::string exceptions;
    std::string withheld_list;
    std::string screen_record;

  private:
    const Selection* selection_ = nullptr;
    ScreenSummary screen_;
    uint64_t documents_ = 0;
    uint64_t families_ = 0;
    uint64_t pages_ = 0;
    std::string first_;
    std::string last_;
};

}  // namespace windrow::review
