#include "pipeline/schedule/task_board.h"

#include <algorithm>
#include <utility>

namespace windrow::pipeline {
namespace {

/// Knowing all the work lets the largest start first, but not at any price in memory.
constexpr size_t most_queued_bytes = size_t{32} << 20;

/// An urgent task's weight is what it holds in scratch, of which a queue may have a thousand times as much.
size_t burden_of(const Task& task) {
    if (task.order == Task::Order::explores) return 0;
    return task.bytes.size() + (task.order == Task::Order::urgent ? task.weight / 1024 : 0);
}

constexpr auto weight_of = [](const auto& queued) { return queued.task.weight; };

}  // namespace

TaskBoard::TaskBoard(const std::vector<Tags>& tags_of_ranks, Tell tell)
    : tell_(std::move(tell)), for_anyone_(queues_[{}]), donor_entry_of_rank_(tags_of_ranks.size()) {
    for (const Tags& tags : tags_of_ranks) idle_list_of_rank_.push_back(&idle_[tags]);
}

void TaskBoard::add(std::vector<Task> tasks) {
    for (Task& task : tasks) {
        Queue& queue = queues_[task.needs];
        queue.count += task.copies;
        queue.bytes += burden_of(task);
        switch (task.order) {
            case Task::Order::urgent: queue.urgent.push_back({std::move(task)}); break;
            case Task::Order::explores: queue.exploring.push_back({std::move(task)}); break;
            case Task::Order::by_weight:
                queue.by_weight.push_back({std::move(task)});
                std::ranges::push_heap(queue.by_weight, {}, weight_of);
        }
    }
    answer();
}

void TaskBoard::ask(int rank) {
    donors_[donor_entry_of_rank_[rank].first].erase(donor_entry_of_rank_[rank].second);
    idle_list_of_rank_[rank]->push_back(rank);
    ++idle_count_;
    answer();
}

void TaskBoard::add_donor(int rank, Donate when) {
    donors_[donor_entry_of_rank_[rank].first].erase(donor_entry_of_rank_[rank].second);
    donor_entry_of_rank_[rank] = {when, ++donors_added_};
    donors_[when][donors_added_] = rank;
    answer();
}

void TaskBoard::close() {
    closed_ = true;
    answer();
}

Answer TaskBoard::take(Queue& queue) {
    const bool is_urgent = !queue.urgent.empty();
    const bool explores = !is_urgent && !queue.exploring.empty() && queue.bytes < most_queued_bytes;
    Queued& first = is_urgent  ? queue.urgent.front()
                    : explores ? queue.exploring.back()
                               : queue.by_weight.front();
    --queue.count;
    Answer answer{Answer::Kind::task, first.given++};
    if (first.given < first.task.copies) {
        answer.bytes = first.task.bytes;
        return answer;
    }
    queue.bytes -= burden_of(first.task);
    answer.bytes = std::move(first.task.bytes);
    if (is_urgent) {
        queue.urgent.pop_front();
    } else if (explores) {
        queue.exploring.pop_back();
    } else {
        std::ranges::pop_heap(queue.by_weight, {}, weight_of);
        queue.by_weight.pop_back();
    }
    return answer;
}

void TaskBoard::answer() {
    if (!closed_) hand_out();
    // Every task needs tags that some rank has, so none is left while all are idle.
    closed_ |= idle_count_ == donor_entry_of_rank_.size();
    if (!closed_) return ask_donors();
    for (auto& [tags, ranks] : idle_) {
        for (const int rank : std::exchange(ranks, {})) tell_(rank, {Answer::Kind::end});
    }
}

void TaskBoard::hand_out() {
    bool is_backed_up = false;
    // Backwards, so that a rank takes first what few others can do.
    for (auto entry = queues_.rbegin(); entry != queues_.rend(); ++entry) {
        const Tags& needs = entry->first;
        Queue& queue = entry->second;
        // While the tagged ranks are far behind, new work would only heap up more for them.
        const auto has_task = [&] {
            return is_backed_up && needs.empty() ? !queue.urgent.empty() : queue.count > 0;
        };
        for (auto& [tags, ranks] : idle_) {
            if (!std::ranges::includes(tags, needs)) continue;
            for (; !ranks.empty() && has_task(); ranks.pop_front(), --idle_count_)
                tell_(ranks.front(), take(queue));
        }
        is_backed_up |= queue.bytes >= most_queued_bytes;
    }
}

void TaskBoard::ask_donors() {
    // Enough to keep the others busy while the rank that donates to them does something else.
    const uint64_t reserve = std::clamp<uint64_t>(donor_entry_of_rank_.size(), 4, 64);
    uint64_t asked = 0;
    for (const Donate kind : {Donate::always, Donate::if_short, Donate::if_idle}) {
        const uint64_t enough = idle_count_ + (kind == Donate::if_idle ? 0 : reserve);
        const uint64_t queued = kind == Donate::always ? for_anyone_.urgent.size() : for_anyone_.count;
        for (auto& donors = donors_[kind]; !donors.empty() && queued + asked < enough;
             donors.erase(donors.begin())) {
            const uint64_t share = std::max<uint64_t>((enough - queued - asked) / donors.size(), 1);
            tell_(donors.begin()->second, {Answer::Kind::tasks_wanted, share});
            asked += share;
        }
    }
}

}  // namespace windrow::pipeline
