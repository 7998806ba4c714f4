#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "review/volume_record.h"

namespace windrow::review {

/// What the exports that --after names have left for the next: their numbering, style, screens and families.
class History {
  public:
    /// Joins their records. One that is missing or damaged is an Error.
    explicit History(const Criteria& criteria);

    /// The criteria, with the earlier screens' lines before their own, and with the earlier zone and choice
    /// of inline pictures unless they have their own. Throws UsageError if an earlier screen is not known and
    /// they give none.
    Criteria inherit(Criteria criteria) const;
    /// One part of the style: `given`, or else that of the latest volume. Throws UsageError, which asks for
    /// `option`, if the latest volumes of two chains differ in it.
    std::string inherit(std::string VolumeStyle::*part, const std::string& given,
                        std::string_view option) const;

    bool empty() const { return families_.empty(); }
    /// Whether it went out with at least as many natives. With `or_a_copy`, a copy counts for it.
    bool has_delivered(const FamilyRecord& family, bool or_a_copy) const;
    /// Of all that went out, in order.
    const std::vector<BatesRange>& numbers() const { return numbers_; }
    const ScreenRecord& screen() const { return screen_; }
    /// Whether the line was in the screen when the earlier releases were made.
    bool precedes_releases(const ScreenLine& line) const;

    /// The first number from which on no earlier export has used this prefix.
    uint64_t first_free(const std::string& its_prefix) const;
    /// The record of a delivery that adds these families.
    VolumeRecord record_with(std::vector<BatesRange> added, VolumeStyle style, bool has_screen) const;

    std::string prefix = "WR-";
    uint64_t digits = 9;
    uint64_t next_number = 1;

  private:
    void add_volume(VolumeRecord record);
    void add_screen(const std::string& folder, const VolumeRecord& record, bool replaces_screen);
    void add_old_screen(const std::vector<std::string>& chain);
    bool add_withheld_list(const std::string& folder);

    std::vector<FamilyRecord> families_;
    /// With their natives.
    std::vector<std::pair<Hash<16>, uint64_t>> keys_;
    std::vector<BatesRange> numbers_;
    std::map<std::string, uint64_t> next_numbers_;
    uint64_t sequence_ = 0;
    /// Of the volumes with the highest sequence.
    std::vector<VolumeStyle> styles_;

    ScreenRecord screen_;
    /// The lines of each screen that has releases.
    std::vector<std::vector<ScreenLine>> released_under_;
    /// Volumes of Windrow 0.4 or earlier: one that had a screen, and one that shows no sign of any.
    std::string old_screened_;
    std::string old_without_list_;
};

}  // namespace windrow::review
