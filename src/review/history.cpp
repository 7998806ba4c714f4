#include "review/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "base/shared_files.h"
#include "review/old_volumes.h"

namespace windrow::review {
namespace {

template <class T>
void put_in_order(std::vector<T>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

template <class T>
void append(std::vector<T>& values, const std::vector<T>& more) {
    values.insert(values.end(), more.begin(), more.end());
}

bool has_line(const std::vector<ScreenLine>& lines, const ScreenLine& line) {
    return std::ranges::any_of(lines, [&](const ScreenLine& each) {
        return each.text == line.text && each.syntax == line.syntax && each.timezone == line.timezone &&
               each.spares_family == line.spares_family;
    });
}

}  // namespace

History::History(const Criteria& criteria) {
    for (const std::string& given : criteria.after) {
        const std::string folder = canonical_path(given);
        VolumeRecord record = read_volume_record(folder);
        if (record.is_old()) {
            const std::vector<std::string> chain = find_old_chain(folder, record);
            recover_from_load_files(chain, record);
            add_old_screen(chain);
        } else if (record.extension.has_screen) {
            add_screen(folder, record, criteria.replaces_screen);
        }
        add_volume(std::move(record));
    }
    put_in_order(families_);
    put_in_order(numbers_);
    if (criteria.releases_earlier) screen_.withheld.clear();
    put_in_order(screen_.withheld);
    put_in_order(screen_.released);
    for (const FamilyRecord& family : families_) {
        if (family.key) keys_.emplace_back(family.key, family.natives);
    }
    std::ranges::sort(keys_);
}

void History::add_volume(VolumeRecord record) {
    append(families_, record.families);
    append(numbers_, record.extension.numbers);
    if (record.extension.sequence > sequence_) styles_.clear();
    sequence_ = std::max(sequence_, record.extension.sequence);
    // An old volume whose zone cannot be recovered says nothing about the style.
    if (record.extension.sequence == sequence_ && !record.extension.style.timezone.empty())
        styles_.push_back(record.extension.style);

    record.earlier_series.push_back({record.prefix, record.next_number});
    for (const VolumeRecord::Series& series : record.earlier_series)
        next_numbers_[series.prefix] = std::max(first_free(series.prefix), series.next_number);
    if (record.next_number < next_number) return;
    prefix = record.prefix;
    digits = record.digits;
    next_number = record.next_number;
}

void History::add_screen(const std::string& folder, const VolumeRecord& record, bool replaces_screen) {
    const std::string path = screen_record_path(folder);
    const std::optional<ScreenRecord> screen = await_file(path, std::nullopt, Patience::none)
                                                   ? std::optional(read_screen_record(path))
                                                   : std::nullopt;
    if (!screen || screen->volume_checksum != record.checksum) {
        if (!replaces_screen)
            throw Error(
                fmt::format("{} was made with a screen, but {} {}; put its own back, or give the whole "
                            "screen again with --replace-screen",
                            folder, path, screen ? "is that of another export" : "is missing"));
        add_withheld_list(folder);
        return;
    }
    for (const ScreenLine& line : screen->lines) {
        if (!has_line(screen_.lines, line)) screen_.lines.push_back(line);
    }
    append(screen_.withheld, screen->withheld);
    append(screen_.released, screen->released);
    if (!screen->released.empty()) released_under_.push_back(screen->lines);
}

void History::add_old_screen(const std::vector<std::string>& chain) {
    for (const std::string& folder : chain)
        (add_withheld_list(folder) ? old_screened_ : old_without_list_) = folder;
}

/// False if there is none.
bool History::add_withheld_list(const std::string& folder) {
    const std::string path = withheld_list_path(folder);
    if (!await_file(path, std::nullopt, Patience::none)) return false;
    for (const FamilyRecord& family : read_withheld_list(path)) screen_.withheld.push_back({family});
    return true;
}

Criteria History::inherit(Criteria criteria) const {
    criteria.timezone = inherit(&VolumeStyle::timezone, criteria.timezone, "--timezone");
    if (criteria.timezone.empty()) criteria.timezone = TimeZone().name();
    criteria.inline_pictures =
        inherit(&VolumeStyle::inline_pictures, criteria.inline_pictures, "--inline-pictures");
    if (!criteria.omits_inline_pictures()) criteria.inline_pictures.clear();

    std::vector<ScreenLine> lines = criteria.replaces_screen ? std::vector<ScreenLine>() : screen_.lines;
    for (ScreenLine& line : lines) line.is_inherited = true;
    for (ScreenLine& line : criteria.screen) line.timezone = criteria.timezone;
    std::erase_if(lines, [&](const ScreenLine& line) { return has_line(criteria.screen, line); });
    criteria.screen.insert(criteria.screen.begin(), lines.begin(), lines.end());

    if (!criteria.screen.empty() || criteria.replaces_screen) return criteria;
    if (!old_screened_.empty())
        throw UsageError(old_screened_ +
                         " was made with a screen that Windrow 0.4 did not record; give it once more with "
                         "--withhold or --withhold-terms");
    if (!old_without_list_.empty())
        print_diagnostic(fmt::format(
            "{} was made before screens were recorded; as there is no {}, it is taken to have had none",
            old_without_list_, withheld_list_path(old_without_list_)));
    return criteria;
}

std::string History::inherit(std::string VolumeStyle::*part, const std::string& given,
                             std::string_view option) const {
    if (!given.empty() || styles_.empty()) return given;
    const std::string& value = styles_[0].*part;
    if (std::ranges::any_of(styles_, [&](const VolumeStyle& style) { return style.*part != value; }))
        throw UsageError(fmt::format("the earlier exports differ in {0}; give {0} for this one", option));
    return value;
}

bool History::has_delivered(const FamilyRecord& family, bool or_a_copy) const {
    for (auto each = std::ranges::lower_bound(families_, family.id, {}, &FamilyRecord::id);
         each != families_.end() && each->id == family.id; ++each) {
        if (each->version == family.version && each->natives >= family.natives) return true;
    }
    const auto copy = std::ranges::lower_bound(keys_, std::pair(family.key, family.natives));
    return or_a_copy && copy != keys_.end() && copy->first == family.key;
}

bool History::precedes_releases(const ScreenLine& line) const {
    return std::ranges::all_of(released_under_, [&](const auto& lines) { return has_line(lines, line); });
}

uint64_t History::first_free(const std::string& its_prefix) const {
    const auto used = next_numbers_.find(its_prefix);
    return used == next_numbers_.end() ? 1 : used->second;
}

VolumeRecord History::record_with(std::vector<BatesRange> added, VolumeStyle style, bool has_screen) const {
    VolumeRecord record{prefix, digits, next_number, families_};
    std::ranges::transform(added, std::back_inserter(record.families), &BatesRange::family);
    put_in_order(record.families);
    for (const auto& [its_prefix, number] : next_numbers_)
        record.earlier_series.push_back({its_prefix, number});
    append(added, numbers_);
    record.extension = {sequence_ + 1, has_screen, std::move(style), std::move(added)};
    return record;
}

}  // namespace windrow::review
