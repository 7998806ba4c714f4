#pragma once

#include <windrow/index.h>
#include <windrow/item.h>
#include <windrow/query.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace windrow::inline v1 {

/// Ties are broken by id, and undated items come last.
enum class Order : std::uint8_t { relevance, newest, oldest };

/// Which of a query's hits to return.
struct Page {
    static constexpr std::uint64_t all = UINT64_MAX;

    /// How many hits to skip.
    std::uint64_t start = 0;
    std::uint64_t limit = 10;
    Order order = Order::relevance;
    /// Without snippets, no stored text is read.
    bool snippets = true;
    /// Without details, a hit's item has only its id.
    bool details = true;
};

struct Hit {
    Item item;
    /// By BM25.
    double score = 0;
    /// A short passage on one line.
    std::string snippet;
    /// Where each word that matched begins and ends in the snippet, in bytes.
    std::vector<std::pair<std::size_t, std::size_t>> marks;
};

struct Results {
    /// The exact number of hits, on all pages.
    std::uint64_t total = 0;
    std::vector<Hit> hits;
};

/// Runs queries on an index, which it keeps open.
class Searcher {
  public:
    /// `check` is called often while a query runs, and may throw to cancel it.
    explicit Searcher(Index index, std::function<void()> check = {})
        : index_(std::move(index)), check_(std::move(check)) {}

    std::uint64_t count(const Query& query) const;
    Results search(const Query& query, const Page& page = {}) const;
    /// How the text, each term and each `within` are read, with every operator and group written out.
    std::vector<std::string> explain(const Query& query) const;

  private:
    Index index_;
    std::function<void()> check_;
};

}  // namespace windrow::inline v1
