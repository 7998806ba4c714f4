#include "extract/hashing.h"

namespace windrow {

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

bool Hashing::is_done() const {
    return digests_.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
}

Digests Hashing::run(const Content& content, const std::stop_token& stop) {
    // The state holds the bytes of an unfinished block, and it is stored. Whole chunks leave none.
    static_assert(Content::chunk_size % 64 == 0);
    Digester digester;
    digester.reset(state());
    for (std::string buffer; digester.size() < content.size() && !stop.stop_requested();) {
        digester.update(content.read(digester.size(), Content::chunk_size, buffer));
        const std::lock_guard lock(mutex_);
        if (digester.size() % Content::chunk_size == 0) state_ = digester.state();
    }
    return digester.finish();
}

}  // namespace windrow
