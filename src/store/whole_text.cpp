#include "store/whole_text.h"

#include <algorithm>

#include "model/document.h"
#include "text/records/record_marks.h"

namespace windrow {

std::string location_of(const Item& item) {
    return item.source + item.path.substr(std::min(item.path.find("!/"), item.path.size()));
}

void for_each_text_piece(const Index& index, RowRef item, const std::function<void(std::string_view)>& take) {
    bool is_in_line = false;
    for (const RowRef row : index.rows_of(item)) {
        const std::string document = index.document(row);
        DocumentReader reader(document);
        for (Span span; reader.next(span);) {
            if (!info(span.field).has(FieldInfo::shown)) continue;
            if (!span.continues && is_in_line) take("\n");
            take(label_of(span));
            const std::string text = without_marks(span.text);
            take(text);
            is_in_line = !text.ends_with('\n');
        }
    }
}

}  // namespace windrow
