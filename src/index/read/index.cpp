#include "index/read/index.h"

#include <xapian.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/serial.h"
#include "index/postings/segment_postings.h"

namespace windrow::index {

Index::Index(const std::string& folder, const Manifest& manifest)
    : folder_(folder), schema_(manifest.schema) {
    if (schema_.fields.size() > most_job_fields) throw DamageError("the index has too many fields");
    segments_.reserve(manifest.segments.size());
    for (const SegmentRecord& record : manifest.segments) {
        live_rows_ += segments_.emplace_back(folder, record).rows() - record.removed_rows;
        for (const RunRecord& run : record.runs) live_words_ += run.words;
        live_words_ -= record.removed_words;
    }
    for (const SideColumnRecord& record : manifest.side_columns) side_columns_.emplace_back(folder, record);
}

const SideColumn* Index::side_column(std::string_view name) const {
    const auto found = std::ranges::find(side_columns_, name, &SideColumn::name);
    return found == side_columns_.end() ? nullptr : &*found;
}

const Segment& Index::segment_for(RowRef row) const {
    constexpr size_t most_open_runs = 1024;
    if (std::exchange(last_segment_, row.segment) != row.segment) {
        size_t open_runs = 0;
        for (const Segment& segment : segments_) open_runs += segment.open_runs();
        if (open_runs > most_open_runs) std::ranges::for_each(segments_, &Segment::close_runs);
    }
    return segments_[row.segment];
}

Item Index::item(RowRef row) const {
    return std::apply(&CatalogReader::item, segment_for(row).catalog(row.row));
}

ItemId Index::id(RowRef row) const {
    return std::apply(&CatalogReader::id, segment_for(row).catalog(row.row));
}

Status Index::status(RowRef row) const {
    return std::apply(&CatalogReader::status, segment_for(row).catalog(row.row));
}

uint32_t Index::words(RowRef row) const {
    return std::apply(&CatalogReader::words, segment_for(row).catalog(row.row));
}

bool Index::is_text_chunk(RowRef row) const {
    return std::apply(&CatalogReader::is_text_chunk, segment_for(row).catalog(row.row));
}

ItemId Index::family(RowRef row) const {
    return std::apply(&CatalogReader::family, segment_for(row).catalog(row.row));
}

analysis::Fingerprint Index::fingerprint(RowRef row) const {
    return std::apply(&CatalogReader::fingerprint, segment_for(row).catalog(row.row));
}

std::string_view Index::sketch(RowRef row) const {
    return std::apply(&CatalogReader::sketch, segment_for(row).catalog(row.row));
}

uint64_t Index::document_size(RowRef row) const {
    const auto [begin, end] = std::apply(&CatalogReader::text_range, segment_for(row).catalog(row.row));
    return end - begin;
}

std::string Index::document(RowRef row, uint64_t begin, uint64_t end) const {
    if (!schema_.text) throw Error(folder_ + " stores no text, as its job set index.text = false");
    return segment_for(row).document(row.row, begin, end);
}

void Index::for_each_item(const std::function<void(RowRef)>& take) const {
    for (RowRef at; at.segment < segments_.size(); ++at.segment) {
        for (at.row = 0; at.row < segments_[at.segment].rows(); ++at.row) {
            if (!is_removed(at) && item_at(at) == at) take(at);
        }
    }
}

void Index::for_each_entry(const KeyRange& range, const TakeEntry& take) const {
    for (uint32_t segment = 0; segment < segments_.size(); ++segment) {
        for (EntryCursor cursor(segments_[segment], range); cursor.next();) {
            const RowRef row{segment, cursor.posting().row};
            if (!is_removed(row)) take(cursor.key(), row, cursor.posting());
        }
    }
}

std::unique_ptr<SegmentPostings> Index::open_postings(uint32_t segment) const {
    const SegmentRecord& record = segments_[segment].record();
    for (const StoredFile& file : record.fulltext) locate(folder_, file);
    return std::make_unique<SegmentPostings>(join_path(folder_, record.folder()));
}

std::vector<RowRef> Index::rows_with_term(const std::string& term) const {
    std::vector<RowRef> rows;
    for (uint32_t segment = 0; segment < segments_.size(); ++segment) {
        const Xapian::Database& database = segments_[segment].fulltext();
        for (auto each = database.postlist_begin(term); each != database.postlist_end(term); ++each) {
            if (const RowRef row{segment, *each - 1}; !is_removed(row)) rows.push_back(row);
        }
    }
    return rows;
}

std::vector<RowRef> Index::rows_with_value(uint32_t segment, Field field, double low, double high) const {
    const std::string first = Xapian::sortable_serialise(low);
    const std::string last = Xapian::sortable_serialise(high);
    const Xapian::valueno slot = analysis::value_slot(field);
    const Xapian::Database& database = segments_[segment].fulltext();
    std::vector<RowRef> rows;
    for (auto value = database.valuestream_begin(slot); value != database.valuestream_end(slot); ++value) {
        const RowRef row{segment, value.get_docid() - 1};
        const std::string bytes = *value;
        if (bytes >= first && bytes <= last && !is_removed(row)) rows.push_back(row);
    }
    return rows;
}

std::optional<RowRef> Index::find(const ItemId& id) const {
    std::optional<RowRef> found;
    for_each_entry(KeyRange::exactly(analysis::make_key(analysis::Space::id, id.bytes())),
                   [&](const std::string&, RowRef row, const Posting&) { found = row; });
    return found;
}

RowRef Index::require(const ItemId& id) const {
    const std::optional<RowRef> row = find(id);
    if (!row) throw Error(folder_ + " has no item " + to_hex(id.bytes()));
    return *row;
}

std::vector<RowRef> Index::children(const Item& item) const {
    // A sliced container's own count may have failed where its slices did not.
    if (item.children == 0 && item.outcome.ok() && item.kind != Kind::container) return {};
    std::vector<std::pair<uint64_t, RowRef>> located;
    for_each_entry(KeyRange::exactly(analysis::make_key(analysis::Space::parent, item.id.bytes())),
                   [&](const std::string&, RowRef row, const Posting& posting) {
                       located.emplace_back(posting.weight, row);
                   });
    std::ranges::sort(located);
    std::vector<RowRef> rows(located.size());
    std::ranges::transform(located, rows.begin(), [](const auto& child) { return child.second; });
    return rows;
}

void Index::load_parts() const {
    std::map<std::string, std::map<uint64_t, std::pair<RowRef, analysis::PartSize>>> by_item;
    for_each_entry(KeyRange::starting_with(analysis::make_key(analysis::Space::parts)),
                   [&](const std::string& key, RowRef row, const Posting& posting) {
                       by_item[key][posting.weight] = {row, unpack<analysis::PartSize>(posting.payload)};
                   });

    std::vector<TextPart> all;
    for (const auto& [key, numbered] : by_item) {
        TextPart next{.item = numbered.rbegin()->second.first};
        for (const auto& [number, part] : numbered) next.item_words += part.second.words;
        for (const auto& [number, part] : numbered) {
            next.row = part.first;
            all.push_back(next);
            rows_of_items_[next.item].push_back(next.row);
            next.position_base += part.second.last_position;
        }
    }
    std::ranges::sort(all, {}, &TextPart::row);
    parts_ = std::move(all);
}

const std::vector<TextPart>& Index::parts() const {
    if (!parts_) load_parts();
    return *parts_;
}

uint64_t Index::live_items() const {
    const uint64_t whole_in_one_row = live_rows_ - parts().size();
    return whole_in_one_row + rows_of_items_.size();
}

const TextPart* Index::part_at(RowRef row) const {
    const auto part = std::ranges::lower_bound(parts(), row, {}, &TextPart::row);
    return part != parts().end() && part->row == row ? &*part : nullptr;
}

RowRef Index::item_at(RowRef row) const {
    const TextPart* part = part_at(row);
    return part == nullptr ? row : part->item;
}

std::vector<RowRef> Index::rows_of(RowRef item) const {
    return part_at(item) == nullptr ? std::vector{item} : rows_of_items_.at(item);
}

}  // namespace windrow::index
