#include "base/direct_writer.h"

#include <fcntl.h>

#include <cerrno>
#include <mutex>
#include <thread>

#include "base/error.h"

namespace windrow {
namespace {

void write_directly(const File& file, uint64_t offset, std::string_view bytes) {
    // Two writers may share a descriptor, and with it the flag.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    ::fcntl(file.descriptor(), F_SETFL, O_DIRECT);
    try {
        file.write_at(offset, bytes);
    } catch (const SystemError& error) {
        // Each file system has its own rule of alignment, which a file's last bytes need not meet.
        if (error.code() != EINVAL) throw;
        ::fcntl(file.descriptor(), F_SETFL, 0);
        file.write_at(offset, bytes);
    }
}

}  // namespace

void DirectWriter::write(uint64_t offset, size_t size) {
    wait();
    const std::string_view bytes(buffer(), size);
    // Less than a buffer is the end of the file, for which the caller is about to wait.
    const std::launch when = size < buffer_size_ ? std::launch::deferred : std::launch::async;
    writing_ = std::async(when, write_directly, std::cref(file_), offset, bytes);
    // On a core of its own, the thread would not reach the disk until this one next waits.
    std::this_thread::yield();
    filling_ ^= 1;
}

void DirectWriter::wait() {
    if (writing_.valid()) writing_.get();
}

}  // namespace windrow
