#include "pipeline/mpi/cluster.h"

#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/launcher.h"

// MPI's default error handler ends the job, so no call here returns a failure.
namespace windrow::pipeline {
namespace {

int size_of(std::string_view bytes) {
    if (bytes.size() > INT_MAX) throw Error("a message between ranks is too large");
    return static_cast<int>(bytes.size());
}

}  // namespace

void Backoff::wait() {
    if (stopwatch_.seconds() < 50e-6) return;
    std::this_thread::sleep_for(sleep_);
    sleep_ = std::min(3 * sleep_ / 2, std::chrono::microseconds(1000));
}

struct Cluster::Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
};

Cluster::Cluster() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw Error("this MPI library does not allow threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    // MPI does not fail if it cannot talk to its launcher: each process then takes itself for a whole job.
    if (const uint64_t started = given_size().value_or(size_); std::cmp_not_equal(started, size_)) {
        MPI_Finalize();
        let_first_rank_speak();
        throw UsageError(fmt::format(
            "{} tasks were started, but MPI joins only {}: the launcher does not suit {}. Give srun another "
            "--mpi (`srun --mpi=list` shows them), or use that MPI's own mpirun",
            started, size_, library_version()));
    }
}

Cluster::~Cluster() {
    for (Sending& sending : sendings_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
}

/// No call blocks while it holds the mutex, so the other thread is never shut out.
template <class Start>
void Cluster::complete(Start start) {
    MPI_Request request = MPI_REQUEST_NULL;
    std::unique_lock lock(mutex_);
    start(&request);
    Backoff backoff;
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0; lock.lock()) {
        lock.unlock();
        backoff.wait();
    }
}

void Cluster::send(int to, Tag tag, std::string_view bytes) {
    complete([&](MPI_Request* request) {
        MPI_Isend(bytes.data(), size_of(bytes), MPI_BYTE, to, static_cast<int>(tag), MPI_COMM_WORLD, request);
    });
}

void Cluster::start_sending(int to, Tag tag, std::string bytes) {
    const std::lock_guard lock(mutex_);
    for (int is_done = 1; is_done != 0 && !sendings_.empty();) {
        MPI_Test(&sendings_.front().request, &is_done, MPI_STATUS_IGNORE);
        // One that is stuck goes to the back, so that those behind it can be freed.
        if (is_done != 0) {
            sendings_.pop_front();
        } else {
            sendings_.splice(sendings_.end(), sendings_, sendings_.begin());
        }
    }
    Sending& sending = sendings_.emplace_back(Sending{std::move(bytes)});
    MPI_Isend(sending.bytes.data(), size_of(sending.bytes), MPI_BYTE, to, static_cast<int>(tag),
              MPI_COMM_WORLD, &sending.request);
}

std::optional<Cluster::Message> Cluster::try_receive(int from, Tag tag) {
    int has_arrived = 0;
    int size = 0;
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status;
    {
        const std::lock_guard lock(mutex_);
        // Open MPI looks first and makes progress after, so what has just come shows only to a second probe.
        for (int probe = 0; probe < 2 && has_arrived == 0; ++probe) {
            MPI_Improbe(from == anyone ? MPI_ANY_SOURCE : from, static_cast<int>(tag), MPI_COMM_WORLD,
                        &has_arrived, &handle, &status);
        }
        if (has_arrived == 0) return std::nullopt;
        MPI_Get_count(&status, MPI_BYTE, &size);
    }
    Message message{status.MPI_SOURCE, std::string(size, '\0')};
    complete(
        [&](MPI_Request* request) { MPI_Imrecv(message.bytes.data(), size, MPI_BYTE, &handle, request); });
    return message;
}

std::string Cluster::receive(int from, Tag tag) {
    for (Backoff backoff;; backoff.wait()) {
        if (std::optional<Message> message = try_receive(from, tag)) return std::move(message->bytes);
    }
}

std::string Cluster::broadcast_bytes(std::string bytes) {
    int size = size_of(bytes);
    complete([&](MPI_Request* request) { MPI_Ibcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD, request); });
    bytes.resize(size);
    complete(
        [&](MPI_Request* request) { MPI_Ibcast(bytes.data(), size, MPI_BYTE, 0, MPI_COMM_WORLD, request); });
    return bytes;
}

std::string Cluster::library_version() {
    std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
    int size = 0;
    MPI_Get_library_version(version.data(), &size);
    return version.substr(0, version.find_first_of(std::string_view(",\n\0", 3)));
}

void Cluster::abort(int status) {
    std::fflush(nullptr);
    if (size_ > 1) {
        const std::lock_guard lock(mutex_);
        MPI_Abort(MPI_COMM_WORLD, status);
    }
    ::_exit(status);
}

}  // namespace windrow::pipeline
