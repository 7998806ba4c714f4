#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "analysis/keys/keys.h"
#include "index/read/segment.h"

namespace windrow::index {

/// Reads the catalog for one row of a segment after another, quickest if they are near each other. Each of
/// several threads can have one.
class RowReader {
  public:
    explicit RowReader(const Segment& segment) : segment_(&segment) {}

    const Segment& segment() const { return *segment_; }

    uint32_t words(uint32_t row) { return enter(row).words(row - part_.first_row); }
    ItemId id(uint32_t row) { return enter(row).id(row - part_.first_row); }
    /// These two are valid until the next call. The source is as it is recorded.
    Bytes source(uint32_t row) { return enter(row).source(row - part_.first_row); }
    Bytes path(uint32_t row) { return enter(row).path(row - part_.first_row); }

    /// Of a date or number field. NaN for none.
    double value(uint8_t slot, uint32_t row) {
        const CatalogReader& catalog = enter(row);
        const uint32_t number = row - part_.first_row;
        if (slot == analysis::value_slot(Field::size))
            return catalog.is_text_chunk(number) ? NAN : static_cast<double>(catalog.size(number));
        if (catalog.has_values()) return catalog.value(slot, number);
        if (old_values_ == nullptr || slot != old_slot_)
            old_values_ = &segment_->values_from_xapian(old_slot_ = slot);
        return (*old_values_)[row];
    }

  private:
    const CatalogReader& enter(uint32_t row) {
        if (row - part_.first_row >= part_.rows) [[unlikely]] {
            part_ = segment_->catalog_part(row);
        }
        return *part_.reader;
    }

    const Segment* segment_;
    CatalogPart part_;
    const std::vector<double>* old_values_ = nullptr;
    uint8_t old_slot_ = 0;
};

/// Those of the schema's date and number fields, in order.
inline std::vector<uint8_t> value_slots(const Schema& schema) {
    std::vector<uint8_t> slots;
    for (const Field field : schema.all_fields()) {
        const Indexing indexing = schema.info(field).indexing;
        if (indexing == Indexing::date || indexing == Indexing::number)
            slots.push_back(analysis::value_slot(field));
    }
    return slots;
}

}  // namespace windrow::index
