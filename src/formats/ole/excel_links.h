#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/ole/biff.h"
#include "formats/ole/findings.h"
#include "formats/sdk/sheet_text.h"

namespace windrow::formats::ole {

/// What a workbook keeps of those that it links to: their paths and names, and the values that they had.
class LinkedBooks {
  public:
    LinkedBooks() = default;
    LinkedBooks(const LinkedBooks&) = delete;
    LinkedBooks& operator=(const LinkedBooks&) = delete;

    /// False if the record is not about links.
    bool read(BiffReader& in);
    /// Gives the values as hidden sheets, and then the paths and names.
    void finish(Findings& findings);

  private:
    void begin_book(std::string_view encoded_path);
    void read_book(BiffReader& in);
    void read_name(BiffReader& in);
    void read_row(BiffReader& in);

    std::string values_;
    SheetText sheets_{[this](std::string_view text) { values_ += text; }};
    std::string names_;
    std::string path_;
    /// The link is to a program's topic, by DDE or OLE.
    bool is_topic_ = false;
    std::vector<std::string> sheet_names_;
    /// It begins only if it has values.
    std::optional<std::string> next_sheet_;
};

}  // namespace windrow::formats::ole
