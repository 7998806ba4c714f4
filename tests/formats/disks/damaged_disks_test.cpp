#include <fmt/core.h>
#include <zlib.h>

#include "base/bytes.h"
#include "workshop.h"

namespace windrow {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// Padded with zeros, and followed by its Adler-32.
std::string checked(std::string bytes, size_t size) {
    bytes.resize(size);
    const uint32_t checksum = adler32_z(1, reinterpret_cast<const Bytef*>(bytes.data()), size);
    return bytes.append(bytes_of(checksum));
}

struct DamagedDisks : testing::Test, Workshop {
    DamagedDisks() {
        run("mkdir -p t/d; seq 100000 160000 > t/first; seq 200000 299999 > t/second; printf inner > "
            "t/d/inner;"
            "mformat -C -T 4096 -h 2 -s 32 -i fat.raw ::; mcopy -s -i fat.raw t/first t/second t/d ::");
    }

    void wipe(std::string_view name, size_t offset, size_t size) const {
        write(name, read(name).replace(offset, size, size, '\0'));
    }

    /// The first file lies before the damage, and the second in it.
    void expect_second_lost(std::string_view name) const {
        const Recorder result = parse(name);
        EXPECT_EQ(result.outcome.status, Status::partial) << name;
        ASSERT_GE(result.children.size(), 2) << name;
        EXPECT_TRUE(result.listing()[0] == "first=" + read("t/first")) << name;
        EXPECT_EQ(result.children[1].outcome.status, Status::partial) << name;
    }
};

TEST_F(DamagedDisks, SegmentsInAnArchiveAreNoDamage) {
    run("ewfacquire -uq -c none -S 1048576 -t e fat.raw; zip -q outer.zip e.E0*");
    const Recorder disk = parse_inner_set("outer.zip");
    EXPECT_THAT(disk.listing(), Contains("second=" + read("t/second")));
    EXPECT_EQ(disk.outcome.reason, "");
}

TEST_F(DamagedDisks, AWrongChunkTroublesTheImageAndTheFileInIt) {
    for (const char* compression : {"none", "fast"}) {
        run(fmt::format("rm -f e.E01; ewfacquire -uq -c {} -t e fat.raw", compression));
        wipe("e.E01", read("e.E01").size() / 2, 100);
        expect_second_lost("e.E01");
        EXPECT_THAT(parse("e.E01").listing(), Contains("d/inner=inner"));
    }
}

TEST_F(DamagedDisks, SectorsThatTheDriveDidNotGiveTroubleTheFileInThem) {
    constexpr size_t descriptor_size = 76;
    run("ewfacquire -uq -t e fat.raw");
    std::string image = read("e.E01");
    image.resize(image.size() - descriptor_size);
    const auto add_section = [&](std::string type, const std::string& data) {
        const uint64_t size = descriptor_size + data.size();
        type.resize(16);
        type.append(bytes_of(image.size() + (data.empty() ? 0 : size))).append(bytes_of(size));
        image += checked(type, descriptor_size - 4) + data;
    };
    const auto sector = static_cast<uint32_t>(read("fat.raw").find("250000") / 512);
    add_section("error2", checked("\1", 516) + checked(std::string(bytes_of(sector)) + "\1", 8));
    add_section("done", "");
    write("e.E01", image);
    expect_second_lost("e.E01");
}

TEST_F(DamagedDisks, ACutVirtualDiskTroublesTheFileAtTheCut) {
    run("qemu-img convert -f raw -O vmdk fat.raw vmdk;"
        "qemu-img convert -f raw -O qcow2 -o compression_type=zstd fat.raw qcow");
    for (const char* name : {"vmdk", "qcow"}) {
        write("cut", read(name).substr(0, read(name).find("250000")));
        expect_second_lost("cut");
    }
}

TEST_F(DamagedDisks, AMissingSegmentTroublesTheImageAndTheFileInIt) {
    run("ewfacquire -uq -c none -S 1048576 -t e fat.raw; rm e.E02");
    expect_second_lost("e.E01");
}

TEST_F(DamagedDisks, ACutSegmentGivesTheChunksThatAreLeft) {
    for (const char* options : {"-c none", "-c fast", "-c fast -f encase5", "-c fast -f ftk -b 16"}) {
        run(fmt::format("rm -f e.E01; ewfacquire -uq {} -t e fat.raw", options));
        write("cut", read("e.E01").substr(0, read("e.E01").size() / 2));
        expect_second_lost("cut");
    }
    write("cut", read("e.E01").substr(0, 100));
    EXPECT_EQ(parse("cut").outcome.status, Status::corrupt);

    run("ewfacquire -uq -c none -S 1048576 -t set fat.raw; rm set.E03; truncate -s 500000 set.E02");
    const Recorder result = parse("set.E01");
    EXPECT_EQ(result.outcome.status, Status::partial);
    EXPECT_THAT(result.listing(), Contains("d/inner=inner"));
}

TEST_F(DamagedDisks, AnImageShorterThanItsFileSystemIsCutShort) {
    run("mke2fs -q -t ext4 -d t ext 3M; truncate -s 3M ntfs exfat; mkntfs -qFf ntfs; ntfscp ntfs t/first "
        "first;"
        "mkfs.exfat exfat");
    for (const char* name : {"fat.raw", "ext", "ntfs", "exfat"}) {
        const std::string whole = read(name);
        EXPECT_TRUE(parse(name).outcome.ok()) << name;
        for (const size_t size : {whole.size() - 8192, size_t{2048}}) {
            write("cut", whole.substr(0, size));
            EXPECT_THAT(parse("cut").outcome.reason, HasSubstr("cut short")) << name << size;
        }
    }
}

TEST_F(DamagedDisks, AFolderThatCannotBeReadIsNamed) {
    wipe("fat.raw", read("fat.raw").find("INNER   ") / 512 * 512, 512);
    run("mke2fs -q -t ext4 -d t ext 3M; cp ext inode; debugfs -wR 'zap_block -f d 0' ext;"
        "debugfs -wR 'clri d' inode; debugfs -wR 'clri first' inode");
    for (const char* name : {"fat.raw", "ext", "inode"}) {
        const Outcome outcome = parse(name).outcome;
        EXPECT_EQ(outcome.status, Status::partial) << name;
        EXPECT_EQ(outcome.reason, "the folder d is damaged") << name;
    }
    EXPECT_THAT(parse("inode").listing(), Contains("first:corrupt"));
}

TEST_F(DamagedDisks, EmptyDeletedAndInlineFoldersAreSound) {
    run("mkdir t/empty t/gone; ln -s ../.. t/d/up; mke2fs -q -t ext4 -d t ext 3M; debugfs -wR 'rmdir gone' "
        "ext;"
        "mke2fs -q -t ext4 -I 256 -O inline_data -d t inline 3M; mmd -i fat.raw ::empty; mdeltree -i fat.raw "
        "::d");
    for (const char* name : {"fat.raw", "ext", "inline"}) EXPECT_EQ(parse(name).outcome.reason, "") << name;
    EXPECT_THAT(parse("ext").listing(), Contains("d/up:unsupported"));
}

}  // namespace
}  // namespace windrow
