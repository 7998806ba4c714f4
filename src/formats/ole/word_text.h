#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/ole/findings.h"
#include "formats/ole/word_strings.h"

namespace windrow::formats::ole {

/// The formatting that decides where a run of Word's characters belongs.
struct Marks {
    bool deleted = false;
    bool inserted = false;
    bool hidden = false;
    /// It stands for an embedded object.
    bool object = false;
    /// It stands for a field's record, which is at `data_offset` in the data stream.
    bool has_field_data = false;
    /// The number of its character style, or 0.
    uint16_t style = 0;
    uint32_t data_offset = 0;

    bool operator==(const Marks&) const = default;
};

/// Turns Word's characters into paragraphs, as they read with all changes accepted. What would break their
/// phrases comes at the end: field instructions, and each paragraph with deletions as it read before.
class WordText {
  public:
    explicit WordText(Findings& findings) : findings_(findings) {}

    void add(std::string_view utf8, Marks marks);
    /// For the open field. Its choice stands in its place, and all its entries come at the end.
    void add_drop_down(const DropDown& list);
    /// What the open paragraph holds so far.
    std::string_view paragraph() const { return current_; }
    void finish();

  private:
    struct OpenField {
        std::string instruction;
        bool in_result = false;
        /// Shown unless it has a result.
        std::string choice;
    };

    void add_control(char control, Marks marks);
    void add_plain(std::string_view utf8, Marks marks);
    void end_instruction();
    void end_field(Marks marks);
    void end_paragraph();

    Findings& findings_;
    std::string current_;
    std::string former_;
    bool has_deletion_ = false;
    Marks previous_;
    std::vector<OpenField> fields_;
    std::string asides_;
};

}  // namespace windrow::formats::ole
