#include "pipeline/schedule/update_policy.h"

#include <gmock/gmock.h>

#include <optional>
#include <random>
#include <set>

namespace windrow {
namespace {

using namespace pipeline;

using testing::ElementsAre;
using testing::IsEmpty;
constexpr UpdateAction skip = UpdateAction::skip;
constexpr UpdateAction resume = UpdateAction::resume;
constexpr UpdateAction read = UpdateAction::read;

uint32_t bit(Status status) {
    return 1U << static_cast<unsigned>(status);
}

/// A source as a job meets it. At first, job 1 has read it without trouble and job 2 finds it unchanged.
struct Case {
    SourceVersion wanted{.generation = 2, .signature{.size = 10}};
    std::optional<SourceVersion> current = SourceVersion{.generation = 1, .signature{.size = 10}};
    std::optional<SourceVersion> later;
    UpdateFacts facts{.committed_generation = 1};
    /// The probes whose answer is yes.
    std::set<Probe> truths;
    std::vector<Probe> asked;

    UpdateAction plan() {
        UpdateFacts known = facts;
        known.wanted = &wanted;
        known.current.version = current ? &*current : nullptr;
        known.newest = later ? StoredVersion{&*later, facts.newest.statuses} : known.current;
        for (asked.clear();;) {
            const auto step = plan_update(known);
            if (const auto* action = std::get_if<UpdateAction>(&step)) return *action;
            const Probe probe = asked.emplace_back(std::get<Probe>(step));
            if (!known.answers.emplace(probe, truths.contains(probe)).second)
                throw std::logic_error("a probe was asked twice");
        }
    }
};

/// Job 2 was stopped halfway through a new file, and job 3 finds it.
Case half_read() {
    Case source{.current = std::nullopt, .truths = {Probe::spills_are_sound}};
    source.later = source.wanted;
    source.wanted.generation = 3;
    source.facts.newest_is_unfinished = true;
    return source;
}

template <class Change>
UpdateAction plan_after(Case source, Change change) {
    change(source);
    return source.plan();
}

TEST(UpdatePolicy, SkipsAnUnchangedFileWithoutAProbe) {
    Case source;
    EXPECT_EQ(source.plan(), skip);
    EXPECT_THAT(source.asked, IsEmpty());
}

TEST(UpdatePolicy, ReadsWhatIsNewOrChanged) {
    EXPECT_EQ(plan_after({}, [](Case& c) { c.current.reset(); }), read);
    EXPECT_EQ(plan_after({}, [](Case& c) { c.wanted.signature.changed = 1; }), read);
    EXPECT_EQ(plan_after({}, [](Case& c) { c.wanted.custodian = "Ann"; }), read);
    EXPECT_EQ(plan_after({}, [](Case& c) { c.wanted.timezone = "Asia/Tokyo"; }), read);
    EXPECT_EQ(plan_after({}, [](Case& c) { c.wanted.has_thumbnails = true; }), read);
    EXPECT_EQ(plan_after({}, [](Case& c) { c.facts.has_outdated_reader = true; }), read);
    EXPECT_EQ(plan_after({}, [](Case& c) { c.current->has_thumbnails = true; }), skip);
}

TEST(UpdatePolicy, RetriesEachStatusOnlyWhenThatMayHelp) {
    struct Rule {
        Status status;
        UpdateAction plain, with_retry, with_new_settings, with_new_passwords;
    };
    for (const Rule& rule :
         {Rule{Status::ok, skip, skip, skip, skip}, Rule{Status::known, skip, skip, skip, skip},
          Rule{Status::partial, skip, read, skip, skip}, Rule{Status::corrupt, skip, read, skip, skip},
          Rule{Status::limit, skip, read, read, skip}, Rule{Status::crashed, skip, read, read, skip},
          Rule{Status::pending, skip, read, read, skip}, Rule{Status::unsupported, skip, read, read, skip},
          Rule{Status::encrypted, skip, read, skip, read},
          Rule{Status::unreadable, read, read, read, read}}) {
        SCOPED_TRACE(name_of(rule.status));
        Case source;
        source.facts.current.statuses = bit(rule.status);
        EXPECT_EQ(source.plan(), rule.plain);
        EXPECT_EQ(plan_after(source, [](Case& c) { c.facts.retries = true; }), rule.with_retry);
        EXPECT_EQ(plan_after(source, [](Case& c) { c.wanted.settings = 7; }), rule.with_new_settings);
        EXPECT_EQ(plan_after(source, [](Case& c) { c.wanted.passwords = 7; }), rule.with_new_passwords);
    }
}

TEST(UpdatePolicy, TriesAgainAfterAFailedReadUnlessAccessIsDenied) {
    Case source;
    source.later = source.wanted;
    source.facts.newest.statuses = bit(Status::unreadable);
    EXPECT_EQ(source.plan(), read);
    source.truths = {Probe::access_is_denied};
    EXPECT_EQ(source.plan(), skip);
}

TEST(UpdatePolicy, ResumesOnlyWhatWouldComeOutTheSame) {
    EXPECT_EQ(half_read().plan(), resume);
    EXPECT_EQ(plan_after(half_read(), [](Case& c) { c.truths.clear(); }), read);
    EXPECT_EQ(plan_after(half_read(), [](Case& c) { c.facts.checkpoint_is_of_other_readers = true; }), read);
    EXPECT_EQ(plan_after(half_read(), [](Case& c) { c.wanted.signature.size = 11; }), read);
    EXPECT_EQ(plan_after(half_read(), [](Case& c) { c.wanted.settings = 7; }), read);
    EXPECT_EQ(plan_after(half_read(), [](Case& c) { c.wanted.has_thumbnails = true; }), read);
    EXPECT_EQ(plan_after(half_read(), [](Case& c) { c.later->passwords = 7; }), read);
    Case source = half_read();
    source.wanted.passwords = 7;
    EXPECT_EQ(source.plan(), resume);
    source.facts.newest.statuses = bit(Status::encrypted);
    EXPECT_EQ(source.plan(), read);
}

TEST(UpdatePolicy, StopsProbingAtTheFirstReasonToRead) {
    Case source;
    source.facts.has_known_set = source.facts.may_start_split_set = true;
    source.truths = {Probe::later_volume_changed};
    EXPECT_EQ(source.plan(), read);
    EXPECT_THAT(source.asked, ElementsAre(Probe::known_set_disagrees, Probe::later_volume_changed));
    source.truths = {Probe::known_set_disagrees};
    EXPECT_EQ(source.plan(), read);
    EXPECT_THAT(source.asked, ElementsAre(Probe::known_set_disagrees));
}

TEST(UpdatePolicy, ReadsThePasswordFileOnlyToTakeItOutOfTheIndex) {
    Case source;
    source.facts.is_password_file = source.wanted.has_thumbnails = true;
    EXPECT_EQ(source.plan(), skip);
    source.truths = {Probe::password_file_was_indexed};
    EXPECT_EQ(source.plan(), read);
}

Case random_case(std::mt19937& random) {
    const auto one_in = [&](unsigned count) { return random() % count == 0; };
    const auto version = [&](uint64_t generation) {
        return SourceVersion{.generation = generation,
                             .signature{.size = one_in(8) ? 11U : 10U},
                             .custodian = one_in(8) ? "Ann" : "",
                             .settings = one_in(4) ? 1U : 0U,
                             .passwords = random() % 3,
                             .has_thumbnails = one_in(6)};
    };
    const auto statuses = [&] { return 1U << random() % status_names.size() | bit(Status::ok); };
    Case source{.wanted = version(4), .current = std::nullopt};
    if (!one_in(4)) source.current = version(1 + random() % 2);
    if (one_in(2)) source.later = version(3);
    source.facts = {.current{.statuses = source.current ? statuses() : 0},
                    .newest{.statuses = statuses()},
                    .newest_is_unfinished = source.later && !one_in(4),
                    .has_outdated_reader = one_in(6),
                    .checkpoint_is_of_other_readers = one_in(6),
                    .committed_generation = 1,
                    .retries = one_in(3),
                    .is_password_file = one_in(10),
                    .has_known_set = one_in(3),
                    .may_start_split_set = one_in(3)};
    for (int probe = 0; probe <= static_cast<int>(Probe::access_is_denied); ++probe) {
        if (one_in(2)) source.truths.insert(static_cast<Probe>(probe));
    }
    return source;
}

TEST(UpdatePolicy, KeepsItsPromisesForRandomSources) {
    std::mt19937 random(1);
    std::map<UpdateAction, int> seen;
    for (int round = 0; round < 20'000; ++round) {
        SCOPED_TRACE(round);
        Case source = random_case(random);
        const UpdateAction action = source.plan();
        ++seen[action];
        if (action == skip) {
            ASSERT_TRUE(source.current && source.current->signature == source.wanted.signature);
            ASSERT_TRUE(!source.facts.has_outdated_reader || source.facts.is_password_file);
            continue;
        }
        if (action == resume) {
            ASSERT_TRUE(source.facts.newest_is_unfinished && !source.facts.checkpoint_is_of_other_readers);
            ASSERT_EQ(source.later->signature, source.wanted.signature);
            ASSERT_TRUE(source.truths.contains(Probe::spills_are_sound));
        }

        // An update after an update reads nothing, whatever trouble the first met short of a failed read.
        Case next{.wanted = source.wanted, .current = action == read ? source.wanted : *source.later};
        next.wanted.generation = 5;
        next.facts = source.facts;
        next.facts.newest_is_unfinished = next.facts.has_outdated_reader = false;
        next.facts.current.statuses = static_cast<uint32_t>(random()) & ~bit(Status::unreadable);
        // A resumed version keeps the passwords that it began with, so what stayed locked is tried once more.
        if (next.current->passwords != next.wanted.passwords)
            next.facts.current.statuses &= ~bit(Status::encrypted);
        ASSERT_EQ(next.plan(), skip) << "before the commit, even with --retry";
        next.facts.committed_generation = 4;
        next.facts.retries = false;
        ASSERT_EQ(next.plan(), skip) << "after the commit";
    }
    for (const UpdateAction action : {skip, resume, read}) EXPECT_GT(seen[action], 200);
}

}  // namespace
}  // namespace windrow
