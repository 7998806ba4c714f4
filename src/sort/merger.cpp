#include "sort/merger.h"

#include <algorithm>

namespace windrow {
namespace {

constexpr __uint128_t ended = ~__uint128_t{0};

}  // namespace

Merger::Merger(std::vector<StreamReader> readers) : readers_(std::move(readers)) {
    for (StreamReader& reader : readers_) {
        places_.push_back(heap_.size());
        heap_.push_back({0, &reader});
    }
}

/// Requires that all below the place is in order.
void Merger::advance(size_t place) {
    const auto comes_first = [](const Node& a, const Node& b) {
        if (a.head != b.head) [[likely]] {
            return a.head < b.head;
        }
        return a.reader->key() < b.reader->key();
    };
    StreamReader* reader = heap_[place].reader;
    const Node moved{reader->next_record() ? reader->key_head() : ended, reader};
    for (size_t child = 0; (child = 2 * place + 1) < heap_.size(); place = child) {
        if (child + 1 < heap_.size()) child += comes_first(heap_[child + 1], heap_[child]) ? 1 : 0;
        if (!comes_first(heap_[child], moved)) break;
        heap_[place] = heap_[child];
    }
    heap_[place] = moved;
}

bool Merger::next_key() {
    for (; !places_.empty(); places_.pop_back()) advance(places_.back());
    holders_.clear();
    postings_ = weight_ = 0;
    if (heap_.empty() || heap_[0].head == ended) return false;

    places_.push_back(0);
    for (size_t at = 0; at < places_.size(); ++at) {
        const size_t place = places_[at];
        const StreamReader* reader = holders_.emplace_back(heap_[place].reader);
        postings_ += reader->postings();
        weight_ += reader->weight();
        bytes_merged_ += reader->record_size();
        for (size_t child = 2 * place + 1; child < std::min(2 * place + 3, heap_.size()); ++child) {
            if (heap_[child].head == heap_[0].head && heap_[child].reader->key() == key())
                places_.push_back(child);
        }
    }
    if (holders_.size() > 1) std::ranges::sort(holders_);
    return true;
}

}  // namespace windrow
