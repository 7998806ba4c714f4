#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/error.h"
#include "base/process_identity.h"

// The claim keeps the writers of a folder apart without locks, which may hold only within one node.
// FOLDER/claim holds one empty file, and that file's name is the claim's state. Every change is a rename,
// which the file server refuses if the old name has gone. So a change is an atomic compare-and-swap, and
// whoever makes one has seen the newest state, whatever its node had cached.
namespace windrow::index {

constexpr std::string_view claim_folder_name = "claim";

struct ClaimState {
    /// Counts the changes, so that no name comes back.
    uint64_t serial = 0;
    /// The number of the latest job to begin.
    uint64_t job = 0;
    /// The latest job that has committed or been rolled back.
    uint64_t finished = 0;
    /// The latest job whose uncommitted work is void, and with it that of all jobs before it.
    uint64_t discarded = 0;
    /// The same, if that is because a user has cancelled the job.
    uint64_t cancelled = 0;
    /// 1 while the holder has yet to begin its job.
    uint64_t starting = 0;
    /// The generation of the newest manifest. A job that changes nothing commits without writing one.
    uint64_t manifest = 0;
    /// The errno that kept the latest job from writing in its status that it had failed, or 0.
    uint64_t status_error = 0;
    /// Its pid is 0 while the claim is free.
    ProcessIdentity holder;
    /// The file system's client through which it was last held, and when, in seconds since 1970.
    uint64_t client = 0;
    uint64_t renewed = 0;

    bool operator==(const ClaimState&) const = default;
    bool is_free() const { return holder.pid == 0; }
    /// Whether its holder seems to be alive.
    bool is_held() const;
    /// Whether the latest job's work is void, and is still to be deleted.
    bool needs_rollback() const { return job > finished && discarded == job; }
};

/// Nothing if the folder has never been claimed.
std::optional<ClaimState> read_claim(const std::string& folder);

/// Marks the latest job as cancelled, from any process. Returns its number, or 0 if it has finished.
uint64_t mark_cancelled(const std::string& folder);

std::string lost_claim_message(const std::string& folder);

/// Another process holds the claim.
class ClaimRefused : public Error {
  public:
    using Error::Error;
};

/// This process's hold on a folder, which a thread renews. Another process takes it over once the holder
/// has died on the same machine, or has been silent for a minute.
class Claim {
  public:
    /// Throws ClaimRefused, with `refusal`, if another process holds the claim, and is still renewing it
    /// after a few seconds.
    Claim(const std::string& folder, const std::string& refusal);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() { release(); }

    ClaimState state() const;
    /// Renews the claim with an edit, which is applied to the newest state. Throws if the claim is lost.
    ClaimState change(const std::function<void(ClaimState&)>& edit);
    ClaimState renew() {
        return change([](ClaimState&) {});
    }
    /// Makes the changes so far outlast a loss of power.
    void sync() const;
    /// No change succeeds afterwards.
    void release(uint64_t status_error = 0) noexcept;

    // As of the last renewal. These never wait for the file system.
    bool is_cancelled() const { return is_cancelled_; }
    bool is_lost() const { return is_lost_; }

  private:
    void take(const std::string& refusal);
    ClaimState change_locked(const std::function<void(ClaimState&)>& edit);
    void keep_renewing(const std::stop_token& stop);

    std::string folder_;
    mutable std::mutex mutex_;
    ClaimState state_;
    std::atomic<bool> is_cancelled_ = false;
    std::atomic<bool> is_lost_ = false;
    std::condition_variable_any woken_;
    std::jthread renewer_;
};

}  // namespace windrow::index
