#pragma once

#include <string>

#include "apps/serve/readers.h"

// What the REST API says of one item.
namespace windrow::apps {

/// Throws HttpError if there is none with that id.
RowRef require_item(const index::Index& index, std::string_view id);

/// Throws HttpError if the job chose to keep no text, as one does to keep a dump's passwords from readers.
void require_stored_text(const index::Index& index);

/// The few short facts by which a list shows an item.
void write_summary_members(JsonWriter& json, const index::Index& index, RowRef row);

Response get_item(const Request& request, const Reader& reader, RowRef item);
Response get_related(const Request& request, const Reader& reader, RowRef item);
/// A query for the items that are like it.
Response get_alike(const Request& request, const Reader& reader, RowRef item);
Response get_thumbnail(const Request& request, const Reader& reader, RowRef item);

/// One page of its text, of a size that a browser lays out at once.
Response get_text(const Request& request, const Reader& reader, RowRef item);
/// The pages of its text on which a query has hits.
Response get_text_hits(const Request& request, const Reader& reader, RowRef item);

/// Its bytes, as a download that no browser opens. It needs no Reader, since it may take long.
Response get_native(const Readers& readers, const Item& item, const std::string& passwords);

}  // namespace windrow::apps
