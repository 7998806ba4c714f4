#include "base/byte_source.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "support.h"

namespace windrow {
namespace {

TEST(ByteSource, GivesEachRangeOfItsFile) {
    const TemporaryFolder folder;
    Random random(1);
    const std::string bytes = random.concatenate({"a", "bc", "def"}, 200'000);
    write_file(folder / "file", bytes);
    const ByteSource source(folder / "file", ByteSource::ReadAhead::by_fetch);
    ASSERT_EQ(source.size(), bytes.size());
    for (int round = 0; round < 200; ++round) {
        const uint64_t offset = random.below(bytes.size() + 1);
        const uint64_t count = random.below(bytes.size() - offset + 1);
        EXPECT_EQ(source.read(offset, count).view(), std::string_view(bytes).substr(offset, count));
        EXPECT_EQ(source.fetch(offset, count).view(), std::string_view(bytes).substr(offset, count));
    }
}

TEST(ByteSource, ARangePastTheEndIsDamage) {
    const TemporaryFolder folder;
    write_file(folder / "file", "abc");
    write_file(folder / "empty", "");
    const ByteSource source(folder / "file");
    EXPECT_EQ(source.read(3, 0).view(), "");
    EXPECT_THROW(source.read(4, 0), DamageError);
    EXPECT_THROW(source.fetch(1, 3), DamageError);
    EXPECT_THROW(source.read(1, UINT64_MAX), DamageError);
    EXPECT_THROW(source.read_value<uint32_t>(0), DamageError);
    EXPECT_THROW(ByteSource(folder / "empty").read(0, 1), DamageError);
}

}  // namespace
}  // namespace windrow
