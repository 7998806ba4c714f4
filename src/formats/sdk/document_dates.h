#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/sink.h"

namespace windrow::formats {

/// Reads a date as ISO 8601, EXIF, IPTC or PDF write it. A time without a zone is in the local zone.
std::optional<int64_t> parse_document_date(std::string_view text);

/// The dates that a document states about itself, often in several places.
class DocumentDates {
  public:
    /// Which of them is also the document's `date`.
    enum class OwnDate : uint8_t {
        creation,  ///< The date of creation, or else the first of any kind.
        latest,
    };

    /// The field is document_created, document_modified, or date for one that is neither. The first of each
    /// kind counts. Returns false for no date, and for what a clock that was never set gives.
    bool add(Field field, std::optional<int64_t> date);

    std::vector<FieldValue> values(OwnDate own) const;

  private:
    std::optional<int64_t> created_;
    std::optional<int64_t> modified_;
    std::optional<int64_t> first_;
    std::optional<int64_t> latest_;
};

}  // namespace windrow::formats
