#include "base/direct_writer.h"

#include <utility>

namespace windrow::inline base {

void DirectWriter::write(uint64_t offset, size_t size) {
    wait();
    const std::string_view bytes(buffer(), size);
    // Less than a buffer is the end of the file, for which the caller is about to wait.
    if (size < buffer_size_) return file_.write_directly(offset, bytes);
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    {
        const std::lock_guard lock(mutex_);
        piece_ = {offset, bytes};
    }
    changed_.notify_one();
    // On a core of its own, the thread would not reach the disk until this one next waits.
    std::this_thread::yield();
    filling_ ^= 1;
}

void DirectWriter::wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !piece_; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void DirectWriter::serve(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_); changed_.wait(lock, stop, [&] { return piece_.has_value(); });) {
        try {
            file_.write_directly(piece_->offset, piece_->bytes);
        } catch (...) {
            failure_ = std::current_exception();
        }
        piece_.reset();
        changed_.notify_one();
    }
}

}  // namespace windrow::inline base
