#include "formats/sdk/paragraph_text.h"

#include "base/ascii.h"

namespace windrow::formats {
namespace {

/// Whether the words that show stand together in the whole text, with no hidden text among or against them.
bool stands_apart(std::string_view shown, std::string_view whole, size_t begin) {
    const size_t end = begin + shown.size();
    return whole.substr(begin).starts_with(shown) && (begin == 0 || is_space(whole[begin - 1])) &&
           (end == whole.size() || is_space(whole[end]));
}

}  // namespace

void ParagraphText::add_separator(std::string_view sign, RunState state) {
    const bool goes_on_from_run = runs_.empty() || runs_.back().state == state;
    if (text_.empty() || (is_space(text_.back()) && goes_on_from_run))
        sign.remove_prefix(sign.starts_with(' '));
    add(sign, state);
}

void ParagraphText::note_run(size_t size, RunState state) {
    if (size == 0) return;
    if (runs_.empty()) runs_.push_back({static_cast<uint32_t>(text_.size()), {}});
    if (runs_.back().state != state) runs_.push_back({0, state});
    runs_.back().size += static_cast<uint32_t>(size);
}

bool ParagraphText::has_place_to_cut() const {
    return is_space(text_.back()) || text_.size() >= 2 * longest;
}

std::vector<std::string> ParagraphText::marked_versions() const {
    MarkedText earlier;
    MarkedText present;
    std::string shown;
    // Where in the present text the first word that shows begins.
    size_t shown_begin = SIZE_MAX;
    bool has_deletions = false;
    std::string_view rest = text_;
    for (const auto& [size, state] : runs_) {
        const std::string_view text = rest.substr(0, size);
        rest.remove_prefix(size);
        if (state.change != Change::inserted) earlier.add(text, state.mark());
        if (state.change == Change::deleted) {
            has_deletions = true;
            continue;
        }
        if (!state.is_hidden) {
            shown += text;
            if (shown_begin == SIZE_MAX && !trim(text).empty())
                shown_begin = present.plain().size() + (trim(text).data() - text.data());
        }
        present.add(text, state.mark());
    }
    std::vector<std::string> versions;
    if (has_deletions) versions.push_back(earlier.str());
    versions.push_back(present.str());
    if (shown_begin != SIZE_MAX && !stands_apart(trim(shown), present.plain(), shown_begin))
        versions.push_back(std::move(shown));
    return versions;
}

}  // namespace windrow::formats
