#include "base/spawn.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <thread>

namespace windrow {
namespace {

int wait_for(pid_t process) {
    int status = 0;
    EXPECT_EQ(::waitpid(process, &status, 0), process);
    return status;
}

/// Waits for the next byte. 0 once no writer is left.
char read_byte(const File& pipe) {
    char byte = 0;
    EXPECT_GE(::read(pipe.descriptor(), &byte, 1), 0);
    return byte;
}

TEST(Spawn, GivesAProgramItsDescriptorsAndNoOthers) {
    for (const bool dies_with_parent : {false, true}) {
        const File input = memory_file("input", "text");
        const File output = memory_file("output");
        const File inheritable(::dup(input.descriptor()), "another descriptor");
        const std::string script = "cat - /proc/self/fd/3; test ! -e /proc/self/fd/$0";
        const pid_t process = spawn({"/bin/sh", "-c", script, std::to_string(inheritable.descriptor())},
                                    {no_descriptor, output.descriptor(), no_descriptor, input.descriptor()},
                                    {.dies_with_parent = dies_with_parent});
        EXPECT_EQ(wait_for(process), 0);
        EXPECT_EQ(read_file(path_for_others(output)), "text");
    }
}

TEST(Spawn, KillsAProgramWhenItsParentEnds) {
    const Pipe input;
    const Pipe output;
    pid_t process = 0;
    std::thread([&] {
        process = spawn({"/bin/sh", "-c", "echo; read line"},
                        {input.reader.descriptor(), output.writer.descriptor()}, {.dies_with_parent = true});
        read_byte(output.reader);
    }).join();
    EXPECT_EQ(WTERMSIG(wait_for(process)), SIGKILL);
}

TEST(Spawn, KillsGrandchildrenWhenTheLifelineCloses) {
    Pipe output;
    Pipe lifeline;
    const pid_t process =
        spawn({"/bin/sh", "-c", "(echo; sleep 30; echo late) & wait"},
              {no_descriptor, output.writer.descriptor(), no_descriptor, lifeline.reader.descriptor()},
              {.is_detached = true, .dies_with_parent = true, .has_lifeline = true});
    output.writer = File();
    ASSERT_EQ(read_byte(output.reader), '\n');
    lifeline.writer = File();
    EXPECT_EQ(read_byte(output.reader), 0);
    EXPECT_EQ(WTERMSIG(wait_for(process)), SIGKILL);
}

TEST(Spawn, SaysWhyAFileCannotBeRun) {
    const pid_t process =
        spawn({"sh"}, {}, {.dies_with_parent = true, .path = "/dev/null/sh", .on_failure = [](const char*) {
                               ::_exit(errno);
                           }});
    EXPECT_EQ(WEXITSTATUS(wait_for(process)), ENOTDIR);
}

}  // namespace
}  // namespace windrow
