#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/packages/office_rules.h"
#include "formats/packages/styles.h"
#include "formats/packages/xml_reader.h"
#include "formats/sdk/prose.h"

namespace windrow::formats {

/// Reads the XML of Word, PowerPoint, Visio and drawings, transitional or strict, and all of Excel's but
/// cells. Text counts unless its element is known to hold none, so that of an unfamiliar part is not lost.
class OfficeMarkup : public XmlReader {
  public:
    explicit OfficeMarkup(Prose& prose) : prose_(prose), definitions_(prose.styles()) {}

  protected:
    void start(const Element& element) override;
    void end(std::string_view name) override;
    void text(std::string_view text) override;
    void unparsed(std::string_view text) override { prose_.add_markup(text); }

    Prose& prose_;

  private:
    using Role = OfficeRole;

    struct Open {
        Role role = Role::other;
        RunState state = {};
        bool is_in_reading = false;
        /// Of the innermost part of an equation.
        bool is_set_off = true;
        bool has_paragraph = false;
        bool has_text = false;
        uint16_t columns = 1;
    };

    /// These take the element that is last in `open_`, and return the role that it turns out to have.
    Role begin(Role role, const Element& element);
    Role begin_change(Change change, const Element& element);
    Role begin_equation_part(const Element& element);
    void begin_setting(Role role, const Element& element);
    void begin_shape_settings(const Element& element);
    /// The element that a setting belongs to: its parent or grandparent, if that has the role. Else null.
    Open* owner_of_setting(Role role);
    void hide_owner(Role role, std::optional<bool> is_hidden);
    void note_change(const Element& element);
    void add(std::string_view text);
    void line(std::string_view text) { prose_.line(text, open_.back().state); }
    void end_field_code();

    /// The first stands for the document.
    std::vector<Open> open_ = std::vector<Open>(1);
    /// The text of the open property, value, formula or page header.
    std::string gathered_;
    std::string reading_;
    std::string field_code_;
    std::string child_name_;
    /// How much text there was when the last of several alternatives began.
    uint64_t size_before_choice_ = 0;
    size_t open_choices_ = 0;
    /// In a master or layout, whose placeholders hold only prompts.
    bool in_template_ = false;
    bool in_prompt_ = false;
    bool in_drop_cap_ = false;
    std::string dropped_text_;
    bool follows_drop_cap_ = false;

    WordDefinitions definitions_;
    /// That of the open definitions of styles or lists; else 0.
    size_t definitions_depth_ = 0;
    unsigned list_level_ = 0;

    /// Of the last drop-down.
    size_t entries_ = 0;
    std::optional<size_t> chosen_entry_;
    /// Shown at the end of the open field, unless that has text.
    std::string field_text_;
};

}  // namespace windrow::formats
