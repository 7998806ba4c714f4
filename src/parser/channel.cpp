#include "parser/channel.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/bytes.h"
#include "base/error.h"

namespace windrow {
namespace {

/// One byte, with room for one descriptor.
struct Turn {
    char byte = 0;
    iovec data{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
};

}  // namespace

Channel::Channel(File socket, const File& memory)
    : socket_(std::move(socket)),
      shared_(static_cast<SharedMemory*>(::mmap(nullptr, sizeof(SharedMemory), PROT_READ | PROT_WRITE,
                                                MAP_SHARED, memory.descriptor(), 0))) {
    if (shared_ == MAP_FAILED) throw SystemError("map", memory.path());
}

Channel::~Channel() {
    ::munmap(shared_, sizeof(SharedMemory));
}

bool Channel::pass_turn(const File* file) const {
    Turn turn;
    if (file == nullptr) {
        turn.header.msg_controllen = 0;
    } else {
        const int descriptor = file->descriptor();
        cmsghdr* rights = CMSG_FIRSTHDR(&turn.header);
        *rights = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    }
    while (::sendmsg(socket_.descriptor(), &turn.header, MSG_NOSIGNAL) < 0) {
        if (errno == EPIPE || errno == ECONNRESET) return false;
        if (errno != EINTR) throw SystemError("write to", socket_.path());
    }
    return true;
}

bool Channel::await_turn(int milliseconds) const {
    pollfd wanted{socket_.descriptor(), POLLIN};
    return ::poll(&wanted, 1, milliseconds) > 0;
}

std::optional<File> Channel::take_turn() const {
    Turn turn;
    ssize_t received = 0;
    while ((received = ::recvmsg(socket_.descriptor(), &turn.header, MSG_CMSG_CLOEXEC)) < 0 &&
           errno == EINTR) {
    }
    if (received <= 0) return std::nullopt;
    const cmsghdr* rights = CMSG_FIRSTHDR(&turn.header);
    if (rights == nullptr) return File();
    return File(load<int>(reinterpret_cast<const char*>(CMSG_DATA(rights))), "the item");
}

}  // namespace windrow
