#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/keys/keys.h"
#include "model/item.h"
#include "model/schema.h"

namespace windrow::analysis {

/// The value of a date or number field.
struct SlotValue {
    uint8_t slot;
    double value;
};

/// Finds what a row adds to the full-text index besides its words. It keeps its memory from row to row.
class Facts {
  public:
    /// The schema must outlive this object.
    explicit Facts(const Schema& schema) : schema_(&schema) {}

    void read(const Row& row);

    /// The filter terms, each once. Valid until the next row is read.
    const std::vector<std::string_view>& terms() const { return terms_; }
    /// At most one for each slot.
    const std::vector<SlotValue>& values() const { return values_; }

  private:
    /// Most rows have the type, kind, status and custodian of the row before.
    struct LastTerm {
        std::string value;
        std::string term;
    };

    void read_document(std::string_view document);
    void add_item_term(Field field, std::string_view value);

    const Schema* schema_;
    std::vector<std::string> document_terms_;
    std::array<LastTerm, field_table.size()> item_terms_;
    std::vector<std::string_view> terms_;
    std::vector<SlotValue> values_;
};

}  // namespace windrow::analysis
