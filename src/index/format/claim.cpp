#include "index/format/claim.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <ctime>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/shared_files.h"
#include "base/time.h"

namespace windrow::index {
namespace {

using namespace std::chrono_literals;

constexpr auto time_between_renewals = 1s;
constexpr auto time_between_polls = 100ms;
/// A holder on another machine is given up after this many seconds without a renewal.
constexpr int64_t longest_silence = 60;
/// The ranks of a job that was just killed can take a second or two to go.
constexpr double seconds_before_refusal = 3;

/// The state's numbers, each with the key that it has in the file's name.
auto numbers_of(ClaimState& state) {
    return std::to_array<std::pair<std::string_view, uint64_t*>>({{"serial", &state.serial},
                                                                  {"job", &state.job},
                                                                  {"finished", &state.finished},
                                                                  {"discarded", &state.discarded},
                                                                  {"cancelled", &state.cancelled},
                                                                  {"starting", &state.starting},
                                                                  {"manifest", &state.manifest},
                                                                  {"errno", &state.status_error},
                                                                  {"machine", &state.holder.machine},
                                                                  {"pid", &state.holder.pid},
                                                                  {"client", &state.client},
                                                                  {"renewed", &state.renewed}});
}

std::string name_of(ClaimState state) {
    std::string name;
    for (const auto& [key, number] : numbers_of(state))
        name += fmt::format("{}{}={}", name.empty() ? "" : ",", key, *number);
    return name;
}

std::optional<ClaimState> parse_name(const std::string& name) {
    ClaimState state;
    size_t at = 0;
    for (const auto& [key, number] : numbers_of(state)) {
        if ((at = name.find('=', at)) == std::string::npos) return std::nullopt;
        std::from_chars(&name[++at], name.data() + name.size(), *number);
    }
    return name_of(state) == name ? std::optional(state) : std::nullopt;
}

std::string claim_folder(const std::string& folder) {
    return join_path(folder, claim_folder_name);
}

std::string path_of(const std::string& folder, const ClaimState& state) {
    return join_path(claim_folder(folder), name_of(state));
}

/// Oldest first. There are several only in a folder that was copied over an earlier copy.
std::vector<ClaimState> list_states(const std::string& folder) {
    std::vector<ClaimState> states;
    if (!await_file(claim_folder(folder), std::nullopt, Patience::none)) return states;
    // A listing that runs beside a rename can miss both names.
    for (int attempt = 0; attempt < 3 && states.empty(); ++attempt) {
        if (attempt > 0) revalidate(claim_folder(folder));
        for (const std::string& name : list_folder(claim_folder(folder))) {
            if (const std::optional<ClaimState> state = parse_name(name)) states.push_back(*state);
        }
    }
    std::ranges::sort(states, {}, &ClaimState::serial);
    return states;
}

/// The compare-and-swap. It gives `next` its serial, and returns false if `seen` is not the state any more.
bool swap_state(const std::string& folder, const ClaimState& seen, ClaimState& next) {
    next.serial = seen.serial + 1;
    if (std::rename(path_of(folder, seen).c_str(), path_of(folder, next).c_str()) == 0) return true;
    const int code = errno;
    // NFS repeats a rename whose answer was lost, and then reports that the old name is missing.
    if (read_claim(folder) == next) return true;
    if (is_absence(code)) return false;
    errno = code;
    throw SystemError("write", claim_folder(folder));
}

/// Of all processes that try this at once, one succeeds: a folder is not renamed over one that holds a file.
void create_free_claim(const std::string& folder) {
    const TemporaryFolder temporary(folder);
    const std::string fresh = claim_folder(temporary.path());
    make_folders(fresh);
    write_file(path_of(temporary.path(), {}), {});
    if (std::rename(fresh.c_str(), claim_folder(folder).c_str()) != 0 && errno != ENOTEMPTY &&
        errno != EEXIST)
        throw SystemError("create", claim_folder(folder));
}

int64_t seconds_since_renewal(const ClaimState& state) {
    return std::time(nullptr) - static_cast<int64_t>(state.renewed);
}

/// Whether a holder is given up after so many polls that found no renewal. Clocks differ between nodes, so an
/// old time in the claim only lowers the number of polls. Polls are counted, and not seconds, because a stall
/// of the storage delays the holder too.
bool has_fallen_silent(const ClaimState& state, int64_t polls_without_change) {
    const auto watched = polls_without_change * time_between_polls;
    return watched >= std::chrono::seconds(longest_silence) ||
           (watched >= 5 * time_between_renewals && seconds_since_renewal(state) > longest_silence);
}

}  // namespace

bool ClaimState::is_held() const {
    return !is_free() && !holder.has_ended_here() && seconds_since_renewal(*this) <= longest_silence;
}

std::optional<ClaimState> read_claim(const std::string& folder) {
    const std::vector<ClaimState> states = list_states(folder);
    return states.empty() ? std::nullopt : std::optional(states.back());
}

uint64_t mark_cancelled(const std::string& folder) {
    for (const Stopwatch waited; waited.seconds() < static_cast<double>(Patience::full);) {
        const std::optional<ClaimState> seen = read_claim(folder);
        if (!seen || seen->job <= seen->finished) return 0;
        if (seen->cancelled == seen->job) return seen->job;
        ClaimState next = *seen;
        next.discarded = next.cancelled = next.job;
        if (swap_state(folder, *seen, next)) return sync_folder(claim_folder(folder)), next.job;
        std::this_thread::sleep_for(time_between_polls);
    }
    throw Error("cannot change " + claim_folder(folder));
}

std::string lost_claim_message(const std::string& folder) {
    return "another writer has taken over " + folder + " while this one was stalled, so this one ends here";
}

Claim::Claim(const std::string& folder, const std::string& refusal) : folder_(folder) {
    take(refusal);
    renewer_ = std::jthread([this](const std::stop_token& stop) { keep_renewing(stop); });
}

void Claim::take(const std::string& refusal) {
    const Stopwatch waited;
    std::optional<ClaimState> last_seen;
    int64_t polls_without_change = 0;
    for (;; std::this_thread::sleep_for(time_between_polls)) {
        std::vector<ClaimState> states = list_states(folder_);
        if (states.empty()) {
            create_free_claim(folder_);
            states = list_states(folder_);
        }
        if (states.empty()) {
            if (waited.seconds() < static_cast<double>(Patience::brief)) continue;
            throw Error(claim_folder(folder_) + " is damaged; remove it while no job is running");
        }
        const ClaimState seen = states.back();
        const bool has_changed = last_seen && *last_seen != seen;
        polls_without_change = has_changed ? 0 : polls_without_change + 1;
        last_seen = seen;

        if (seen.is_free() || seen.holder.has_ended_here() || has_fallen_silent(seen, polls_without_change)) {
            states.pop_back();
            for (const ClaimState& older : states) remove_tree(path_of(folder_, older));
            state_ = seen;
            state_.holder = ProcessIdentity::own();
            state_.starting = 1;
            state_.client = file_system_client(folder_);
            state_.renewed = std::time(nullptr);
            if (!swap_state(folder_, seen, state_)) {
                if (waited.seconds() > 2 * longest_silence)
                    throw Error("cannot change " + claim_folder(folder_));
                continue;
            }
            // GlusterFS keeps what it has read for a second, in a cache that revalidate() does not reach.
            if (seen.client != state_.client && seconds_since_renewal(seen) <= 2 &&
                is_on_shared_file_system(folder_))
                std::this_thread::sleep_for(1100ms);
            return;
        }
        if (has_changed && waited.seconds() >= seconds_before_refusal) throw ClaimRefused(refusal);
        if (polls_without_change * time_between_polls == 6 * time_between_renewals) {
            print_diagnostic(
                fmt::format("the last writer of {} has fallen silent; waiting up to a minute to "
                            "be sure that it has ended",
                            folder_));
        }
    }
}

ClaimState Claim::state() const {
    const std::lock_guard lock(mutex_);
    return state_;
}

ClaimState Claim::change(const std::function<void(ClaimState&)>& edit) {
    const std::lock_guard lock(mutex_);
    return change_locked(edit);
}

ClaimState Claim::change_locked(const std::function<void(ClaimState&)>& edit) {
    for (int attempt = 0; attempt < 30 && !is_lost_ && !state_.is_free(); ++attempt) {
        ClaimState next = state_;
        edit(next);
        next.renewed = std::time(nullptr);
        if (swap_state(folder_, state_, next)) {
            is_cancelled_ = next.needs_rollback();
            return state_ = next;
        }
        // Either the job has been cancelled, or another process has taken the claim over.
        const std::optional<ClaimState> found = read_claim(folder_);
        if (!found || found->serial <= state_.serial) {
            std::this_thread::sleep_for(time_between_polls);
        } else if (found->holder == state_.holder) {
            state_ = *found;
        } else {
            break;
        }
    }
    is_lost_ = !state_.is_free();
    throw Error(lost_claim_message(folder_));
}

void Claim::sync() const {
    sync_folder(claim_folder(folder_));
}

void Claim::release(uint64_t status_error) noexcept {
    try {
        change([&](ClaimState& state) {
            state.holder = {};
            if (status_error != 0) state.status_error = status_error;
        });
    } catch (const std::exception&) {
        // It is free or lost already, or the next writer will take it over as from a job that was killed.
    }
}

void Claim::keep_renewing(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!woken_.wait_for(lock, stop, time_between_renewals, [&] { return stop.stop_requested(); })) {
        try {
            change_locked([](ClaimState&) {});
        } catch (const SystemError&) {
            // The fault may pass before the claim runs out.
        } catch (const Error&) {
            return;
        }
    }
}

}  // namespace windrow::index
