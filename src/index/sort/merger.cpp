#include "index/sort/merger.h"

#include <bit>

namespace windrow::index {
namespace {

constexpr __uint128_t ended = ~__uint128_t{0};

}  // namespace

Merger::Merger(std::vector<StreamReader> readers)
    : readers_(std::move(readers)), tree_(2 * std::bit_ceil(readers_.size()), Node{UINT64_MAX, UINT64_MAX}) {
    for (StreamReader& reader : readers_) holders_.push_back(&reader);
}

void Merger::advance(StreamReader& reader) {
    Node* const tree = tree_.data();
    const size_t number = &reader - readers_.data();
    size_t place = tree_.size() / 2 + number;
    const __uint128_t head = reader.next_record() ? reader.key_head() : ended;
    Node first{static_cast<uint64_t>(head >> 64), static_cast<uint64_t>(head), number};
    for (; place > 1; place /= 2) {
        tree[place] = first;
        const Node& other = tree[place ^ 1];
        if (((other.high ^ first.high) | (other.low ^ first.low)) != 0 || first.head() == ended) [[likely]] {
            // No branch could be foreseen.
            const uint64_t mask = -static_cast<uint64_t>(other.head() < first.head());
            const auto take = [mask](uint64_t& mine, uint64_t its) { mine ^= (mine ^ its) & mask; };
            take(first.high, other.high);
            take(first.low, other.low);
            take(first.reader, other.reader);
            take(first.tie, other.tie);
        } else if (const int order = readers_[other.reader].key().compare(readers_[first.reader].key());
                   order <= 0) {
            first = other;
            if (order == 0) first.tie = place / 2;
        }
    }
    tree[1] = first;
}

void Merger::add_holders(size_t place) {
    for (; tree_[place].tie != 0; place = 2 * tree_[place].tie + 1) add_holders(2 * tree_[place].tie);
    const StreamReader* reader = holders_.emplace_back(&readers_[tree_[place].reader]);
    postings_ += reader->postings();
    weight_ += reader->weight();
    bytes_merged_ += reader->record_size();
}

bool Merger::next_key() {
    for (StreamReader* reader : holders_) advance(*reader);
    holders_.clear();
    postings_ = weight_ = 0;
    if (tree_[1].head() == ended) return false;
    add_holders(1);
    return true;
}

}  // namespace windrow::index
