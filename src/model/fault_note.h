#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

// Format libraries and programs take a failed read for damage in the document, or pass over it. So when
// storage fails in a parser, or in a program that it runs, the parser is ended on the spot, and a note tells
// its rank why. The read guard includes this file, so it must need no library but the C library.
namespace windrow::inline model {

/// The content of a file in memory that a rank holds for each of its parsers.
struct FaultNote {
    /// The environment variable with the file's path, and the name that the file was created with.
    static constexpr const char* variable = "WINDROW_FAULT_NOTE";
    static constexpr const char* file_name = "windrow-fault-note";

    enum class Kind : char {
        none,
        /// `path` could not be read. It may be a source or a file in scratch.
        read,
        /// Scratch failed, and `cause` is the whole message.
        scratch,
    };

    pid_t parser = 0;
    Kind kind = Kind::none;
    std::array<char, 1024> cause{};
    std::array<char, PATH_MAX> path{};
};

/// Why a process gets SIGBUS. Its own code is such a file, and on a cluster that often lies on shared
/// storage.
constexpr std::string_view mapped_file_failure = "a file that was mapped into memory could not be read";

/// Where a symbolic link leads, or nothing.
inline std::array<char, PATH_MAX> target_of_link(const char* link) {
    std::array<char, PATH_MAX> target{};
    [[maybe_unused]] const ssize_t size = ::readlink(link, target.data(), target.size() - 1);
    return target;
}

inline std::array<char, PATH_MAX> path_of_descriptor(int descriptor) {
    std::array<char, 32> link{};
    std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
    return target_of_link(link.data());
}

/// Fills in the note, and ends the parser and this process. It returns only where there is no parser.
inline void end_parser_for_fault(FaultNote::Kind kind, std::string_view cause, std::string_view path = {}) {
    const char* place = std::getenv(FaultNote::variable);
    // A program that has outlived its parser may find another of the rank's files at that path.
    if (place == nullptr ||
        std::string_view(target_of_link(place).data()).find(FaultNote::file_name) == std::string_view::npos)
        return;
    const int file = ::open(place, O_RDWR | O_CLOEXEC);
    FaultNote note;
    if (::pread(file, &note, sizeof note, 0) == sizeof note && note.parser > 0) {
        note.kind = kind;
        std::snprintf(note.cause.data(), note.cause.size(), "%.*s", static_cast<int>(cause.size()),
                      cause.data());
        std::snprintf(note.path.data(), note.path.size(), "%.*s", static_cast<int>(path.size()), path.data());
        [[maybe_unused]] const ssize_t written = ::pwrite(file, &note, sizeof note, 0);
        ::kill(note.parser, SIGKILL);
    }
    ::_exit(1);
}

}  // namespace windrow::inline model
