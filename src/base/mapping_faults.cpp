#include "base/mapping_faults.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

#include "base/error.h"

namespace windrow::inline base {
namespace {

std::atomic<uint64_t> faults = 0;

void exit_with_message(int, siginfo_t*, void*) {
    constexpr std::string_view message =
        "windrow: cannot read the index: its storage has failed, or a job has just replaced it; try again\n";
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message.data(), message.size());
    ::_exit(exit_failed);
}

void replace_page(int signal, siginfo_t* fault, void* context) {
    ++faults;
    const auto page_size = static_cast<size_t>(::getpagesize());
    char* const page =
        static_cast<char*>(fault->si_addr) - reinterpret_cast<uintptr_t>(fault->si_addr) % page_size;
    if (fault->si_code != BUS_ADRERR ||
        ::mmap(page, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        exit_with_message(signal, fault, context);
}

void handle_with(void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, nullptr);
}

}  // namespace

void exit_on_mapping_faults() {
    handle_with(exit_with_message);
}

void count_mapping_faults() {
    handle_with(replace_page);
}

uint64_t mapping_faults() {
    return faults;
}

}  // namespace windrow::inline base
