#pragma once

#include "formats/sdk/document_dates.h"

namespace windrow::formats {

/// For an item whose own date is neither of the two, such as an event.
inline void write_created_and_modified(const DocumentDates& dates, Sink& sink) {
    for (const FieldValue& date : dates.values(DocumentDates::OwnDate::latest)) {
        if (date.field != Field::date) sink.value(date.field, date.text);
    }
}

}  // namespace windrow::formats
