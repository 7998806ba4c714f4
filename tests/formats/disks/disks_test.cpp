#include "base/bytes.h"
#include "workshop.h"

namespace windrow {
namespace {

using testing::ElementsAre;

struct Disks : testing::Test, Workshop {
    Disks() {
        run("printf kept > kept.txt; printf gone > gone-for-good.txt; mformat -C -f 360 -v LABEL -i fat ::;"
            "mmd -i fat ::d; mcopy -i fat kept.txt ::d; mcopy -i fat gone-for-good.txt ::;"
            "mdel -i fat ::gone-for-good.txt");
    }

    /// Each partition is its first sector and its number of sectors.
    void write_table(std::string_view name,
                     const std::vector<std::pair<uint32_t, uint32_t>>& partitions) const {
        std::string table(446, '\0');
        for (const auto& [first, sectors] : partitions)
            table.append("\0\0\0\0\x01\0\0\0", 8).append(bytes_of(first)).append(bytes_of(sectors));
        table.resize(510);
        write("table", table + "\x55\xAA");
        run("dd if=table conv=notrunc of=" + std::string(name));
    }

    void expect_files(std::string_view name) const {
        const Recorder result = parse(name);
        ASSERT_THAT(result.listing(), ElementsAre("d/kept.txt=kept", "gone-for-good.txt=gone")) << name;
        EXPECT_TRUE(result.outcome.ok() && !result.children[0].is_recovered &&
                    result.children[1].is_recovered);
    }
};

TEST_F(Disks, GiveLiveAndDeletedFilesFromEachKindOfImage) {
    run("split -b 4096 -a 3 --numeric-suffixes=1 fat cut.;"
        "for f in vmdk vpc qcow2 vdi; do qemu-img convert -f raw -O $f fat $f; done;"
        "qemu-img convert -f raw -O vmdk -o subformat=streamOptimized fat stream;"
        "for c in '' -c; do qemu-img convert $c -f raw -O qcow2 -o compression_type=zstd,cluster_size=1k fat "
        "zstd$c; done");
    for (const char* name : {"fat", "cut.001", "vmdk", "vpc", "qcow2", "vdi", "stream", "zstd", "zstd-c"})
        expect_files(name);
}

TEST_F(Disks, SegmentsOfAnExpertWitnessImageAreOneContainer) {
    run("mv fat fat.raw; ewfacquire -uq -t one fat.raw; mv one.E01 one; truncate -s 2M fat.raw;"
        "ewfacquire -uq -c none -S 1048576 -t set fat.raw");
    expect_files("one");
    expect_files("set.E01");
    EXPECT_THAT(parse("set.E02").of(Field::flag), testing::ElementsAre("later-volume"));
}

TEST_F(Disks, ExtentsOfAVmdkAreOneContainer) {
    run("truncate -s 2049M raw; dd if=fat of=raw bs=1M seek=2048 conv=notrunc");
    write_table("raw", {{2048 * 2048, 720}});
    run("qemu-img convert -f raw -O vmdk -o subformat=twoGbMaxExtentSparse raw d.vmdk");
    const Recorder result = parse("d-s001.vmdk");
    EXPECT_THAT(result.listing(), testing::Contains("partition-1/d/kept.txt=kept"));
    EXPECT_TRUE(result.outcome.ok());
    EXPECT_THAT(parse("d-s002.vmdk").of(Field::flag), testing::ElementsAre("later-volume"));
}

TEST_F(Disks, ManyFilesTakeFewRunsOfIcat) {
    run("mkdir t bin; for n in $(seq 100 219); do seq $n 900 > t/$n; done; printf x | dd of=t/219 seek=999 "
        "conv=notrunc;"
        "mke2fs -q -t ext4 -d t ext.raw 2M; ewfacquire -uq -c fast -t one ext.raw; ewfacquire -uq -c none -S "
        "1048576 -t set ext.raw;"
        "split -b 500000 -a 3 --numeric-suffixes=1 ext.raw cut.;"
        "printf '#!/bin/sh\\nprintf . >> %s/runs; exec %s \"$@\"' $PWD $(command -v icat) > bin/icat; chmod "
        "+x bin/icat;"
        "printf %s $PWD/bin:$PATH > path");
    Strings expected;
    for (int number = 100; number < 220; ++number)
        expected.push_back(std::to_string(number) + "=" + read("t/" + std::to_string(number)));
    ::setenv("PATH", read("path").c_str(), 1);
    for (const char* name : {"ext.raw", "one.E01", "set.E01", "cut.001"}) {
        write("runs", "");
        Strings listing = parse(name).listing();
        std::ranges::sort(listing);
        EXPECT_TRUE(listing == expected) << name;
        EXPECT_LE(read("runs").size(), 20) << name;
    }
}

TEST_F(Disks, APartitionWithoutAFileSystemIsAChild) {
    run("mkdir t; printf text > 't/a|b'; ln -s target t/link; mke2fs -q -d t ext 256k");
    std::string table(446, '\0');
    std::string partitions;
    const std::string other = repeated("x", 512);
    for (const std::string& bytes : {read("ext"), other}) {
        table.append("\0\0\0\0\x83\0\0\0", 8);
        for (const size_t size : {512 + partitions.size(), bytes.size()})
            table += bytes_of(static_cast<uint32_t>(size / 512));
        partitions += bytes;
    }
    table.resize(510);
    write("disk", table + "\x55\xAA" + partitions);
    EXPECT_THAT(parse("disk").listing(),
                testing::UnorderedElementsAre("partition-1/a|b=text", "partition-1/link:unsupported",
                                              "partition-2=" + other));
}

TEST_F(Disks, AFileSystemOutsideThePartitionsIsRecovered) {
    run("mke2fs -q ext 256k; debugfs -wR 'write kept.txt e' ext; dd if=fat of=disk seek=63; dd if=fat "
        "of=disk seek=1000;"
        "dd if=ext of=disk seek=4096 conv=sparse; truncate -s 3M disk");
    write_table("disk", {{1000, 720}});
    const Recorder result = parse("disk");
    ASSERT_THAT(
        result.listing(),
        ElementsAre("partition-1/d/kept.txt=kept", "partition-1/gone-for-good.txt=gone",
                    "unlisted-1/d/kept.txt=kept", "unlisted-1/gone-for-good.txt=gone", "unlisted-2/e=kept"));
    EXPECT_TRUE(result.outcome.ok() && result.children[0].locator == 1 && result.children[4].is_recovered);
}

TEST_F(Disks, WhatIsLeftOfAnOverwrittenFileSystemIsNoDamage) {
    run("dd if=fat of=disk seek=63; dd if=fat of=disk seek=128; mformat -C -F -T 70000 -h 2 -s 32 -i fat32 "
        "::;"
        "dd if=fat32 of=disk skip=6 seek=2048 count=1; truncate -s 40M disk");
    write_table("disk", {{128, 720}});
    const Recorder result = parse("disk");
    EXPECT_THAT(result.listing(),
                ElementsAre("partition-1/d/kept.txt=kept", "partition-1/gone-for-good.txt=gone"));
    EXPECT_TRUE(result.outcome.ok());
}

TEST_F(Disks, ADiskThatEndsBeforeAPartitionGivesTheOthers) {
    run("dd if=fat of=disk seek=63");
    write_table("disk", {{63, 720}, {2048, 720}});
    const Recorder result = parse("disk");
    EXPECT_THAT(result.listing(), testing::Contains(testing::EndsWith("/d/kept.txt=kept")));
    EXPECT_THAT(result.outcome.reason, testing::HasSubstr("cut short"));
}

TEST_F(Disks, AGptWithoutPartitionsIsNotCutShort) {
    run("truncate -s 1M disk; sgdisk -o disk;"
        "printf '\\377\\377\\377\\377' | dd of=disk bs=1 seek=458 conv=notrunc");
    EXPECT_EQ(parse("disk").outcome.status, Status::unsupported);
}

TEST_F(Disks, AnMbrMayCountInSectorsOf4K) {
    run("mke2fs -q -b 4096 ext 512k; debugfs -wR 'write kept.txt e' ext; dd if=ext of=disk bs=4096 seek=256");
    write_table("disk", {{256, 128}});
    const Recorder result = parse("disk");
    EXPECT_THAT(result.listing(), ElementsAre("partition-1/e=kept"));
    EXPECT_TRUE(result.outcome.ok());
    EXPECT_EQ(result.children.at(0).locator, 1);
}

TEST_F(Disks, NtfsMayHaveClustersOfOver64K) {
    run("truncate -s 16M ntfs.raw; mkntfs -qFf -c 131072 ntfs.raw; ntfscp ntfs.raw kept.txt kept.txt;"
        "qemu-img convert -f raw -O vmdk ntfs.raw vmdk");
    const Recorder result = parse("ntfs.raw");
    EXPECT_THAT(result.listing(), ElementsAre("kept.txt=kept"));
    EXPECT_TRUE(result.outcome.ok() && result.declared_children == 1);
    EXPECT_TRUE(parse("vmdk").listing() == Strings{"volume=" + read("ntfs.raw")});
}

TEST_F(Disks, AnImageThatOnlyAddsToAnotherDoesNotOpenIt) {
    run("qemu-img create -f qcow2 -F raw -b \"$PWD/fat\" overlay");
    run("qemu-img convert -f raw -O vmdk fat base; qemu-img create -f vmdk -F vmdk -b \"$PWD/base\" "
        "snapshot");
    run("qemu-img create -f qcow2 -o compression_type=zstd -F raw -b \"$PWD/fat\" zstd");
    for (const char* name : {"overlay", "snapshot", "zstd"}) {
        const Recorder result = parse(name);
        EXPECT_TRUE(result.children.empty() && result.outcome.status == Status::corrupt) << name;
    }
}

}  // namespace
}  // namespace windrow
