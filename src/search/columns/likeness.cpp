#include "search/columns/likeness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/parsing.h"
#include "base/serial.h"
#include "index/read/column_values.h"

namespace windrow::search {
namespace {

double dot(std::string_view a, std::string_view b) {
    int32_t sum = 0;
    for (size_t at = 0; at < std::min(a.size(), b.size()); ++at)
        sum += static_cast<int8_t>(a[at]) * static_cast<int8_t>(b[at]);
    return sum;
}

Hits find_alike(const index::Index& index, const ItemId& id, double least_cosine) {
    const std::optional<RowRef> item = index.find(id);
    if (!item) throw UsageError("the index has no item " + id.hex());
    const index::SideColumn* column = index.side_column(vectors_column);
    if (column == nullptr) refuse_without_clusters();
    const std::optional<index::ColumnValues> own = find_values(index, *column, *item);
    if (!own) throw UsageError(id.hex() + " is new or has changed; run `windrow cluster` again");
    Hits hits;
    if (own->empty()) return hits;
    const std::string& vector = own->front().text;
    const double own_square = dot(vector, vector);
    const auto judge = [&](const index::ColumnValues& values) -> std::optional<int64_t> {
        if (values.empty()) return std::nullopt;
        const std::string& other = values.front().text;
        const double cosine = dot(vector, other) / std::sqrt(own_square * dot(other, other));
        return cosine >= least_cosine ? std::optional<int64_t>(std::llround(cosine * score_scale))
                                      : std::nullopt;
    };
    scan_column(index, *column, judge, [&](RowRef other, int64_t score) {
        if (other != *item) hits.push_back({other, score});
    });
    return hits;
}

}  // namespace

ItemId clusters_key() {
    ItemId key;
    key.value[0] = 1;
    return key;
}

std::vector<ClusterSummary> read_clusters(const index::Index& index) {
    const index::SideColumn* column = index.side_column(clusters_column);
    if (column == nullptr) refuse_without_clusters();
    const std::optional<index::SideValue> packed = column->find(clusters_key());
    if (!packed) throw DamageError("the index's list of clusters is damaged");
    return unpack<std::vector<ClusterSummary>>(std::get<std::string>(*packed));
}

void refuse_without_clusters() {
    throw UsageError("this index has no clusters yet; run `windrow cluster INDEX --clusters K`");
}

std::string quantise(std::span<const float> vector) {
    float largest = 0;
    for (const float part : vector) largest = std::max(largest, std::abs(part));
    std::string bytes;
    for (const float part : vector) bytes += static_cast<char>(std::lround(part / largest * INT8_MAX));
    return bytes;
}

std::function<Hits(const index::Index&)> read_like_field(std::string_view value, const Schema& schema) {
    constexpr unsigned usual_percent = 30;
    const size_t tilde = std::min(value.find('~'), value.size());
    const std::optional<ItemId> id = ItemId::parse(value.substr(0, tilde));
    const std::optional<unsigned> percent =
        tilde == value.size() ? usual_percent : exact_number<unsigned>(value.substr(tilde + 1));
    if (!id || !percent || *percent > 100)
        throw UsageError(
            "like: takes an id, which has 32 hex digits, and perhaps a likeness from ~0 to ~100");
    if (schema.find_column(cluster_field) == nullptr) refuse_without_clusters();
    return [item = *id, least = *percent / 100.0](const index::Index& index) {
        return find_alike(index, item, least);
    };
}

}  // namespace windrow::search
