#include "formats/ole/slides.h"

#include <array>
#include <map>

#include "formats/ole/binary.h"
#include "formats/ole/formats.h"

namespace windrow::formats::ole {
namespace {

// clang-format off
enum Record : uint16_t {
    slide = 0x03EE, slide_entry = 0x03F3, show_settings = 0x03F9, named_show = 0x0411, sound_data = 0x07E7,
    wide_text = 0x0FA0, narrow_text = 0x0FA8, string = 0x0FBA, hyperlink = 0x0FD7,
    headers_and_footers = 0x0FD9, hyperlink_tip = 0x0FE4, action = 0x0FF2, video = 0x1005,
    object_storage = 0x1011, string_tag = 0x1389, tag_data = 0x138B, comment = 0x2EE0, slide_library = 0x3714,
    group = 0xF003, shape = 0xF004, place_in_group = 0xF00F,
};
// clang-format on

constexpr size_t header_size = sizeof(RecordHeader);

/// Calls `take` with the header and data of each record. The last may be cut short.
template <class Take>
void for_each_record(std::string_view records, Take take) {
    while (records.size() >= header_size) {
        const auto header = at<RecordHeader>(records, 0);
        const std::string_view data = records.substr(header_size, header.size);
        records.remove_prefix(header_size + data.size());
        take(header, data);
    }
}

/// Empty if there is none.
std::string_view find_record(std::string_view records, Record type) {
    std::string_view found;
    for_each_record(records, [&](RecordHeader header, std::string_view data) {
        if (header.type == type && found.empty()) found = data;
    });
    return found;
}

bool hides_slide(std::string_view settings) {
    return settings.size() > 10 && (settings[10] & 4) != 0;
}

/// Other strings name fonts, layouts and programs.
bool is_writers_string(RecordHeader header, uint16_t parent) {
    constexpr unsigned initials = 2;
    constexpr unsigned tag_value = 1;
    constexpr auto parents = std::to_array<uint16_t>(
        {slide, named_show, hyperlink, headers_and_footers, hyperlink_tip, action, video, slide_library});
    if (parent == comment) return header.instance() != initials;
    if (parent == string_tag) return header.instance() == tag_value;
    return std::ranges::find(parents, parent) != parents.end();
}

void give_object_record(RecordHeader header, std::string_view data, Findings& findings) {
    (header.instance() == 1 ? give_compressed_object : give_object_file)(data, findings);
}

}  // namespace

void SlideReader::read(const std::vector<TopRecord>& live, std::vector<TopRecord> superseded) {
    if (!superseded.empty()) paragraphs_.emplace();
    for (const TopRecord& record : live) {
        if (hides_slide(find_record(find_record(record.bytes, slide), show_settings)))
            hidden_slides_.insert(record.id);
    }
    for (const TopRecord& record : live) {
        // A fast save takes a deleted slide off the list, and leaves its record.
        if (paragraphs_ && !listed_slides_.empty() && !listed_slides_.contains(record.id) &&
            !find_record(record.bytes, slide).empty()) {
            superseded.push_back(record);
            continue;
        }
        const Mark mark = hidden_slides_.contains(record.id) ? Mark::hidden : Mark::none;
        findings_.attempt([&] { read_records(record.bytes, {.mark = mark}); });
    }
    for (const TopRecord& record : superseded)
        findings_.attempt([&] { read_records(record.bytes, {.mark = Mark::deleted}); });
    if (!objects_.empty()) findings_.expect_children(objects_.size());
    for (const auto& [header, data] : objects_) give_object_record(header, data, findings_);
}

void SlideReader::read_records(std::string_view records, Place place) {
    constexpr int deepest = 200;
    if (place.depth > deepest) throw Trouble(Status::limit, "its records are nested too deeply");
    for_each_record(records, [&](RecordHeader header, std::string_view data) {
        // Other programs may keep anything in a tag.
        if (data.size() < header.size && place.parent != tag_data)
            findings_.note({Status::corrupt, "one of its records is cut short"});
        const Place inside{header.type, place.depth + 1, place.mark};
        if (header.type == group && cell_ == nullptr && place.mark != Mark::deleted && starts_table(data)) {
            read_table(data, inside);
        } else if ((header.is_container() && !data.starts_with("PK\3\4")) || header.type == tag_data) {
            // PowerPoint 2007 calls the ZIP of its table styles a container.
            read_records(data, inside);
        } else {
            read_atom(header, data, place);
        }
    });
}

bool SlideReader::starts_table(std::string_view shapes) {
    bool is_table = false;
    for_each_record(find_record(shapes, shape), [&](RecordHeader header, std::string_view data) {
        if (header.has_shape_properties())
            is_table = is_table || ShapeProperties(header, data, findings_).is_table;
    });
    return is_table;
}

/// A table is a group of shapes. Only the places of its cells tell their rows and columns.
void SlideReader::read_table(std::string_view shapes, Place place) {
    struct Bounds {
        int32_t left, top, right, bottom;
    };
    std::map<std::pair<int32_t, int32_t>, std::string> cells;
    std::map<int32_t, uint64_t> columns;
    bool is_first = true;
    for_each_record(shapes, [&](RecordHeader header, std::string_view data) {
        const std::string_view anchor =
            std::exchange(is_first, false) ? "" : find_record(data, place_in_group);
        const Bounds bounds = anchor.size() == sizeof(Bounds) ? at<Bounds>(anchor, 0) : Bounds{};
        // The lines between cells have no area.
        if (bounds.left != bounds.right && bounds.top != bounds.bottom) {
            cell_ = &cells[{bounds.top, bounds.left}];
            columns[bounds.left];
        }
        findings_.attempt([&] { read_records(data, {header.type, place.depth + 1, place.mark}); });
        cell_ = nullptr;
    });
    uint64_t count = 0;
    for (auto& [left, column] : columns) column = count++;
    uint64_t row = 0;
    for (auto cell = cells.begin(); cell != cells.end(); ++cell) {
        if (cell != cells.begin() && std::prev(cell)->first.first != cell->first.first) ++row;
        tables_.cell(row, columns[cell->first.second], cell->second, place.mark);
    }
    tables_.end();
}

/// An atom may change the mark of those that follow it.
void SlideReader::read_atom(RecordHeader header, std::string_view data, Place& place) {
    const bool is_live = place.mark != Mark::deleted;
    if (header.has_shape_properties()) {
        const ShapeProperties properties(header, data, findings_);
        if (properties.is_hidden && is_live) place.mark = Mark::hidden;
        return add_text(properties.text, place.mark);
    }
    switch (header.type) {
        case wide_text: return add_text(from_utf16(data), place.mark);
        case narrow_text: return add_text(from_narrow_utf16(data), place.mark);
        case string:
            if (is_writers_string(header, place.parent)) add_text(from_utf16(data), place.mark);
            return;
        case show_settings:
            if (is_live && hides_slide(data)) findings_.flag(flags::hidden);
            return;
        case slide_entry:  // The slide's title and outline follow.
            if (!is_live || data.size() < 4) return;
            listed_slides_.insert(at<uint32_t>(data, 0));
            place.mark = hidden_slides_.contains(at<uint32_t>(data, 0)) ? Mark::hidden : Mark::none;
            return;
        case sound_data:
            if (is_live) findings_.last_child("sound", std::string(data));
            return;
        case object_storage:
            if (is_live) return objects_.push_back({header, data});
            return findings_.postpone([header, copy = std::string(data), &findings = findings_] {
                give_object_record(header, copy, findings);
            });
        default: return;
    }
}

void SlideReader::add_text(const std::string& text, Mark mark) {
    // A master's prompts, and the stand-in for a slide number or date.
    if (text.starts_with("Click to edit Master ") || text == "*" || trim(text).empty()) return;
    if (paragraphs_) {
        for_each_line(text, [&](std::string_view paragraph) {
            if (!paragraphs_->emplace(trim(paragraph)).second || mark != Mark::deleted) return;
            findings_.flag(flags::revisions);
            findings_.line(paragraph, mark);
        });
    }
    if (mark == Mark::deleted) return;
    if (mark == Mark::hidden) findings_.flag(flags::hidden);
    if (cell_ == nullptr) return findings_.line(text, mark);
    if (!cell_->empty()) *cell_ += ' ';
    *cell_ += text;
}

}  // namespace windrow::formats::ole
