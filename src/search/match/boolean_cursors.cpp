#include "search/match/boolean_cursors.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace windrow::search {
namespace {

bool are_exact(const Cursors& cursors) {
    return std::ranges::all_of(cursors, &Cursor::is_exact);
}

}  // namespace

Conjunction::Conjunction(Cursors operands) : operands_(std::move(operands)) {
    is_exact_ = are_exact(operands_);
    doc_ = Conjunction::advance(0);
}

uint32_t Conjunction::advance(uint32_t target) {
    Cursor& rarest = *operands_.front();
    target = rarest.seek(target);
    for (size_t at = 1; at < operands_.size() && target != end_of_list;) {
        const uint32_t found = operands_[at]->seek(target);
        if (found == target) {
            ++at;
        } else {
            target = rarest.seek(found);
            at = 1;
        }
    }
    return target;
}

bool Conjunction::test() {
    return std::ranges::all_of(operands_, &Cursor::matches);
}

int64_t Conjunction::score() {
    int64_t sum = 0;
    for (const auto& operand : operands_) sum += operand->score();
    return sum;
}

/// A bit and a score for each of a stretch of documents. Both are zero between calls.
struct Disjunction::Window {
    std::array<uint64_t, Batch::capacity / 64> bits{};
    std::array<int64_t, Batch::capacity> scores{};
};

Disjunction::Disjunction(Cursors operands, bool is_dense)
    : operands_(std::move(operands)), is_dense_(is_dense) {
    is_exact_ = are_exact(operands_);
    for (const auto& operand : operands_) highest_score_ += operand->highest_score();
    // A sorted array is a heap.
    std::ranges::sort(operands_, {}, &Cursor::doc);
    if (!operands_.empty()) doc_ = operands_.front()->doc();
}

Disjunction::~Disjunction() = default;

void Disjunction::sift_first_down() {
    for (size_t at = 0, child = 1; child < operands_.size(); at = child, child = 2 * at + 1) {
        if (child + 1 < operands_.size() && operands_[child + 1]->doc() < operands_[child]->doc()) ++child;
        if (operands_[at]->doc() <= operands_[child]->doc()) break;
        operands_[at].swap(operands_[child]);
    }
}

uint32_t Disjunction::advance(uint32_t target) {
    while (operands_.front()->doc() < target) {
        operands_.front()->seek(target);
        sift_first_down();
    }
    return operands_.front()->doc();
}

template <class Take>
void Disjunction::for_each_below(uint32_t end, Take& take, size_t place) {
    for (; place < operands_.size() && operands_[place]->doc() < end; place = 2 * place + 2) {
        take(*operands_[place]);
        if (2 * place + 1 < operands_.size()) for_each_below(end, take, 2 * place + 1);
    }
}

bool Disjunction::test() {
    bool is_found = false;
    const auto try_operand = [&](Cursor& operand) { is_found = is_found || operand.matches(); };
    for_each_below(doc_ + 1, try_operand);
    return is_found;
}

int64_t Disjunction::score() {
    int64_t sum = 0;
    const auto add = [&](Cursor& operand) { sum += operand.matches() ? operand.score() : 0; };
    for_each_below(doc_ + 1, add);
    return sum;
}

void Disjunction::find_extents(const TextWindow& window, bool any_will_do, Extents& found) {
    found.clear();
    const auto add = [&](Cursor& operand) {
        operand.find_extents(window, any_will_do, of_operand_);
        found.insert(found.end(), of_operand_.begin(), of_operand_.end());
    };
    for_each_below(doc_ + 1, add);
    if (!std::ranges::is_sorted(found)) std::ranges::stable_sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

void Disjunction::collect(uint32_t end, Batch& batch) {
    // Where the first operand is alone for long, as a common word is between the hits of a rare one, its
    // matches are all that there are.
    constexpr uint32_t long_stretch = 256;
    uint32_t second = operands_.size() > 1 ? operands_[1]->doc() : end_of_list;
    if (operands_.size() > 2) second = std::min(second, operands_[2]->doc());
    if (second - doc_ >= long_stretch) {
        operands_.front()->collect(std::min(end, second), batch);
        sift_first_down();
        doc_ = operands_.front()->doc();
        return;
    }
    if (!is_dense_) return Cursor::collect(std::min(end, second + 1), batch);
    if (!window_) window_ = std::make_unique<Window>();
    Window& window = *window_;
    const uint32_t start = doc_;
    end = start + std::min<uint32_t>(end - start, Batch::capacity);

    // An operand's score matters only if those of the others could raise it to the least score.
    const int64_t least_score = batch.least_score;
    int64_t highest_sum = 0;
    const auto add_highest = [&](const Cursor& operand) { highest_sum += operand.highest_score(); };
    for_each_below(end, add_highest);
    const size_t wanted = std::exchange(batch.wanted, Batch::capacity);
    for (; operands_.front()->doc() < end; sift_first_down()) {
        batch.least_score = least_score - (highest_sum - operands_.front()->highest_score());
        operands_.front()->collect(end, batch);
        for (size_t at = 0, size = batch.size; at < size; ++at) {
            const uint32_t place = batch.docs[at] - start;
            window.bits[place / 64] |= uint64_t{1} << place % 64;
            window.scores[place] += batch.scores[at];
        }
    }
    doc_ = operands_.front()->doc();
    batch.least_score = least_score;
    batch.wanted = wanted;

    size_t size = 0;
    for (uint32_t word = 0; word < window.bits.size(); ++word) {
        for (uint64_t bits = std::exchange(window.bits[word], 0); bits != 0; bits &= bits - 1) {
            const uint32_t place = 64 * word + std::countr_zero(bits);
            batch.docs[size] = start + place;
            batch.scores[size++] = std::exchange(window.scores[place], 0);
        }
    }
    batch.size = size;
}

std::unique_ptr<Cursor> make_negation(DocRange docs, std::unique_ptr<Cursor> operand) {
    return make_filter(docs, [excluded = std::move(operand)](uint32_t doc) {
        return excluded->seek(doc) != doc || !excluded->matches();
    });
}

}  // namespace windrow::search
