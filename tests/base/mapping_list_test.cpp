#include "base/mapping_list.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "base/byte_source.h"

namespace windrow {
namespace {

uint64_t resident_file_kibibytes() {
    std::ifstream status("/proc/self/status");
    uint64_t total = 0;
    for (std::string word; status >> word;) {
        if (uint64_t size = 0; (word == "RssFile:" || word == "RssShmem:") && status >> size) total += size;
    }
    return total;
}

TEST(MappingList, KeepsLittleOfAScannedFileResident) {
    constexpr uint64_t size = 128 << 20;
    constexpr uint64_t step = 256 << 10;
    const TemporaryFolder folder;
    write_file(folder / "large", std::string(size, 'x'));
    FileRef file(folder / "large");
    file.mappings = std::make_shared<MappingList>();
    const ByteSource source(file);
    const Bytes first = source.read(0, 1);

    const uint64_t before = resident_file_kibibytes();
    for (uint64_t offset = 0; offset < size; offset += step) {
        ASSERT_EQ(std::ranges::count(source.read(offset, step).view(), 'x'), step);
        file.mappings->trim();
    }
    EXPECT_LT(resident_file_kibibytes(), before + size / 1024 / 2);
    EXPECT_EQ(first.view(), "x");
}

}  // namespace
}  // namespace windrow
