#pragma once

#include <span>
#include <string_view>

#include "apps/serve/selection.h"

// Searching, as the REST API and SRU offer it.
namespace windrow::apps {

using Marks = std::span<const std::pair<size_t, size_t>>;

/// The text from `begin` to `end` as an array of strings, of which every second is marked. Unlike offsets,
/// these mean the same in any language's strings.
void write_pieces(JsonWriter& json, std::string_view text, size_t begin, size_t end, Marks marks);

Response get_search(const Request& request, const Reader& reader);
Response get_facets(const Request& request, const Reader& reader);
/// All hits, a row for each.
Response get_hits_csv(const Request& request, const Reader& reader);

}  // namespace windrow::apps
