#include "index/read/index.h"

#include <algorithm>
#include <utility>

#include "analysis/keys/hash_keys.h"
#include "base/error.h"
#include "base/serial.h"
#include "index/postings/segment_postings.h"
#include "index/read/collection_paths.h"
#include "index/read/journal_record.h"

namespace windrow::index {

Index::Index(const Folder& folder, const Manifest& manifest)
    : folder_(folder), schema_(manifest.schema), places_(manifest.places) {
    if (schema_.fields.size() > most_job_fields) throw DamageError("the index has too many fields");
    folder.prefetch(manifest.segments.size(), [&](size_t number) {
        if (manifest.segments[number].removed_rows > 0) folder.read(manifest.segments[number].removed);
    });
    segments_.reserve(manifest.segments.size());
    for (const SegmentRecord& record : manifest.segments) {
        live_rows_ += segments_.emplace_back(folder, record).rows() - record.removed_rows;
        for (const RunRecord& run : record.runs) live_words_ += run.words;
        live_words_ -= record.removed_words;
        runs_ += record.runs.size();
        for (const std::string& readers : record.readers)
            readers_.try_emplace(hash_readers(readers), readers);
    }
    schema_.columns.clear();
    for (const SideColumnRecord& record : manifest.side_columns) {
        side_columns_.emplace_back(folder, record);
        if (!record.field.name.empty()) schema_.columns.push_back(record.field);
    }
}

const CollectionPaths& Index::collection_paths() const {
    if (!collection_paths_) collection_paths_ = std::make_shared<const CollectionPaths>(roots_of(*this));
    return *collection_paths_;
}

const SideColumn* Index::side_column(std::string_view name) const {
    const auto found = std::ranges::find(side_columns_, name, &SideColumn::name);
    return found == side_columns_.end() ? nullptr : &*found;
}

const Segment& Index::segment_for(RowRef row) const {
    if (has_many_runs() && std::exchange(last_segment_, row.segment) != row.segment) {
        size_t open_runs = 0;
        for (const Segment& segment : segments_) open_runs += segment.open_runs();
        if (open_runs > most_open_runs) std::ranges::for_each(segments_, &Segment::close_runs);
    }
    return segments_[row.segment];
}

Item Index::item(RowRef row) const {
    Item item = std::apply(&CatalogReader::item, catalog(row));
    item.source = present_path(places_.moves, std::move(item.source));
    return item;
}

Item Index::heading(RowRef row) const {
    Item item = std::apply(&CatalogReader::heading, catalog(row));
    item.source = present_path(places_.moves, std::move(item.source));
    return item;
}

void Index::prefetch_item(RowRef row) const {
    folder_.prefetch_each([&] { std::apply(&CatalogReader::prefetch_item, catalog(row)); });
}

void Index::prefetch_heading(RowRef row) const {
    folder_.prefetch_each([&] { std::apply(&CatalogReader::prefetch_heading, catalog(row)); });
}

ItemId Index::id(RowRef row) const {
    return std::apply(&CatalogReader::id, catalog(row));
}

Status Index::status(RowRef row) const {
    return std::apply(&CatalogReader::status, catalog(row));
}

uint32_t Index::words(RowRef row) const {
    return std::apply(&CatalogReader::words, catalog(row));
}

bool Index::is_text_chunk(RowRef row) const {
    return std::apply(&CatalogReader::is_text_chunk, catalog(row));
}

ItemId Index::family(RowRef row) const {
    return std::apply(&CatalogReader::family, catalog(row));
}

analysis::Fingerprint Index::fingerprint(RowRef row) const {
    return std::apply(&CatalogReader::fingerprint, catalog(row));
}

std::string Index::sketch(RowRef row) const {
    return std::apply(&CatalogReader::sketch, catalog(row));
}

std::string Index::thumbnails(RowRef row) const {
    return std::apply(&CatalogReader::thumbnails, catalog(row));
}

std::string_view Index::readers_with_hash(uint32_t hash) const {
    const auto found = readers_.find(hash);
    return found == readers_.end() ? std::string_view() : found->second;
}

uint64_t Index::document_size(RowRef row) const {
    const auto [begin, end] = std::apply(&CatalogReader::text_range, catalog(row));
    return end - begin;
}

std::string Index::document(RowRef row, uint64_t begin, uint64_t end) const {
    if (!schema_.text) throw Error(folder() + " stores no text, as its job set index.text = false");
    return segment_for(row).document(row.row, begin, end);
}

void Index::for_each_item(const std::function<void(RowRef)>& take) const {
    for (auto item = first_item_from({}); item; item = first_item_from({item->segment, item->row + 1}))
        take(*item);
}

std::optional<RowRef> Index::first_item_from(RowRef row) const {
    for (; row.segment < segments_.size(); row = {row.segment + 1, 0}) {
        for (; row.row < segments_[row.segment].rows(); ++row.row) {
            if (!is_removed(row) && !(is_in_parts(row) && is_text_chunk(row))) return row;
        }
    }
    return std::nullopt;
}

void Index::prefetch_entries(const KeyRange& range) const {
    if (segments_.size() > 1)
        folder_.prefetch(segments_.size(),
                         [&](size_t number) { EntryCursor(segments_[number], range).next(); });
}

void Index::for_each_entry(const KeyRange& range, const TakeEntry& take) const {
    prefetch_entries(range);
    for (uint32_t segment = 0; segment < segments_.size(); ++segment) {
        for (EntryCursor cursor(segments_[segment], range); cursor.next();) {
            const RowRef row{segment, cursor.posting().row};
            if (!is_removed(row)) take(cursor.key(), row, cursor.posting());
        }
    }
}

std::vector<RowRef> Index::rows_with_term(const std::string& term) const {
    std::vector<RowRef> rows;
    for (uint32_t segment = 0; segment < segments_.size(); ++segment) {
        for (PostingList list = segments_[segment].postings().postings_of(term); list.row() != end_of_list;
             list.next()) {
            if (const RowRef row{segment, list.row()}; !is_removed(row)) rows.push_back(row);
        }
    }
    return rows;
}

bool Index::has_terms_in(Field field) const {
    if (const auto known = fields_with_terms_.find(field); known != fields_with_terms_.end())
        return known->second;
    folder_.prefetch(segments_.size(), [&](size_t number) {
        segments_[number].postings().has_term_starting(schema_.info(field).prefix);
    });
    return fields_with_terms_[field] = std::ranges::any_of(segments_, [&](const Segment& segment) {
               return segment.postings().has_term_starting(schema_.info(field).prefix);
           });
}

std::vector<RowRef> Index::rows_with_id(const ItemId& wanted) const {
    const KeyRange key = KeyRange::exactly(analysis::id_key(schema_, wanted.bytes()));
    prefetch_entries(key);
    std::vector<RowRef> rows;
    for (uint32_t segment = 0; segment < segments_.size(); ++segment) {
        for (EntryCursor cursor(segments_[segment], key); cursor.next();) {
            if (const RowRef row{segment, cursor.posting().row}; id(row) == wanted) rows.push_back(row);
        }
    }
    return rows;
}

std::optional<RowRef> Index::find(const ItemId& id) const {
    std::vector<RowRef> rows = rows_with_id(id);
    std::erase_if(rows, [&](RowRef row) { return is_removed(row); });
    return rows.empty() ? std::nullopt : std::optional(rows.back());
}

RowRef Index::require(const ItemId& id) const {
    const std::optional<RowRef> row = find(id);
    if (!row) throw Error(folder() + " has no item " + to_hex(id.bytes()));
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

void Index::load_parts(const KeyRange& items) const {
    std::map<std::string, std::map<uint64_t, std::pair<RowRef, analysis::PartSize>>> by_item;
    for_each_entry(items, [&](const std::string& key, RowRef row, const Posting& posting) {
        by_item[key][posting.weight] = {row, unpack<analysis::PartSize>(posting.payload)};
    });
    for (const auto& [key, numbered] : by_item) {
        TextPart next{.item = numbered.rbegin()->second.first, .first = numbered.begin()->second.first};
        const auto [rows, is_new] = rows_of_items_.try_emplace(next.item);
        if (!is_new) continue;
        for (const auto& [number, part] : numbered) next.item_words += part.second.words;
        for (const auto& [number, part] : numbered) {
            next.row = rows->second.emplace_back(part.first);
            parts_[next.row] = next;
            next.position_base += part.second.last_position;
        }
    }
}

uint64_t Index::live_items() const {
    uint64_t items = live_rows_;
    for (const Segment& segment : segments_)
        items -= segment.part_rows().all.size() - segment.part_rows().first.size();
    return items;
}

bool Index::is_in_parts(RowRef row) const {
    return std::ranges::binary_search(segments_[row.segment].part_rows().all, row.row);
}

const TextPart* Index::part_at(RowRef row) const {
    // Each look-up visits every segment, so for many items it is cheaper to read the parts of all.
    constexpr size_t most_look_ups = 64;
    if (!is_in_parts(row)) return nullptr;
    if (!parts_.contains(row)) {
        const std::string start = analysis::make_key(analysis::Space::parts);
        load_parts(KeyRange::starting_with(
            rows_of_items_.size() < most_look_ups ? start + std::string(id(row).bytes()) : start));
    }
    const auto part = parts_.find(row);
    if (part == parts_.end()) {
        throw DamageError(folder_.path_of(segments_[row.segment].record().folder()) +
                          " is damaged: its catalog and its list of text parts disagree");
    }
    return &part->second;
}

RowRef Index::item_at(RowRef row) const {
    const TextPart* part = part_at(row);
    return part == nullptr ? row : part->item;
}

std::vector<RowRef> Index::rows_of(RowRef item) const {
    return part_at(item) == nullptr ? std::vector{item} : rows_of_items_.at(item);
}

}  // namespace windrow::index
