#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "formats/ole/biff.h"
#include "formats/ole/findings.h"

namespace windrow::formats::ole {

/// Gathers the text that lies outside a workbook's cells: comments, headers, text boxes, names, links,
/// queries, pivot caches and the strings in formulas.
class SideText {
  public:
    explicit SideText(Findings& findings) : findings_(findings) {}

    /// Takes the text of a record, if it has any. The reader must stand at the record's start.
    void read(BiffReader& in);
    /// Takes the strings of the formula at which the reader stands.
    void read_formula(BiffReader& in);
    /// Adds those of the lines that are new and hold a word.
    void add_once(std::string_view lines);
    /// What has been gathered since the last call.
    std::string take();

  private:
    std::string text_of(BiffReader& in);
    std::string text_of_drawings(BiffReader& in);
    void read_piece(BiffReader& in);

    Findings& findings_;
    std::string text_;
    std::unordered_set<std::string> seen_;
    /// The start of a query or connection that goes on in the next record.
    std::string open_string_;
};

}  // namespace windrow::formats::ole
