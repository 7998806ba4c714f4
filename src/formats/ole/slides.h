#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "formats/ole/drawing.h"
#include "formats/ole/findings.h"
#include "formats/sdk/sheet_text.h"

namespace windrow::formats::ole {

/// A record at the top of a presentation's stream, with its header.
struct TopRecord {
    uint32_t id;
    std::string_view bytes;
};

/// Gives the text and objects in a presentation's records.
class SlideReader {
  public:
    explicit SlideReader(Findings& findings) : findings_(findings) {}

    /// Of the records that later edits have replaced, it gives only the paragraphs that are gone.
    void read(const std::vector<TopRecord>& live, std::vector<TopRecord> superseded);

  private:
    struct Place {
        uint16_t parent = 0;
        int depth = 0;
        Mark mark = Mark::none;
    };

    void read_records(std::string_view records, Place place);
    void read_table(std::string_view shapes, Place place);
    void read_atom(RecordHeader header, std::string_view data, Place& place);
    bool starts_table(std::string_view shapes);
    void add_text(const std::string& text, Mark mark);

    Findings& findings_;
    SheetText tables_{[this](std::string_view text) { findings_.text(text); }};
    std::set<uint32_t> hidden_slides_;
    std::set<uint32_t> listed_slides_;
    /// While a table's cell is read, its text gathers here.
    std::string* cell_ = nullptr;
    /// Kept only if there are earlier edits to compare with.
    std::optional<std::unordered_set<std::string>> paragraphs_;
    std::vector<std::pair<RecordHeader, std::string_view>> objects_;
};

}  // namespace windrow::formats::ole
