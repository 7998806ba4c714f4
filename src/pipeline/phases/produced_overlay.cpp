#include "pipeline/phases/produced_overlay.h"

#include "extract/digest/sha256.h"
#include "extract/production/opened_file.h"
#include "model/document.h"

namespace windrow::pipeline {

extract::ProducedDocument recall_produced_document(const index::Index& index, RowRef row) {
    const Item item = index.item(row);
    extract::OpenedFile opened;
    for (const Item& file : native_and_pages_of(item)) {
        if (extract::sha256_of(opened.open(file.source, file.size)) != file.digests.sha256)
            throw Trouble(Status::unreadable, file.source + " has changed since it was indexed");
    }
    extract::ProducedDocument document{
        .files = ProducedFiles::of(item), .attachments = item.children, .kind = item.kind};
    document.files.missing.clear();
    std::vector<FieldValue>& values = document.values;
    for (const RowRef part : index.rows_of(row)) {
        const std::string stored = index.document(part);
        DocumentReader reader(stored);
        for (Span span; reader.next(span);) {
            if (span.field == Field::body || (span.field == Field::name && span.text == item.name()))
                continue;
            if (!span.continues || values.empty()) values.push_back({span.field, {}});
            values.back().text += span.text;
        }
    }
    return document;
}

}  // namespace windrow::pipeline
