#include "index/read/segment.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "index/postings/segment_postings.h"

namespace windrow::index {

Segment::Segment(Folder index, SegmentRecord record)
    : index_(std::move(index)),
      record_(std::make_unique<SegmentRecord>(std::move(record))),
      run_starts_{0},
      catalogs_(record_->runs.size()),
      texts_(record_->runs.size()),
      shards_(record_->shards.size()) {
    for (const RunRecord& run : record_->runs)
        run_starts_.push_back(rows() + static_cast<uint32_t>(run.rows));
    if (record_->removed_rows > 0)
        removed_ = RowSet::decode(index_.read(record_->removed), index_.path_of(record_->removed.path));
}

Segment::Segment(Segment&&) noexcept = default;
Segment::~Segment() = default;

const SegmentPostings& Segment::postings() const {
    const std::scoped_lock lock(*mutex_);
    if (!postings_) postings_ = std::make_unique<SegmentPostings>(index_, *record_, rows());
    return *postings_;
}

const std::vector<double>& Segment::values_from_xapian(uint8_t slot) const {
    const SegmentPostings& database = postings();
    const std::scoped_lock lock(*mutex_);
    if (const auto known = values_.find(slot); known != values_.end()) return known->second;
    std::vector<double> values(rows(), NAN);
    database.for_each_value(slot, [&](uint32_t row, double value) { values[row] = value; });
    return values_[slot] = std::move(values);
}

const PartRows& Segment::part_rows() const {
    if (part_rows_) return *part_rows_;
    PartRows found;
    for (EntryCursor entry(*this, KeyRange::starting_with(analysis::make_key(analysis::Space::parts)));
         entry.next();) {
        const uint32_t row = entry.posting().row;
        if (removed_.contains(row)) continue;
        found.all.push_back(row);
        if (entry.posting().weight == 0) found.first.push_back(row);
    }
    std::ranges::sort(found.all);
    std::ranges::sort(found.first);
    return part_rows_.emplace(std::move(found));
}

size_t Segment::run_of(uint32_t row) const {
    if (row >= rows())
        throw DamageError(index_.path_of(record_->folder()) + " is damaged: it names a row that it lacks");
    return std::ranges::upper_bound(run_starts_, row) - run_starts_.begin() - 1;
}

const std::shared_ptr<const CatalogReader>& Segment::open_catalog(size_t run) const {
    if (!catalogs_[run]) {
        const RunRecord& record = record_->runs[run];
        catalogs_[run] = std::make_shared<CatalogReader>(index_.locate(record.catalog), record.rows);
        ++open_runs_;
    }
    return catalogs_[run];
}

std::pair<const CatalogReader&, uint32_t> Segment::catalog(uint32_t row) const {
    const size_t run = run_of(row);
    return {*open_catalog(run), row - run_starts_[run]};
}

CatalogPart Segment::catalog_part(uint32_t row) const {
    const size_t run = run_of(row);
    const std::scoped_lock lock(*mutex_);
    return {open_catalog(run), run_starts_[run], run_starts_[run + 1] - run_starts_[run]};
}

TextReader& Segment::open_text(size_t run) const {
    if (!texts_[run]) texts_[run] = std::make_unique<TextReader>(index_.locate(record_->runs[run].text));
    return *texts_[run];
}

std::string Segment::document(uint32_t row, uint64_t begin, uint64_t end) const {
    const size_t run = run_of(row);
    const auto text_range = [&] { return std::apply(&CatalogReader::text_range, catalog(row)); };
    if (!texts_[run]) index_.prefetch_each(text_range, [&] { open_text(run); });
    const auto [first, last] = text_range();
    return open_text(run).read(first + begin, first + std::min(end, last - first));
}

void Segment::sample_keys(const KeyRange& range, std::vector<std::string>& samples) const {
    constexpr size_t blocks_apart = 16;
    for (size_t number = 0; number < shards_.size(); ++number) {
        const bool ends_before =
            number + 1 < shards_.size() && record_->shards[number + 1].first_key <= range.first;
        if (ends_before || record_->shards[number].first_key >= range.end) continue;
        const Shard& table = shard(number);
        for (size_t block = table.find_block(range.first) + 1; block < table.blocks();
             block += blocks_apart) {
            const Bytes first_key = table.first_key(block);
            const std::string_view key = first_key.view();
            if (key >= range.first && key < range.end) samples.emplace_back(key);
        }
    }
}

void Segment::close_runs() const {
    const std::scoped_lock lock(*mutex_);
    std::fill(catalogs_.begin(), catalogs_.end(), nullptr);
    std::fill(texts_.begin(), texts_.end(), nullptr);
    open_runs_ = 0;
}

const Shard& Segment::shard(size_t number) const {
    if (!shards_[number])
        shards_[number] = std::make_unique<Shard>(index_.locate(record_->shards[number].file));
    return *shards_[number];
}

EntryCursor::EntryCursor(const Segment& segment, KeyRange range)
    : segment_(&segment), range_(std::move(range)) {
    // No key is split between shards.
    const std::vector<ShardRecord>& shards = segment.record().shards;
    next_shard_ =
        std::ranges::upper_bound(shards, range_.first, {}, &ShardRecord::first_key) - shards.begin();
    if (next_shard_ > 0 &&
        analysis::table_for(shards[next_shard_ - 1].first_key) == analysis::table_for(range_.first))
        --next_shard_;
}

bool EntryCursor::next() {
    const std::vector<ShardRecord>& shards = segment_->record().shards;
    while (!cursor_ || !cursor_->next()) {
        if (next_shard_ == shards.size() || shards[next_shard_].first_key >= range_.end) return false;
        cursor_.emplace(segment_->shard(next_shard_++), range_);
    }
    return true;
}

}  // namespace windrow::index
