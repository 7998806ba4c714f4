#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/identify/window.h"
#include "model/sink.h"

// The syntax that vCard, iCalendar and vCalendar share: NAME;PARAMETER=VALUE:VALUE on folded lines.
namespace windrow::formats {

struct ContentLine {
    /// As written, with its folds.
    std::string written;
    /// In lower case, without its group. Empty for a line that is no property, which is then all value.
    std::string name;
    /// Names in lower case. vCard 2.1 has values without names.
    std::vector<std::pair<std::string, std::string>> parameters;
    std::string value;
    /// In vCard 2.1 or vCalendar 1.0, which have their own rules for folds and escapes.
    bool predates_rfcs = false;

    std::string_view parameter(std::string_view wanted) const;
    bool has_encoding(std::string_view encoding) const;
    bool is_base64() const { return has_encoding("base64") || has_encoding("b"); }
    /// For BEGIN and END: the component, in lower case.
    std::string component() const;
};

/// Whether the property is only for programs, and holds nothing that a person wrote or would look for.
bool is_bookkeeping(std::string_view name);

class ContentLines {
  public:
    /// Throws Trouble (limit), as `next` does, if too much would have to be held in memory.
    ContentLines(const Content& content, std::string_view declared_charset);
    ContentLines(const ContentLines&) = delete;
    ContentLines& operator=(const ContentLines&) = delete;

    std::optional<ContentLine> next();

  private:
    std::string_view take_physical_line();
    std::string_view peek() { return window_.first({offset_}, 128); }

    /// UTF-16 is converted first.
    std::string converted_;
    Content content_;
    extract::Window window_;
    uint64_t offset_;
    char line_end_;
    bool predates_rfcs_ = false;
};

}  // namespace windrow::formats
