#include "model/source.h"

#include <sys/stat.h>

namespace windrow::inline model {

FileSignature FileSignature::of(const struct stat& status) {
    const auto nanoseconds = [](const timespec& time) {
        return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
    };
    return {static_cast<uint64_t>(status.st_size), nanoseconds(status.st_mtim), nanoseconds(status.st_ctim),
            status.st_mode & S_IFMT};
}

}  // namespace windrow::inline model
