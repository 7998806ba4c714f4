// floor FOLDER: the work that no way of indexing spares Windrow. It reads each file, takes its three digests
// and compresses its bytes, and prints the sizes before and after.

#include <fmt/core.h>

#include <filesystem>

#include "base/file.h"
#include "extract/digest/digests.h"
#include "index/format/compression.h"

int main(int argument_count, char** arguments) {
    using namespace windrow;
    if (argument_count != 2) return 2;
    extract::Digester digester;
    std::string frame(size_t{128} << 10, '\0');
    size_t held = 0;
    uint64_t read = 0;
    uint64_t compressed = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(arguments[1])) {
        if (!entry.is_regular_file()) continue;
        const File file = File::open_to_read(entry.path());
        digester.reset();
        for (bool is_full = true; is_full;) {
            const size_t size = file.read_at(digester.size(), std::span(frame).subspan(held));
            digester.update(std::string_view(frame).substr(held, size));
            is_full = (held += size) == frame.size();
            if (!is_full) continue;
            compressed += index::compress_frame(frame, index::Effort::usual).size();
            held = 0;
        }
        read += digester.size();
        digester.finish();
    }
    compressed += index::compress_frame(std::string_view(frame).substr(0, held), index::Effort::usual).size();
    fmt::print("{} {}\n", read, compressed);
}
