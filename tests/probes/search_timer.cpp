// search-timer ids|items INDEX QUERIES ROUNDS: finds the best ten hits and the exact count for each line of a
// file, through libwindrow. For each it prints the count and the median time in nanoseconds.

#include <windrow/searcher.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>

int main(int argument_count, char** arguments) try {
    using Clock = std::chrono::steady_clock;
    if (argument_count != 5)
        throw std::invalid_argument("usage: search-timer ids|items INDEX QUERIES ROUNDS");
    const windrow::Searcher searcher{windrow::Index(arguments[2])};
    const windrow::Page page{.snippets = false, .details = std::string_view(arguments[1]) == "items"};
    std::vector<windrow::Query> queries;
    std::ifstream file(arguments[3]);
    for (std::string line; std::getline(file, line);) queries.push_back({.text = line});

    std::vector<uint64_t> totals(queries.size());
    std::vector<std::vector<std::chrono::nanoseconds>> times(queries.size());
    // The first round only warms up. Each round runs all queries, so none finds its own data in the CPU's
    // cache.
    for (int round = 0; round <= std::stoi(arguments[4]); ++round) {
        for (size_t at = 0; at < queries.size(); ++at) {
            const Clock::time_point start = Clock::now();
            totals[at] = searcher.search(queries[at], page).total;
            if (round > 0) times[at].push_back(Clock::now() - start);
        }
    }
    for (size_t at = 0; at < queries.size(); ++at) {
        std::ranges::sort(times[at]);
        std::cout << totals[at] << ' ' << times[at].at(times[at].size() / 2).count() << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
