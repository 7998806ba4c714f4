#pragma once

#include <array>
#include <span>
#include <string_view>

#include "apps/serve/readers.h"

// Searching, as the REST API and SRU offer it.
namespace windrow::apps {

enum class Order : uint8_t { relevance, newest, oldest };

constexpr std::array<std::string_view, 3> order_names = {"relevance", "newest", "oldest"};

/// Up to `limit` hits in that order, from number `start` on, which counts from 0. Ties are broken by id, and
/// undated items come last.
search::Hits page_of_hits(const Reader& reader, const search::Hits& hits, Order order, uint64_t start,
                          uint64_t limit);

/// From `q` and `syntax`. Throws QueryError.
search::Query query_of(const Request& request, const Schema& schema);

using Marks = std::span<const std::pair<size_t, size_t>>;

/// The text from `begin` to `end` as an array of strings, of which every second is marked. Unlike offsets,
/// these mean the same in any language's strings.
void write_pieces(JsonWriter& json, std::string_view text, size_t begin, size_t end, Marks marks);

Response get_search(const Request& request, const Reader& reader);
Response get_facets(const Request& request, const Reader& reader);

}  // namespace windrow::apps
