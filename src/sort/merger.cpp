#include "sort/merger.h"

#include <algorithm>

namespace windrow {

Merger::Merger(std::vector<StreamReader> readers) : readers_(std::move(readers)) {
    for (StreamReader& reader : readers_) holders_.push_back(&reader);
}

bool Merger::next_key() {
    const auto comes_later = [](const StreamReader* a, const StreamReader* b) {
        const int order = a->key().compare(b->key());
        return order != 0 ? order > 0 : a > b;
    };
    for (StreamReader* reader : holders_) {
        if (!reader->next_record()) continue;
        waiting_.push_back(reader);
        std::push_heap(waiting_.begin(), waiting_.end(), comes_later);
    }

    holders_.clear();
    postings_ = weight_ = 0;
    while (!waiting_.empty() && (holders_.empty() || waiting_.front()->key() == key())) {
        std::pop_heap(waiting_.begin(), waiting_.end(), comes_later);
        const StreamReader* reader = holders_.emplace_back(waiting_.back());
        waiting_.pop_back();
        postings_ += reader->postings();
        weight_ += reader->weight();
        bytes_merged_ += reader->record_size();
    }
    return !holders_.empty();
}

}  // namespace windrow
