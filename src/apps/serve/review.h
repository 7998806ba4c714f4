#pragma once

#include "apps/serve/readers.h"

// Tags, notes and saved searches in the REST API.
namespace windrow::apps {

/// The names of an item's tags, as an array.
void write_tag_names(JsonWriter& json, const TagList& tags, RowRef item);

Response get_tags(const Request& request, const Reader& reader);
Response get_item_tags(const Request& request, const Reader& reader, RowRef item);
Response get_searches(const Request& request, const Reader& reader);

// These take turns before they borrow a Reader, so that waiting for the disk holds up no search.
Response post_tags(const Request& request, Readers& readers);
Response post_search(const Request& request, Readers& readers);

}  // namespace windrow::apps
