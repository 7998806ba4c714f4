#pragma once

#include "model/schema.h"

// The names of a schema's settings, in job files and in the manifest alike.
// Each function calls `take(name, value)`, where the value is a bool, a string or a vector of strings.
namespace windrow::inline model {

template <class MaybeConstSchema, class Take>
void for_each_schema_setting(MaybeConstSchema& schema, Take take) {
    take("index.text", schema.text);
    take("index.fulltext", schema.fulltext);
    take("index.positions", schema.positions);
    take("index.xapian", schema.xapian);
    take("index.stop_words", schema.stop_words);
    take("index.addresses", schema.addresses);
    take("index.domains", schema.domains);
    take("duplicates.scope", schema.cull.scope);
    take("duplicates.bcc", schema.cull.bcc);
    take("duplicates.date", schema.cull.date);
    take("near_duplicates.enabled", schema.cull.near_duplicates);
    take("near_duplicates.similarity", schema.cull.similarity);
    take("entities.enabled", schema.cull.entities);
    take("records.xml", schema.records.xml);
    take("records.json", schema.records.json);
    take("records.rows", schema.records.rows);
    take("records.header", schema.records.header);
    take("records.key", schema.records.key);
    take("records.other_text", schema.records.other_text);
    take("records.sgml", schema.records.sgml);
    take("records.text", schema.records.text);
    take("records.headings", schema.records.headings);
}

template <class MaybeConstField, class Take>
void for_each_field_setting(MaybeConstField& field, Take take) {
    take("type", field.type);
    take("repeats", field.repeats);
    take("style", field.style);
    take("xpath", field.xpath);
    take("each", field.each);
    take("json", field.json);
    take("column", field.column);
    take("marc", field.marc);
    take("header", field.header);
    take("annotator", field.annotator);
}

}  // namespace windrow::inline model
