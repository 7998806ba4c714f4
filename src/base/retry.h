#pragma once

#include <sys/prctl.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <ctime>

// Repeating a system call that storage has failed. The read guard includes this file, so it must need no
// library but the C library.
namespace windrow::inline base {

/// Whether an errno means that a disk, a server or the network failed, and so the same call may work later.
constexpr bool is_storage_failure(int code) {
    return code == EIO || code == EREMOTEIO || code == ESTALE || code == ETIMEDOUT || code == ENOTCONN ||
           code == ESHUTDOWN || code == ECONNABORTED || code == ECONNRESET || code == ECONNREFUSED ||
           code == EHOSTDOWN || code == EHOSTUNREACH || code == ENETDOWN || code == ENETUNREACH ||
           code == ECOMM;
}

/// While this lives, the thread has a name that tells its rank not to count the time against a deadline.
class WaitingForStorage {
  public:
    static constexpr const char* thread_name = "windrow-storage";

    WaitingForStorage() {
        ::prctl(PR_GET_NAME, usual_name_.data());
        ::prctl(PR_SET_NAME, thread_name);
    }
    WaitingForStorage(const WaitingForStorage&) = delete;
    WaitingForStorage& operator=(const WaitingForStorage&) = delete;
    ~WaitingForStorage() { ::prctl(PR_SET_NAME, usual_name_.data()); }

  private:
    std::array<char, 16> usual_name_{};
};

/// When this process last gave up on a call, in seconds since 1970.
inline std::atomic<int64_t> last_lasting_failure = 0;

/// Makes a system call through `succeeds`, and repeats it with growing pauses while storage fails it.
/// Returns whether it succeeded in the end. If not, errno says why.
template <class Call>
bool retry_storage(Call succeeds) {
    constexpr std::array<timespec, 4> pauses = {{{0, 10'000'000}, {0, 50'000'000}, {0, 250'000'000}, {1, 0}}};
    constexpr int64_t recent_seconds = 10;
    if (succeeds()) return true;
    if (!is_storage_failure(errno)) return false;
    const WaitingForStorage waiting;
    // A lost mount fails every file, and a second for each of them would add up to days.
    const bool gave_up_recently = ::time(nullptr) - last_lasting_failure < recent_seconds;
    for (size_t attempt = 0; attempt < (gave_up_recently ? 2 : pauses.size()); ++attempt) {
        ::nanosleep(&pauses[attempt], nullptr);
        if (succeeds()) return true;
        if (!is_storage_failure(errno)) return false;
    }
    if (!gave_up_recently) last_lasting_failure = ::time(nullptr);
    return false;
}

}  // namespace windrow::inline base
