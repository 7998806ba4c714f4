#include "index/read/whole_text.h"

#include <algorithm>

#include "analysis/records/record_marks.h"
#include "base/time.h"
#include "model/document.h"

namespace windrow::index {
namespace {

/// A date without a time lies in no zone, and stays as it is.
std::string in_zone(std::string utc, const TimeZone& zone) {
    const std::optional<Period> period = parse_period(utc);
    if (!period || period->first != period->last || zone.name() == TimeZone().name()) return utc;
    return zone.format("%E4Y-%m-%dT%H:%M:%S%Ez", period->first);
}

}  // namespace

std::string location_of(const Item& item) {
    return item.source + item.path.substr(std::min(item.path.find("!/"), item.path.size()));
}

void for_each_text_piece(const Index& index, RowRef item, const std::function<void(std::string_view)>& take,
                         const TimeZone& zone) {
    bool is_in_line = false;
    for (const RowRef row : index.rows_of(item)) {
        const std::string document = index.document(row);
        DocumentReader reader(document);
        for (Span span; reader.next(span);) {
            const FieldInfo field = index.schema().info(span.field);
            if (!field.has(FieldInfo::shown)) continue;
            if (!span.continues && is_in_line) take("\n");
            take(label_of(span, index.schema()));
            std::string text = analysis::without_marks(span.text);
            if (field.indexing == Indexing::date) text = in_zone(std::move(text), zone);
            take(text);
            is_in_line = !text.ends_with('\n');
        }
    }
}

}  // namespace windrow::index
