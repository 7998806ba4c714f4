#include "base/output.h"

#include <unistd.h>

#include <cstdio>

#include "base/error.h"

namespace windrow::inline base {

void print(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size())
        throw SystemError("write to", "standard output");
}

void print_line(std::string_view line) {
    print(line);
    print("\n");
}

void finish_output() {
    if (std::fflush(stdout) != 0) throw SystemError("write to", "standard output");
}

bool output_is_terminal() {
    return ::isatty(STDOUT_FILENO) != 0;
}

}  // namespace windrow::inline base
