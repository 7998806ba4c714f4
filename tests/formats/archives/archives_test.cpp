#include "workshop.h"

namespace windrow {
namespace {

using testing::AnyOf;
using testing::ElementsAre;

struct Archives : testing::Test, Workshop {
    Archives() { run("printf first > a; printf second > b; printf third > c"); }

    const Strings all = {"a=first", "b=second", "c=third"};
};

TEST_F(Archives, GiveTheirMembers) {
    for (const std::string maker :
         {"bsdtar --format 7zip -cf", "bsdtar --format iso9660 -cf", "bsdtar --format newc -cf",
          "bsdtar --format odc -cf", "ar rcs", "7z a -twim", "bsdtar -Zcf", "bsdtar --lz4 -cf",
          "bsdtar --lzip -cf", "bsdtar --lzma -cf"}) {
        run("rm -f x.x; " + maker + " x.x a b c");
        const Recorder result = parse("x.x");
        EXPECT_THAT(result.listing(), testing::UnorderedElementsAreArray(all)) << maker;
        EXPECT_EQ(result.outcome.reason, "") << maker;
    }
    run("bsdtar --format xar -cf x.xar a b c");
    EXPECT_THAT(parse("x.xar").listing(), testing::IsSupersetOf(all));
}

TEST_F(Archives, AreNeverOkWhenCutWithinAMember) {
    for (const std::string maker :
         {"bsdtar --format iso9660 -cf", "bsdtar --format newc -cf", "ar rcs", "gcab -c"}) {
        write("b", "second" + random_bytes(3000));
        run("rm -f x.x; " + maker + " x.x a b c");
        const std::string whole = read("x.x");
        EXPECT_EQ(parse("x.x").outcome.reason, "") << maker;
        // In its bytes, and just before them.
        for (const int from_start : {2000, -4}) {
            write("cut", whole.substr(0, whole.find("second") + from_start));
            EXPECT_THAT(parse("cut").outcome.status, AnyOf(Status::partial, Status::corrupt)) << maker;
        }
    }
}

TEST_F(Archives, ACabinetNamesTheMembersThatFollowDamage) {
    write("b", random_bytes(200'000));
    run("gcab -cz x.cab a b c");
    write("x.cab", read("x.cab").replace(100'000, 50, 50, '\0'));
    const Recorder result = parse("x.cab");
    EXPECT_THAT(result.listing(), ElementsAre("a=first", "b:corrupt", "c:corrupt"));
    EXPECT_EQ(result.declared_children, 3);
    EXPECT_EQ(result.outcome.status, Status::partial);
}

TEST_F(Archives, ADiscGivesTheNewFilesOfEachSession) {
    run("genisoimage -quiet -JR -o x.iso a; truncate -s $((500 * 2048)) x.iso;"
        "genisoimage -quiet -JR -C 0,500 -M x.iso -o 2 b; cat 2 >> x.iso; truncate -s $((1000 * 2048)) x.iso;"
        "printf changed > a; genisoimage -quiet -JR -C 500,1000 -M x.iso -o 3 a c; cat 3 >> x.iso");
    const Recorder result = parse("x.iso");
    EXPECT_THAT(result.listing(),
                ElementsAre("a=first", "session-2/b=second", "session-3/a=changed", "session-3/c=third"));
    EXPECT_EQ(result.outcome.reason, "");
}

TEST_F(Archives, ALaterSessionsFileMayLieBeforeItsFolder) {
    run("genisoimage -quiet -o x.iso a; truncate -s $((500 * 2048)) x.iso;"
        "genisoimage -quiet -C 0,500 -M x.iso -o 2 b; cat 2 >> x.iso");
    std::string disc = read("x.iso");
    // Into the session's first sector, which is unused. A record has the sector 31 bytes before the name.
    disc.replace(size_t{500} * 2048, 6, "moved!").replace(disc.rfind("B.;1") - 31, 4, "\xF4\1\0\0", 4);
    write("x.iso", disc);
    EXPECT_THAT(parse("x.iso").listing(), ElementsAre("A=first", "session-2/B=moved!"));
}

TEST_F(Archives, AnArMayEndInALineEnd) {
    run("ar rcs x.a a b c; echo >> x.a");
    EXPECT_EQ(parse("x.a").outcome.reason, "");
}

TEST_F(Archives, ADamagedZipWithDeflate64GivesTheMembersAfterTheDamage) {
    write("a", repeated("text ", 999));
    run("7z a -tzip -mm=Deflate64 x.zip a b c");
    std::string zip = read("x.zip");
    zip.resize(zip.find("PK\1\2"));
    write("x.zip", zip.replace(zip.find("PK\3\4", 1), 4, "oops"));
    EXPECT_THAT(parse("x.zip").listing(), testing::Contains("c=third"));
}

TEST_F(Archives, ACutZipInDeflate64GivesItsWholeMembers) {
    write("b", repeated("text ", 999));
    write("c", repeated("text ", 999) + random_bytes(5000));
    run("7z a -tzip -mm=Deflate64 x.zip a b c; truncate -s -2000 x.zip");
    const Recorder result = parse("x.zip");
    EXPECT_THAT(result.listing(), ElementsAre("a=first", "b=" + read("b"), testing::StartsWith("c:")));
    EXPECT_EQ(result.outcome.status, Status::partial);
}

TEST_F(Archives, SevenZipTakesAPasswordForEachMemberOrForItsDirectory) {
    run("7z a -pone x.7z a; 7z a x.7z b; 7z a -ptwo x.7z c; 7z a -mhe -ptwo hidden.7z a b c");
    EXPECT_THAT(parse("x.7z").listing(),
                testing::UnorderedElementsAre("a:encrypted", "b=second", "c:encrypted"));
    EXPECT_THAT(parse("x.7z", {.passwords = {"two", "one"}}).listing(),
                testing::UnorderedElementsAreArray(all));
    EXPECT_EQ(parse("hidden.7z", {.passwords = {"one"}}).outcome.status, Status::encrypted);
    EXPECT_EQ(parse("hidden.7z", {.passwords = {"one", "two"}}).listing(), all);
}

TEST_F(Archives, ADamagedMemberOfASevenZipCostsNoOther) {
    write("a", repeated("text ", 999));
    run("7z a -ms=off x.7z a b c");
    std::string bytes = read("x.7z");
    bytes[40] ^= 0x55;
    write("x.7z", bytes);
    const Recorder result = parse("x.7z");
    EXPECT_THAT(result.listing(), ElementsAre("a:corrupt", "b=second", "c=third"));
    EXPECT_THAT(result.children.at(0).bytes, testing::Not(testing::HasSubstr("second")));
    EXPECT_EQ(result.declared_children, 3);
}

TEST_F(Archives, SevenZipIsFoundBehindAProgramAndInVolumesButNotThroughLinks) {
    run("7z a x.7z a b c; 7z a -v50b set.7z a b c");
    write("x.exe", "MZ" + random_bytes(5000) + read("x.7z"));
    EXPECT_EQ(parse("x.exe").listing(), all);
    EXPECT_EQ(parse("set.7z.001").listing(), all);
    run("mv set.7z.002 other; ln -s other set.7z.002");
    EXPECT_THAT(parse("set.7z.001").outcome.status, AnyOf(Status::corrupt, Status::partial));
}

TEST_F(Archives, AZipGivesTheCommentsOfItsMembers) {
    run("echo final draft | zip -qc x.zip a; echo for Ann | zip -qz x.zip");
    EXPECT_THAT(parse("x.zip").of(Field::body), ElementsAre("for Ann\nfinal draft"));
}

TEST_F(Archives, ArjGivesItsMembersAndComment) {
    run("echo tide tables > note; arj a -znote x.arj a b c; arj a -gsecret locked.arj a");
    const Recorder whole = parse("x.arj");
    EXPECT_THAT(whole.listing(), testing::UnorderedElementsAreArray(all));
    EXPECT_THAT(whole.of(Field::body), ElementsAre("tide tables\n"));
    EXPECT_THAT(parse("locked.arj").listing(), ElementsAre("a:encrypted"));
    write("cut", read("x.arj").substr(0, read("x.arj").find("second") + 2));
    EXPECT_EQ(parse("cut").outcome.status, Status::partial);

    write("b", random_bytes(30'000));
    run("arj a -v20k -y set.arj a b");
    EXPECT_THAT(parse("set.arj").listing(), testing::UnorderedElementsAre("a=first", "b:partial"));
}

TEST_F(Archives, ADiscGivesTheFilesThatOnlyOneOfItsTreesLists) {
    for (const std::string options : {"-J -hide-joliet b", "-J -R -hide b", "-J -R"}) {
        run("genisoimage -quiet -o x.iso " + options + " a b c");
        Strings contents;
        for (const Recorder::Member& child : parse("x.iso").children) contents.push_back(child.bytes);
        EXPECT_THAT(contents, testing::UnorderedElementsAre("first", "second", "third")) << options;
    }
}

TEST_F(Archives, A7zWithoutItsCodecsIsBlamedInPlaceOfTheFile) {
    // The program looks for its codecs beside itself.
    run("7z a x.7z a; mkdir bin; cp $(ls /usr/lib/7zip/7z /usr/lib/p7zip/7z | head -1) bin; printf %s "
        "$PWD/bin > path");
    const std::string usual = std::getenv("PATH");
    ::setenv("PATH", read("path").c_str(), 1);
    const Outcome outcome = parse("x.7z").outcome;
    ::setenv("PATH", usual.c_str(), 1);
    EXPECT_EQ(outcome.status, Status::unsupported);
    EXPECT_EQ(outcome.reason, "it needs the program 7z, which cannot load its codecs");
}

}  // namespace
}  // namespace windrow
