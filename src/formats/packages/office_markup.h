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
        Role role;
        bool has_paragraph = false;
        /// The change that was in force outside it.
        Prose::Change outer_change = Prose::Change::none;
        bool has_text = false;
    };

    Role begin(Role role, const Element& element);
    void begin_setting(Role role, const Element& element);
    void note_change(const Element& element);
    Role begin_change(Prose::Change change, const Element& element);
    void add(std::string_view text);
    void end_field_code();

    std::vector<Open> open_;
    Prose::Change change_ = Prose::Change::none;
    /// The text of the open property, value or page header.
    std::string gathered_;
    std::string field_code_;
    std::string child_name_;
    /// How much text there was when the last of several alternatives began.
    uint64_t size_before_choice_ = 0;
    bool run_is_hidden_ = false;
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

    /// Of the last drop-down. Its choice is shown at the end of its field, unless that has text.
    size_t entries_ = 0;
    std::optional<size_t> chosen_entry_;
    std::string choice_;
};

}  // namespace windrow::formats
