#include "model/served_file.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/bytes.h"
#include "base/error.h"
#include "base/retry.h"
#include "base/scratch.h"
#include "model/status.h"

// Each request brings its own socket for the reply, so that readers need no lock and a killed one leaves
// nothing behind for the next. A reply is '+' and the bytes, '-' and why the source failed, or '!' and why
// its cache in scratch failed.
namespace windrow::inline model {
namespace {

constexpr size_t largest_request = size_t{1} << 20;

struct Request {
    uint64_t offset = 0;
    uint64_t size = 0;
    iovec data{&offset, 2 * sizeof(uint64_t)};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

std::pair<File, File> socket_pair(int type, const std::string& name) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) throw SystemError("read", name);
    return {File(ends[0], name), File(ends[1], name)};
}

void send_all(const File& socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent =
            TEMP_FAILURE_RETRY(::send(socket.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (sent < 0) return;
        bytes.remove_prefix(sent);
    }
}

size_t receive_all(const File& socket, std::span<char> buffer) {
    size_t done = 0;
    while (done < buffer.size()) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(::read(socket.descriptor(), &buffer[done], buffer.size() - done));
        if (got <= 0) break;
        done += got;
    }
    return done;
}

void serve(const File& requests, const ServedFile::Read& read, const std::stop_token& closing) {
    for (;;) {
        Request request;
        if (TEMP_FAILURE_RETRY(::recvmsg(requests.descriptor(), &request.message, MSG_CMSG_CLOEXEC)) <= 0)
            return;
        cmsghdr* attached = CMSG_FIRSTHDR(&request.message);
        if (attached == nullptr) continue;
        const File reply(load<int>(reinterpret_cast<const char*>(CMSG_DATA(attached))), {});
        try {
            send_all(reply, '+' + read(request.offset, std::min(request.size, largest_request), closing));
        } catch (const SystemError& error) {
            send_all(reply, std::string("!") + error.what());
        } catch (const std::exception& error) {
            send_all(reply, std::string("-") + error.what());
        }
    }
}

void read_once(const File& file, uint64_t offset, std::span<char> buffer) {
    constexpr size_t longest_cause = 1000;
    auto [ours, theirs] = socket_pair(SOCK_STREAM, file.path());
    Request request{offset, buffer.size()};
    cmsghdr* attached = CMSG_FIRSTHDR(&request.message);
    *attached = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    const int descriptor = theirs.descriptor();
    std::memcpy(CMSG_DATA(attached), &descriptor, sizeof descriptor);
    if (TEMP_FAILURE_RETRY(::sendmsg(file.descriptor(), &request.message, MSG_NOSIGNAL)) < 0)
        throw SystemError("read", file.path());
    theirs = File();

    const WaitingForStorage waiting;
    char mark = 0;
    receive_all(ours, {&mark, 1});
    if (mark == '+' && receive_all(ours, buffer) == buffer.size()) return;
    std::string cause(longest_cause, '\0');
    cause.resize(receive_all(ours, cause));
    if (mark == '!') throw ScratchError(cause);
    throw Trouble(Status::unreadable, cause.empty() ? "its bytes stopped coming" : cause);
}

}  // namespace

ServedFile::ServedFile(const std::string& name, Read read) {
    std::tie(file_, requests_) = socket_pair(SOCK_SEQPACKET, name);
    thread_ = std::jthread(
        [this, read = std::move(read)](const std::stop_token& closing) { serve(requests_, read, closing); });
}

ServedFile::~ServedFile() {
    ::shutdown(requests_.descriptor(), SHUT_RDWR);
}

void read_served(const File& file, uint64_t offset, std::span<char> buffer) {
    for (size_t done = 0; done < buffer.size(); done += largest_request)
        read_once(file, offset + done, buffer.subspan(done, std::min(largest_request, buffer.size() - done)));
}

}  // namespace windrow::inline model
