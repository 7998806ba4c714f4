#include "search/mining/prose.h"

#include "analysis/records/record_marks.h"
#include "analysis/words/terms.h"
#include "base/utf8.h"

namespace windrow::search {
namespace {

constexpr std::string_view between_values = "\n\n";

}  // namespace

bool is_prose(Field field, const Schema& schema) {
    return field == Field::body || field == Field::title || field == Field::subject ||
           (field >= Field::first_custom && schema.info(field).has(FieldInfo::bare));
}

std::vector<Field> prose_fields(const Schema& schema) {
    std::vector<Field> fields = schema.all_fields();
    std::erase_if(fields, [&](Field field) { return !is_prose(field, schema); });
    return fields;
}

void for_each_prose_span(const index::Index& index, RowRef item,
                         const std::function<bool(const Span&)>& take) {
    for (const RowRef row : index.rows_of(item)) {
        const std::string document = index.document(row);
        DocumentReader reader(document);
        for (Span span; reader.next(span);) {
            if (is_prose(span.field, index.schema()) && !take(span)) return;
        }
    }
}

std::string start_of_prose(const index::Index& index, RowRef item, size_t most_bytes) {
    std::string text;
    for_each_prose_span(index, item, [&](const Span& span) {
        if (!span.continues && !text.empty()) text += between_values;
        const size_t room = most_bytes - std::min(most_bytes, text.size());
        text += analysis::without_marks(span.text.substr(0, character_start(span.text, room)));
        return span.text.size() < room;
    });
    return text;
}

WordedText::WordedText(const index::Index& index, std::span<const RowRef> rows, bool only_prose) {
    const Schema& schema = index.schema();
    for (const RowRef row : rows) {
        const index::TextPart* part = index.part_at(row);
        const uint64_t base = part == nullptr ? 0 : part->position_base;
        const std::string document = index.document(row);
        analysis::for_each_worded_span(document, schema, [&](const Span& span, uint32_t position) {
            const bool is_kept = !only_prose || is_prose(span.field, schema);
            if (is_kept && (!span.continues || value_starts_.empty())) {
                if (!text_.empty()) text_ += between_values;
                value_starts_.push_back(text_.size());
            }
            uint32_t count = 0;
            for (analysis::WordScanner scanner(span.text, analysis::folding_of(schema)); scanner.next();) {
                ++count;
                if (is_kept)
                    words_.push_back({base + position + count, text_.size() + scanner.begin(),
                                      text_.size() + scanner.end()});
            }
            if (is_kept) text_ += span.text;
            return count;
        });
    }
}

}  // namespace windrow::search
