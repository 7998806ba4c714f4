#include "pipeline/recovery/version_resolution.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <random>

namespace windrow {
namespace {

using namespace pipeline;

using State = VersionFacts::State;
using Dropped = Resolution::Dropped;

template <class Digest>
Digest digest(unsigned number) {
    return load<Digest>(std::string(sizeof(Digest), static_cast<char>(number)).data());
}

VersionFacts whole(uint64_t generation) {
    return {.generation = generation,
            .signature{.size = 10, .file_type = S_IFREG},
            .sha256 = digest<Hash<32>>(1),
            .rows = 5};
}

VersionFacts failed(uint64_t generation, uint64_t rows) {
    VersionFacts version = whole(generation);
    version.has_read_failure = true;
    version.sha256 = {};
    version.rows = rows;
    return version;
}

/// As job 9 resolves them.
std::optional<Resolution> resolve(std::vector<VersionFacts> versions, std::optional<Presence> presence = {},
                                  bool prunes = false) {
    return resolve_versions(
        {.versions = std::move(versions), .job_generation = 9, .prunes = prunes, .presence = presence});
}

TEST(VersionResolution, KeepsTheNewestWholeVersionOfAFoundSourceWithoutLookingForIt) {
    EXPECT_EQ(resolve({whole(1), whole(9)}), Resolution{.kept = 9});
    VersionFacts unchanged = whole(1);
    unchanged.was_found_unchanged = true;
    EXPECT_EQ(resolve({unchanged}), Resolution{.kept = 1});
}

TEST(VersionResolution, RemovesAMissingSourceOnlyIfTheJobPrunes) {
    EXPECT_EQ(resolve({whole(1)}), std::nullopt);
    EXPECT_EQ(resolve({whole(1)}, Presence::file, true), Resolution{.kept = 1});
    EXPECT_EQ(resolve({whole(1)}, Presence::nothing), (Resolution{.kept = 1, .is_gone = true}));
    EXPECT_EQ(resolve({whole(1)}, Presence::folder), (Resolution{.kept = 1, .is_gone = true}));
    EXPECT_EQ(resolve({whole(1)}, Presence::nothing, true), Resolution{.is_gone = true});
}

TEST(VersionResolution, DropsTheItemOfAFolderThatCanNowBeListed) {
    EXPECT_EQ(resolve({{.generation = 1, .signature{.file_type = S_IFDIR}}}, Presence::folder), Resolution());
    EXPECT_EQ(resolve({{.generation = 1, .signature{.file_type = S_IFREG}}}, Presence::folder), Resolution());
}

TEST(VersionResolution, TakesAnObjectThatThisJobFinishedForPresent) {
    VersionFacts resumed = whole(8);
    resumed.has_new_rows = true;
    EXPECT_EQ(resolve_versions({{resumed}, 9, true, true, Presence::nothing}), Resolution{.kept = 8});
}

TEST(VersionResolution, PrefersTheBestReadVersionAfterAFailedRead) {
    const Resolution first{.kept = 1, .avoids_failed_read = true};
    EXPECT_EQ(resolve({whole(1), failed(2, 50), failed(9, 99)}), first);
    EXPECT_EQ(resolve({failed(1, 3), failed(9, 2)}), first);
    EXPECT_EQ(resolve({failed(1, 3), failed(9, 3)}), Resolution{.kept = 9});
}

TEST(VersionResolution, KeepsWhatAPasswordOpenedWhileTheBytesAreTheSame) {
    VersionFacts opened = whole(1);
    VersionFacts locked = whole(9);
    opened.opened = locked.locked = {digest<ItemId>(1)};
    EXPECT_EQ(resolve({opened, locked}), (Resolution{.kept = 1, .avoids_locked_items = true}));
    EXPECT_EQ(resolve({whole(1), locked}), Resolution{.kept = 9});
    locked.sha256 = digest<Hash<32>>(2);
    EXPECT_EQ(resolve({opened, locked}), Resolution{.kept = 9});
}

TEST(VersionResolution, ComparesOtherReadersLockedItemsByTheirNumber) {
    VersionFacts old = whole(1);
    old.readers = "mail=1";
    old.passwords = 7;
    VersionFacts renumbered = whole(9);
    renumbered.readers = "mail=2";
    renumbered.locked = {digest<ItemId>(2)};
    EXPECT_EQ(resolve({old, renumbered}), (Resolution{.kept = 1, .avoids_locked_items = true}));
    // With the same passwords, the new reader has only found more that is encrypted.
    renumbered.passwords = 7;
    old.opened = renumbered.locked;
    EXPECT_EQ(resolve({old, renumbered}), Resolution{.kept = 9});
}

TEST(VersionResolution, SaysWhyUnfinishedWorkIsDropped) {
    VersionFacts half = whole(8);
    half.state = State::unfinished;
    half.has_new_rows = true;
    EXPECT_EQ(resolve({half}, Presence::nothing), Resolution{.dropped = Dropped::gone_while_read});
    EXPECT_EQ(resolve({whole(1), half}, Presence::file),
              (Resolution{.kept = 1, .dropped = Dropped::half_read}));
    EXPECT_EQ(resolve({whole(1), half}, Presence::nothing), (Resolution{.kept = 1, .is_gone = true}));
}

SourceFacts random_source(std::mt19937& random) {
    const auto one_in = [&](unsigned count) { return random() % count == 0; };
    SourceFacts source{.job_generation = 5 + random() % 2, .prunes = one_in(2), .is_object = one_in(4)};
    for (uint64_t generation = 1; generation <= 5; ++generation) {
        if (one_in(3) && (generation < 5 || !source.versions.empty())) continue;
        VersionFacts version = one_in(3) ? failed(generation, random() % 3) : whole(generation);
        if (one_in(2)) version.state = static_cast<State>(random() % 3);
        if (one_in(4)) version.sha256 = digest<Hash<32>>(2);
        if (one_in(2)) (one_in(2) ? version.locked : version.opened).insert(digest<ItemId>(1));
        version.has_new_rows = one_in(2);
        version.was_found_unchanged = one_in(5);
        source.versions.push_back(version);
    }
    return source;
}

TEST(VersionResolution, KeepsItsPromisesForRandomHistories) {
    std::mt19937 random(1);
    int failed_reads_avoided = 0;
    for (int round = 0; round < 20'000; ++round) {
        SCOPED_TRACE(round);
        SourceFacts source = random_source(random);
        const std::optional<Resolution> without_presence = resolve_versions(source);
        source.presence = static_cast<Presence>(random() % 3);
        const Resolution resolution = resolve_versions(source).value();
        ASSERT_EQ(without_presence.value_or(resolution), resolution);

        // Exactly one whole version counts, unless there is none or the source is pruned.
        std::vector<VersionFacts> wholes = source.versions;
        std::erase_if(wholes, [](const VersionFacts& each) { return each.state != State::whole; });
        const bool is_pruned = source.prunes && resolution.is_gone;
        ASSERT_TRUE(!is_pruned || source.presence != Presence::file);
        ASSERT_EQ(resolution.kept.has_value(), !wholes.empty() && !is_pruned);
        ASSERT_EQ(std::ranges::count(wholes, resolution.kept.value_or(0), &VersionFacts::generation),
                  resolution.kept ? 1 : 0);

        // A failed read never displaces a version that was read without a failure.
        const auto clean = std::find_if(wholes.rbegin(), wholes.rend(),
                                        [](const VersionFacts& each) { return !each.has_read_failure; });
        if (resolution.kept && clean != wholes.rend()) {
            ASSERT_LE(*resolution.kept, clean->generation);
            ASSERT_TRUE(*resolution.kept == clean->generation || resolution.avoids_locked_items);
            failed_reads_avoided += resolution.avoids_failed_read ? 1 : 0;
        }

        std::ranges::shuffle(source.versions, random);
        ASSERT_EQ(resolve_versions(source), resolution) << "the order of the versions matters";

        // Once the others are removed, the next commit keeps the same version.
        for (VersionFacts& version : source.versions) {
            if (version.generation != resolution.kept) version.state = State::removed;
        }
        ASSERT_EQ(resolve_versions(source).value().kept, resolution.kept);
    }
    EXPECT_GT(failed_reads_avoided, 200);
}

}  // namespace
}  // namespace windrow
