#include "extract/digest/hashing.h"

namespace windrow::extract {
namespace {

constexpr std::chrono::milliseconds moment(100);

}  // namespace

Hashing::Hashing(const Content& content, std::string state) : state_(std::move(state)) {
    std::packaged_task<Digests(std::stop_token)> task(
        [this, content](const std::stop_token& stop) { return run(content, stop); });
    digests_ = task.get_future();
    thread_ = std::jthread(std::move(task));
}

std::string Hashing::state() const {
    const std::lock_guard lock(mutex_);
    return state_;
}

void Hashing::follow(uint64_t parsed) {
    const std::lock_guard lock(mutex_);
    parsed_ = parsed;
    parser_moved_.notify_one();
}

bool Hashing::has_neared(uint64_t offset) {
    std::unique_lock lock(mutex_);
    return hashing_moved_.wait_for(lock, moment, [&] { return hashed_ + lead >= offset; }) ||
           digests_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

bool Hashing::is_done() {
    if (const std::lock_guard lock(mutex_); parsed_ > 0) {
        parsed_ = UINT64_MAX;
        parser_moved_.notify_one();
    }
    return digests_.wait_for(moment) == std::future_status::ready;
}

Digests Hashing::run(const Content& content, const std::stop_token& stop) {
    // The state holds the bytes of an unfinished block, and it is stored. Whole chunks leave none.
    static_assert(Content::chunk_size % 64 == 0);
    Digester digester;
    digester.reset(state());
    uint64_t forgotten = 0;
    for (std::string buffer; digester.size() < content.size() && !stop.stop_requested();) {
        digester.update(content.read(digester.size(), Content::chunk_size, buffer));
        const uint64_t hashed = digester.size();
        std::unique_lock lock(mutex_);
        if (hashed % Content::chunk_size == 0) state_ = digester.state();
        hashed_ = hashed;
        hashing_moved_.notify_one();
        parser_moved_.wait(lock, stop,
                           [&] { return parsed_ == 0 || hashed - std::min(hashed, lead) <= parsed_; });
        const uint64_t passed = std::min(hashed, parsed_);
        lock.unlock();
        if (passed > 0) forgotten = content.file()->forget(forgotten, passed);
    }
    return digester.finish();
}

}  // namespace windrow::extract
