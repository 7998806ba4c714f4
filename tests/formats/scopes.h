#pragma once

#include "formats/sdk/slicing.h"
#include "recorder.h"

namespace windrow {

using namespace formats;

/// One container, parsed in any scope.
class Scopes {
  public:
    Scopes(std::string_view bytes, std::string_view type, const ParseSettings& settings = no_settings)
        : file_(file_with(bytes)), content_(file_, bytes.size()), type_(type), settings_(settings) {
        start_formats();
        drop_kept_unless({});
    }

    Recorder parse(Scope scope, Slice slice = {}, std::span<const uint64_t> chosen = {}) const {
        Recorder recorder;
        const std::string identity(32, 'i');
        try {
            parse_as_typed({content_, type_, {}, {}, scope, slice, chosen, identity, &settings_}, recorder);
        } catch (const Trouble& trouble) {
            recorder.outcome = trouble.outcome();
        }
        return recorder;
    }

    /// From now on, reading these bytes would give zeros.
    void blank(Slice range) const { file_.write_at(range.begin, std::string(range.end - range.begin, '\0')); }

    /// Holds the contract of Scope, for slices of random sizes that come in any order and to any parser.
    void expect_parts_make_whole(std::mt19937& random) const {
        const Recorder whole = parse(Scope::whole);
        const Recorder outline = parse(Scope::outline);
        EXPECT_EQ(outline.values, whole.values);
        EXPECT_EQ(outline.declared_children, whole.declared_children);
        EXPECT_EQ(outline.outcome.reason, whole.outcome.reason);
        EXPECT_EQ(outline.outcome.status, whole.outcome.status);
        EXPECT_EQ(locators_of(outline), locators_of(whole));
        for (const Recorder::Member& child : outline.children) EXPECT_EQ(child.bytes, "");

        Strings sliced;
        for (const Slice slice : shuffled_slices(random)) {
            if (random() % 3 == 0) drop_kept_unless({});
            const Recorder part = parse(Scope::slice, slice);
            EXPECT_TRUE(part.values.empty() && !part.declared_children && part.outcome.ok())
                << part.outcome.reason;
            for (const Recorder::Member& child : part.children) sliced.push_back(describe(child));
        }
        Strings expected;
        for (const Recorder::Member& child : whole.children) expected.push_back(describe(child));
        std::ranges::sort(sliced);
        std::ranges::sort(expected);
        EXPECT_EQ(sliced, expected);

        std::vector<uint64_t> chosen = locators_of(whole);
        std::erase_if(chosen, [&](uint64_t) { return random() % 3 > 0; });
        drop_kept_unless({});
        Strings picked;
        for (const Recorder::Member& child : parse(Scope::chosen, {}, chosen).children)
            picked.push_back(describe(child));
        for (const Recorder::Member& child : whole.children) {
            if (!std::ranges::binary_search(chosen, child.locator)) continue;
            EXPECT_THAT(picked, testing::Contains(describe(child)));
        }
    }

    static std::vector<uint64_t> locators_of(const Recorder& container) {
        std::vector<uint64_t> locators;
        for (const Child& child : container.children) locators.push_back(child.locator);
        return locators;
    }

  private:
    static std::string describe(const Recorder::Member& child) {
        return testing::PrintToString(std::tuple(child.locator, child.name, child.name_is_made_up,
                                                 child.declared_type, child.is_recovered,
                                                 name_of(child.outcome.status), child.outcome.reason,
                                                 child.bytes.size(), std::hash<std::string>()(child.bytes)));
    }

    std::vector<Slice> shuffled_slices(std::mt19937& random) const {
        const uint64_t longest = 1 + (content_.size() >> random() % 5);
        std::vector<Slice> slices;
        for (uint64_t at = 0; at < content_.size(); at = slices.back().end)
            slices.push_back({at, at + 1 + random() % longest});
        std::shuffle(slices.begin(), slices.end(), random);
        return slices;
    }

    File file_;
    Content content_;
    std::string_view type_;
    const ParseSettings& settings_;
};

/// With a few bytes changed after `first`, and now and then cut short.
inline std::string damaged(std::string bytes, std::mt19937& random, size_t first = 0) {
    for (size_t changes = 1 + random() % 4; changes > 0; --changes)
        bytes[first + random() % (bytes.size() - first)] = static_cast<char>(random());
    if (random() % 8 == 0) bytes.resize(first + 1 + random() % (bytes.size() - first));
    return bytes;
}

inline int rounds(int quick) {
    return std::getenv("WINDROW_LONG_TESTS") == nullptr ? quick : 20 * quick;
}

}  // namespace windrow
