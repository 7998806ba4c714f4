#include "extract/sandbox/channel.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/bytes.h"
#include "base/error.h"

namespace windrow::extract {
namespace {

/// One byte, with room for one descriptor.
struct Spill {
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
    Spill spill;
    if (file == nullptr) {
        spill.header.msg_controllen = 0;
    } else {
        const int descriptor = file->descriptor();
        cmsghdr* rights = CMSG_FIRSTHDR(&spill.header);
        *rights = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    }
    while (::sendmsg(socket_.descriptor(), &spill.header, MSG_NOSIGNAL) < 0) {
        if (errno == EPIPE || errno == ECONNRESET) return false;
        if (errno != EINTR) throw SystemError("write to", socket_.path());
    }
    return true;
}

void Channel::set_patience(int milliseconds) const {
    const timeval patience{milliseconds / 1000, milliseconds % 1000 * 1000L};
    if (::setsockopt(socket_.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0) {
        throw SystemError("set up", socket_.path());
    }
}

Channel::Turn Channel::take_turn() const {
    Spill spill;
    const ssize_t received = ::recvmsg(socket_.descriptor(), &spill.header, MSG_CMSG_CLOEXEC);
    if (received < 0 && (errno == EAGAIN || errno == EINTR)) return {Turn::Result::not_yet};
    if (received <= 0) return {Turn::Result::other_end_gone};
    const cmsghdr* rights = CMSG_FIRSTHDR(&spill.header);
    if (rights == nullptr) return {Turn::Result::taken};
    return {Turn::Result::taken,
            File(load<int>(reinterpret_cast<const char*>(CMSG_DATA(rights))), "the item")};
}

}  // namespace windrow::extract
