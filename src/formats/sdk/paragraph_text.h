#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/sdk/marked_text.h"

namespace windrow::formats {

enum class Change : uint8_t { none, inserted, deleted };

/// How a run of text stands in its document.
struct RunState {
    Change change = Change::none;
    bool is_hidden = false;

    Mark mark() const {
        return change == Change::deleted ? Mark::deleted : is_hidden ? Mark::hidden : Mark::none;
    }
    bool operator==(const RunState&) const = default;
};

/// A paragraph in which runs may be inserted, deleted or hidden.
///
/// It is written once for each way to read it, so that a phrase of any of them is found: as it was, if it has
/// deletions; as it is; and as it shows, if hidden text interrupts the rest.
class ParagraphText {
  public:
    void add(std::string_view utf8, RunState state = {}) {
        if (state != RunState() || !runs_.empty()) note_run(utf8.size(), state);
        text_ += utf8;
    }

    /// Sets off what follows with a sign such as " / ", without doubling a space.
    void add_separator(std::string_view sign, RunState state = {});

    /// Whether it should be written before it ends, to bound memory. It waits a while for the end of a word.
    bool is_overlong() const { return text_.size() >= longest && has_place_to_cut(); }

    /// Calls `write` with each version, and starts afresh.
    template <class Write>
    void take_versions(Write write) {
        if (runs_.empty()) {
            write(std::string_view(text_));
        } else {
            for (const std::string& version : marked_versions()) write(std::string_view(version));
        }
        text_.clear();
        runs_.clear();
    }

  private:
    static constexpr size_t longest = size_t{4} << 20;

    struct Run {
        uint32_t size;
        RunState state;
    };

    void note_run(size_t size, RunState state);
    bool has_place_to_cut() const;
    std::vector<std::string> marked_versions() const;

    std::string text_;
    /// Empty while all the text is plain.
    std::vector<Run> runs_;
};

}  // namespace windrow::formats
