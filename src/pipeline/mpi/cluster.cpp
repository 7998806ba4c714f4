#include "pipeline/mpi/cluster.h"

#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/launcher.h"

// MPI's default error handler ends the job, so no call here returns a failure.
namespace windrow::pipeline {
namespace {

int as_count(uint64_t count) {
    if (count > INT_MAX) throw Error("a message between ranks is too large");
    return static_cast<int>(count);
}

int size_of(std::string_view bytes) {
    return as_count(bytes.size());
}

/// MPI counts in `int`, so collectives move words of eight bytes, and a buffer can hold 16 GiB.
int words_for(uint64_t size) {
    return as_count((size + sizeof(uint64_t) - 1) / sizeof(uint64_t));
}

void pad_to_word(std::string& bytes) {
    bytes.resize(sizeof(uint64_t) * words_for(bytes.size()));
}

/// Where the message of each rank lies in a buffer, in words.
struct Layout {
    explicit Layout(std::vector<uint64_t> message_sizes) : sizes(std::move(message_sizes)) {
        for (const uint64_t size : sizes) {
            offsets.push_back(as_count(bytes / sizeof(uint64_t)));
            bytes += sizeof(uint64_t) * counts.emplace_back(words_for(size));
        }
    }

    std::string_view message(std::string_view buffer, int rank) const {
        return buffer.substr(sizeof(uint64_t) * offsets[rank], sizes[rank]);
    }

    std::vector<uint64_t> sizes;
    std::vector<int> counts;
    std::vector<int> offsets;
    uint64_t bytes = 0;
};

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

void Cluster::gather_bytes(std::string bytes, const TakeBytes& take) {
    // Small messages arrive together. Rank 0 receives the large ones one by one, to keep to its memory.
    constexpr uint64_t most_bytes_together = uint64_t{1} << 20;
    const auto is_large = [&](uint64_t size) { return size > most_bytes_together / size_; };
    const uint64_t size = bytes.size();
    std::vector<uint64_t> sizes(is_first() ? size_ : 0);
    complete([&](MPI_Request* request) {
        MPI_Igather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, request);
    });
    std::vector<uint64_t> small_sizes = sizes;
    std::ranges::replace_if(small_sizes, is_large, 0);
    const Layout layout(std::move(small_sizes));
    std::string buffer(layout.bytes, '\0');
    if (!is_large(size)) pad_to_word(bytes);
    complete([&](MPI_Request* request) {
        MPI_Igatherv(bytes.data(), is_large(size) ? 0 : words_for(size), MPI_UINT64_T, buffer.data(),
                     layout.counts.data(), layout.offsets.data(), MPI_UINT64_T, 0, MPI_COMM_WORLD, request);
    });
    if (is_large(size)) send(0, Tag::collect, bytes);
    for (int from = 1; is_first() && from < size_; ++from) {
        if (is_large(sizes[from])) {
            take(receive(from, Tag::collect));
        } else {
            take(layout.message(buffer, from));
        }
    }
}

void Cluster::all_gather_bytes(std::string bytes, const TakeBytes& take) {
    const uint64_t size = bytes.size();
    std::vector<uint64_t> sizes(size_);
    complete([&](MPI_Request* request) {
        MPI_Iallgather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD, request);
    });
    const Layout layout(std::move(sizes));
    std::string buffer(layout.bytes, '\0');
    pad_to_word(bytes);
    complete([&](MPI_Request* request) {
        MPI_Iallgatherv(bytes.data(), words_for(size), MPI_UINT64_T, buffer.data(), layout.counts.data(),
                        layout.offsets.data(), MPI_UINT64_T, MPI_COMM_WORLD, request);
    });
    for (int from = 0; from < size_; ++from) take(layout.message(buffer, from));
}

void Cluster::all_to_all_bytes(const std::function<std::string(int rank)>& bytes_for, const TakeBytes& take) {
    std::string sent;
    std::vector<uint64_t> sizes;
    for (int to = 0; to < size_; ++to) {
        const std::string bytes = bytes_for(to);
        sizes.push_back(bytes.size());
        pad_to_word(sent += bytes);
    }
    const Layout out(sizes);
    complete([&](MPI_Request* request) {
        MPI_Ialltoall(out.sizes.data(), 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD,
                      request);
    });
    const Layout in(std::move(sizes));
    std::string buffer(in.bytes, '\0');
    complete([&](MPI_Request* request) {
        MPI_Ialltoallv(sent.data(), out.counts.data(), out.offsets.data(), MPI_UINT64_T, buffer.data(),
                       in.counts.data(), in.offsets.data(), MPI_UINT64_T, MPI_COMM_WORLD, request);
    });
    std::string().swap(sent);
    for (int from = 0; from < size_; ++from) take(in.message(buffer, from));
}

void Cluster::unite_bits(std::span<uint64_t> words) {
    complete([&](MPI_Request* request) {
        MPI_Iallreduce(MPI_IN_PLACE, words.data(), as_count(words.size()), MPI_UINT64_T, MPI_BOR,
                       MPI_COMM_WORLD, request);
    });
}

bool Cluster::any(bool value) {
    uint64_t word = value ? 1 : 0;
    unite_bits({&word, 1});
    return word != 0;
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
