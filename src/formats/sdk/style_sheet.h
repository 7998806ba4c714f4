#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace windrow::formats {

/// What a document's styles and lists add to its text: that some is hidden, and the words in labels such as
/// "Exhibit 1". Templates define many more than are used, so only those in use count. Definitions and uses
/// may come in any order.
class StyleSheet {
  public:
    /// What it leaves unset comes from its base.
    struct Style {
        std::string base;
        std::optional<bool> is_hidden;
        std::optional<std::string> list;
        std::optional<unsigned> level;
    };

    struct List {
        std::string base;
        /// By level, without their numbers.
        std::map<unsigned, std::string> labels;
    };

    Style& define_style(const std::string& name) { return styles_[name]; }
    List& define_list(const std::string& name) { return lists_[name]; }

    void use_style(const std::string& name);
    void use_list(const std::string& name, unsigned level) { used_levels_.insert({name, level}); }

    bool is_used() const { return !used_styles_.empty() || !used_levels_.empty(); }
    bool is_list_used() const;
    /// Whether the style hides what it is applied to. Nothing if neither it nor a base says.
    std::optional<bool> hides(const std::string& name) const;
    /// Whether any style in use does.
    bool hides_text() const;
    /// Those that are more than punctuation.
    std::set<std::string_view> labels() const;

  private:
    std::map<std::string, Style> styles_;
    std::map<std::string, List> lists_;
    std::set<std::string> used_styles_;
    std::set<std::pair<std::string, unsigned>> used_levels_;
};

}  // namespace windrow::formats
