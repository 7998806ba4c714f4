#include "extract/sandbox/storage_watch.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstddef>
#include <sstream>

#include "base/bytes.h"
#include "base/retry.h"
#include "base/scratch.h"
#include "base/spawn.h"
#include "model/fault_note.h"

namespace windrow::extract {
namespace {

/// The start of a file of /proc, or nothing if the thread has gone or this process may not look.
std::string peek(const std::string& path) {
    std::array<char, 4096> bytes{};
    const File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
    const ssize_t size = ::read(file.descriptor(), bytes.data(), bytes.size());
    return {bytes.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

/// Lustre and BeeGFS let a thread sleep as a pipe does, so only its system call tells what it waits for.
bool is_in_file_call(const std::string& thread) {
    constexpr auto on_path = std::to_array<long>(
        {SYS_newfstatat, SYS_statx, SYS_readlinkat, SYS_unlinkat, SYS_close, SYS_getdents64});
    constexpr auto on_descriptor =
        std::to_array<long>({SYS_read, SYS_pread64, SYS_readv, SYS_write, SYS_pwrite64, SYS_writev, SYS_lseek,
                             SYS_fstat, SYS_fsync, SYS_ftruncate});
    std::istringstream words(peek(thread + "/syscall"));
    long call = -1;
    uint64_t descriptor = 0;
    if (!(words >> call >> std::hex >> descriptor)) return false;
    // Opening a named pipe waits for its other end, which may never come.
    constexpr auto pipe_or_unknown =
        std::to_array<std::string_view>({"wait_for_partner", "fifo_open", "pipe_wait", "0"});
    if (call == SYS_openat) return std::ranges::count(pipe_or_unknown, peek(thread + "/wchan")) == 0;
    if (std::ranges::count(on_path, call) > 0) return true;
    const std::string file = fmt::format("{}/fd/{}", thread, descriptor);
    // Only the type is asked for, and from the cache, since the storage would not answer this process either.
    struct statx type {};
    return std::ranges::count(on_descriptor, call) > 0 &&
           ::statx(AT_FDCWD, file.c_str(), AT_STATX_DONT_SYNC, STATX_TYPE, &type) == 0 &&
           S_ISREG(type.stx_mode);
}

/// `thread` is its folder in /proc.
bool is_thread_waiting(const std::string& thread) {
    // Such as "17 (name) S ...", where the name may hold any character.
    const std::string status = peek(thread + "/stat");
    const size_t name_end = status.rfind(") ");
    if (name_end == std::string::npos) return false;
    if (std::string_view(status).substr(0, name_end).ends_with(WaitingForStorage::thread_name)) return true;
    // Disks, NFS and the page cache make a thread sleep in a way that no signal interrupts.
    const char state = status[name_end + 2];
    if (state == 'D' || state == 'I') return true;
    // FUSE's function is also asked for by name, because some sites let nobody see system calls.
    return state == 'S' && (peek(thread + "/wchan") == "request_wait_answer" || is_in_file_call(thread));
}

bool is_process_or_descendant_waiting(pid_t process) try {
    const std::string threads = fmt::format("/proc/{}/task", process);
    for (const std::string& number : list_folder(threads)) {
        const std::string thread = join_path(threads, number);
        if (is_thread_waiting(thread)) return true;
        std::istringstream children(peek(thread + "/children"));
        for (pid_t child = 0; children >> child;) {
            if (is_process_or_descendant_waiting(child)) return true;
        }
    }
    return false;
} catch (const SystemError&) {
    // The process ended while its threads were being listed.
    return false;
}

std::string read_guard_path() {
    static const File guard = File::open_to_read(sibling_program("../lib/windrow/windrow-read-guard.so"));
    // LD_PRELOAD has no way to quote these characters.
    return guard.path().find_first_of(" :$") == std::string::npos ? guard.path() : path_for_others(guard);
}

}  // namespace

StorageWatch::StorageWatch() : note_(::memfd_create(FaultNote::file_name, MFD_CLOEXEC), "a parser's note") {
    if (!note_.is_open()) throw SystemError("create", note_.path());
}

std::vector<std::string> StorageWatch::environment() const {
    return {"LD_PRELOAD=" + read_guard_path(),
            fmt::format("{}={}", FaultNote::variable, path_for_others(note_))};
}

void StorageWatch::watch(pid_t parser) {
    parser_ = parser;
    const FaultNote blank{parser};
    note_.write_at(0, {reinterpret_cast<const char*>(&blank), sizeof blank});
}

void StorageWatch::forget_parser() {
    note_.write_at(offsetof(FaultNote, parser), bytes_of(parser_ = 0));
}

bool StorageWatch::is_waiting() const {
    return is_process_or_descendant_waiting(parser_);
}

std::optional<Outcome> StorageWatch::fault() const {
    FaultNote note;
    note_.read_at(0, {reinterpret_cast<char*>(&note), sizeof note});
    note.cause.back() = note.path.back() = '\0';
    if (note.kind == FaultNote::Kind::none) return std::nullopt;
    if (note.kind == FaultNote::Kind::scratch) throw ScratchError(note.cause.data());
    if (is_in_scratch(note.path.data())) throw ScratchError(note.path.data(), note.cause.data());
    return Outcome{Status::unreadable, note.cause.data()};
}

}  // namespace windrow::extract
