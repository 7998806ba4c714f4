#include "pipeline/config/cluster_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"

namespace windrow::pipeline {

void print_clusters(const std::vector<search::ClusterSummary>& clusters, bool as_json) {
    if (!as_json) print_line("  Cluster       Items  Words");
    JsonWriter json;
    for (uint64_t number = 1; const search::ClusterSummary& cluster : clusters) {
        json.begin_object()
            .key("cluster")
            .number(number)
            .key("items")
            .number(cluster.items)
            .key("words")
            .begin_array();
        for (const std::string& word : cluster.words) json.string(word);
        const std::string object = json.end_array().end_object().take();
        print_line(as_json
                       ? object
                       : printable_line(fmt::format("  {:>7}{:>12}  {}", number, format_count(cluster.items),
                                                    fmt::join(cluster.words, " "))));
        ++number;
    }
}

}  // namespace windrow::pipeline
