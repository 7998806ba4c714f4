#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <xapian.h>

#include <map>
#include <regex>
#include <set>
#include <thread>

#include "analysis/words/words.h"
#include "base/error.h"
#include "search/match/matcher.h"
#include "search/snippet.h"
#include "test_index.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace index;
using namespace search;

using Numbers = std::set<size_t>;
using testing::HasSubstr;

class Collection {
  public:
    explicit Collection(const std::vector<Values>& items, const IndexShape& shape = {}, uint64_t seed = 0)
        : random_(seed), index_(folder_.path(), build_index(folder_.path(), items, shape, random_)) {}

    const Index& index() const { return index_; }
    size_t number_of(const Hit& hit) const { return std::stoul(index_.item(hit.item).path); }

    Numbers find(const std::string& query, const QueryOptions& options = {},
                 const MatchOptions& how = {}) const {
        Numbers numbers;
        for (const Hit& hit : Matcher(index_, how).match(parse_query(query, index_.schema(), options)))
            numbers.insert(number_of(hit));
        return numbers;
    }

    /// The first hit's, with its marks in brackets.
    std::string snippet(const std::string& text) const {
        Matcher matcher(index_);
        const Query query = parse_query(text, {});
        Snippet first =
            make_snippets(index_, matcher.postings(), query, matcher.match(query)).begin()->second;
        for (auto mark = first.marks.rbegin(); mark != first.marks.rend(); ++mark) {
            first.text.insert(mark->second, "]").insert(mark->first, "[");
        }
        return first.text;
    }

  private:
    TemporaryFolder folder_;
    Random random_;
    Index index_;
};

/// The first and last word of each match in one value.
using Places = std::set<std::pair<size_t, size_t>>;

/// A random query, as text and as a naive scan of an item.
struct Positional {
    std::string text;
    std::function<Places(Field, const std::vector<std::string>&)> places;
};

struct Boolean {
    std::string text;
    std::function<bool(const Values&)> matches;
};

const std::vector<std::string> vocabulary = {"a", "ab", "abc", "b", "ba",   "cab",
                                             "c", "d",  "e",   "f", "rare", "zz"};

/// By the definition, which takes exponential time.
size_t edits_between(std::string_view a, std::string_view b) {
    if (a.empty() || b.empty()) return a.size() + b.size();
    const bool is_swap = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
    return std::min({edits_between(a.substr(1), b) + 1, edits_between(a, b.substr(1)) + 1,
                     edits_between(a.substr(1), b.substr(1)) + size_t{a[0] != b[0]},
                     is_swap ? edits_between(a.substr(2), b.substr(2)) + 1 : SIZE_MAX});
}

Positional random_phrase(Random& random) {
    const bool subject_only = random.one_in(5);
    std::string text;
    std::vector<std::set<std::string>> choices;
    for (uint64_t count = 1 + random.skewed_below(5); count > 0; --count) {
        std::string word = random.one_in(5) ? random.pick<std::string>({"ab*", "*ab", "*b*", "r*e", "?b"})
                                            : random.pick(vocabulary);
        if (count > 1 && !text.empty() && random.one_in(4)) word = "*";
        const bool is_fuzzy = count == 1 && word.find_first_of("*?") == std::string::npos && random.one_in(6);
        const size_t edits = random.between(1, 2);
        const std::regex pattern(std::regex_replace(std::regex_replace(word, std::regex(R"(\*)"), ".*"),
                                                    std::regex(R"(\?)"), "."));
        choices.emplace_back();
        for (const std::string& each : vocabulary) {
            if (is_fuzzy ? edits_between(each, word) <= edits : std::regex_match(each, pattern))
                choices.back().insert(each);
        }
        text += word + (is_fuzzy ? '~' + std::to_string(edits) : "-");
    }
    return {(subject_only ? "subject:" : "") + text, [=](Field field, const std::vector<std::string>& words) {
                Places places;
                for (size_t at = 0;
                     at + choices.size() <= words.size() && (field == Field::subject || !subject_only);
                     ++at) {
                    const auto fits = [](const auto& choice, const std::string& word) {
                        return choice.contains(word);
                    };
                    if (std::equal(choices.begin(), choices.end(), &words[at], fits))
                        places.emplace(at, at + choices.size() - 1);
                }
                return places;
            }};
}

Positional random_positional(Random& random, int depth) {
    if (depth == 0 || random.one_in(2)) return random_phrase(random);
    const Positional left = random_positional(random, depth - 1);
    const Positional right = random_positional(random, depth - 1);
    const std::string verb = random.pick<std::string>({"OR", "w/", "w/", "pre/", "NOT w/"});
    const size_t distance = random.pick<size_t>({1, 2, 3, 7, 30});
    return {"(" + left.text + ' ' + verb + (verb == "OR" ? "" : std::to_string(distance)) + ' ' + right.text +
                ')',
            [=](Field field, const std::vector<std::string>& words) {
                const Places others = right.places(field, words);
                Places places = verb == "OR" ? others : Places();
                for (const auto& a : left.places(field, words)) {
                    Places joined;
                    for (const auto& b : others) {
                        if (b.first > a.second && b.first - a.second <= distance)
                            joined.emplace(a.first, b.second);
                        if (verb != "pre/" && a.first > b.second && a.first - b.second <= distance)
                            joined.emplace(b.first, a.second);
                    }
                    if (verb == "OR" || (verb == "NOT w/" && joined.empty())) places.insert(a);
                    if (verb == "w/" || verb == "pre/") places.merge(joined);
                }
                return places;
            }};
}

/// Such as (a AND b) w/3 c, which finds each of a and b near some c.
Boolean random_proximity_of_both(Random& random) {
    const std::array both = {random_phrase(random), random_phrase(random)};
    const Positional other = random_phrase(random);
    const bool both_come_first = random.one_in(2);
    const std::string verb = random.pick<std::string>({"w/", "w/", "pre/", "NOT w/"});
    const size_t distance = random.pick<size_t>({1, 2, 3, 7, 30});
    const auto has_place = [=](const Values& values, const Positional& left, const Positional& right) {
        return std::ranges::any_of(values, [&](const auto& value) {
            const std::vector<std::string> words = split_words(value.second);
            const Places others = right.places(value.first, words);
            return std::ranges::any_of(left.places(value.first, words), [&](const auto& a) {
                const auto is_near = [&](const auto& b) {
                    return (b.first > a.second && b.first - a.second <= distance) ||
                           (verb != "pre/" && a.first > b.second && a.first - b.second <= distance);
                };
                return std::ranges::any_of(others, is_near) != (verb == "NOT w/");
            });
        });
    };
    const std::string group = '(' + both[0].text + " AND " + both[1].text + ')';
    const std::string between = ' ' + verb + std::to_string(distance) + ' ';
    return {'(' + (both_come_first ? group + between + other.text : other.text + between + group) + ')',
            [=](const Values& values) {
                const auto count = std::ranges::count_if(both, [&](const Positional& each) {
                    return both_come_first ? has_place(values, each, other) : has_place(values, other, each);
                });
                return count >= (verb == "NOT w/" && !both_come_first ? 1 : 2);
            }};
}

Boolean random_boolean(Random& random, int depth) {
    if (random.one_in(6)) return random_proximity_of_both(random);
    if (depth == 0 || random.one_in(2)) {
        const Positional query = random_positional(random, 2);
        return {query.text, [=](const Values& values) {
                    return std::ranges::any_of(values, [&](const auto& value) {
                        return !query.places(value.first, split_words(value.second)).empty();
                    });
                }};
    }
    const Boolean left = random_boolean(random, depth - 1);
    const Boolean right = random_boolean(random, depth - 1);
    const std::string verb = random.pick<std::string>({" ", " AND ", " OR ", " NOT ", " OR NOT "});
    return {"(" + left.text + verb + right.text + ')', [=](const Values& values) {
                const bool second = right.matches(values) != verb.ends_with("NOT ");
                return verb.starts_with(" OR") ? left.matches(values) || second
                                               : left.matches(values) && second;
            }};
}

std::vector<Values> random_items(Random& random, size_t count) {
    std::vector<Values> items(count);
    for (Values& values : items) {
        for (uint64_t value = random.below(4); value > 0; --value) {
            std::string text;
            // Wide gaps, so that a few words fill a part.
            for (uint64_t words = random.skewed_below(120); words > 0; --words) {
                text += vocabulary[random.skewed_below(vocabulary.size() + 8) % vocabulary.size()];
                text += random.pick<std::string>({" ", ", ", "\n", std::string(200, ' ')});
            }
            values.emplace_back(random.one_in(3) ? Field::subject : Field::body, text);
        }
    }
    return items;
}

TEST(Matcher, AgreesWithANaiveScanWhateverThePartsAndSegments) {
    for (uint64_t seed = 0; seed < rounds(4); ++seed) {
        Random random(seed);
        const std::vector<Values> items = random_items(random, 40);
        const Collection collection(items,
                                    {.part_size = seed % 4 == 0 ? 1U << 20 : 1024U,
                                     .rows_in_run = 10,
                                     .runs_in_segment = 2,
                                     .team_size = 2,
                                     .schema{.xapian = seed % 4 == 3 ? "full" : "compact"}},
                                    seed);
        size_t telling_queries = 0;
        for (int round = 0; round < 150; ++round) {
            const Boolean query = random_boolean(random, 2);
            Numbers expected;
            for (size_t number = 0; number < items.size(); ++number) {
                if (query.matches(items[number])) expected.insert(number);
            }
            ASSERT_EQ(collection.find(query.text), expected) << "seed " << seed << ": " << query.text;
            const MatchOptions on_threads{.scores = false, .threads = 3, .work_for_thread = 1};
            ASSERT_EQ(collection.find(query.text, {}, on_threads), expected)
                << "seed " << seed << ": " << query.text;
            telling_queries += !expected.empty() && expected.size() < items.size() ? 1 : 0;
        }
        EXPECT_GT(telling_queries, 50U);
    }
}

TEST(Matcher, KeepsTheSameBestHitsWhateverTheShapeAndThreads) {
    Random random(5);
    std::vector<Values> items = random_items(random, 30);
    // Enough short items for several chunks and windows, and many ties.
    while (items.size() < 4000)
        items.push_back(
            {{Field::body, random.concatenate({"a ", "a ", "ab ", "b ", "c "}, random.below(6))}});
    const Collection whole(items);
    const Collection cut(items,
                         {.part_size = 1024, .rows_in_run = 300, .runs_in_segment = 6, .team_size = 2});
    const auto describe = [](const Collection& collection, const Hits& hits) {
        std::vector<std::pair<ItemId, int64_t>> best;
        for (const Hit& hit : hits) best.emplace_back(collection.index().id(hit.item), hit.score);
        return best;
    };
    for (uint64_t round = 0; round < rounds(150); ++round) {
        const std::string text = random_boolean(random, static_cast<int>(round % 3)).text;
        const Query query = parse_query(text, {});
        auto expected = describe(whole, Matcher(whole.index()).match(query));
        std::ranges::sort(expected, {}, [](const auto& hit) { return std::pair(-hit.second, hit.first); });

        Matcher matcher(cut.index(), {.threads = random.between(1, 3), .work_for_thread = 1});
        const auto limit = random.pick<size_t>({1, 10, 100});
        Matcher::Found found = matcher.find(matcher.plan(query), limit);
        ASSERT_EQ(found.total, expected.size()) << text;
        expected.resize(std::min(limit, expected.size()));
        ASSERT_TRUE(describe(cut, rank(cut.index(), std::move(found.best), limit)) == expected) << text;
    }
}

TEST(Matcher, PassesOnWhatItsCheckThrowsWhileThreadsWork) {
    const Collection collection(std::vector<Values>(500, {{Field::body, "a b"}}));
    const std::thread::id caller = std::this_thread::get_id();
    for (int allowed = 0; allowed < 6; ++allowed) {
        const Check check = [&, left = allowed]() mutable {
            EXPECT_EQ(std::this_thread::get_id(), caller);
            if (left-- == 0) throw QueryTimeout();
        };
        EXPECT_THROW(
            collection.find("\"a b\" OR b", {}, {.check = check, .threads = 4, .work_for_thread = 1}),
            QueryTimeout);
    }
}

TEST(Matcher, ScoresAsXapianDoes) {
    Random random(1);
    std::vector<Values> items = random_items(random, 60);
    for (Values& values : items)
        std::erase_if(values, [](const auto& value) { return value.first != Field::body; });
    const Collection collection(items, {.schema{.xapian = "full"}});
    Xapian::Enquire enquire(Xapian::Database(join_path(collection.index().folder(), "segments/0")));
    for (const char* text : {"a", "d", "ab AND c", "ba OR e OR f", "\"a ab\"", "b NOT d"}) {
        enquire.set_query(Xapian::QueryParser().parse_query(text));
        const Xapian::MSet expected = enquire.get_mset(0, 100);
        std::map<Xapian::docid, double> scores;
        for (const Hit& hit : Matcher(collection.index()).match(parse_query(text, {}))) {
            scores[hit.item.row + 1] = static_cast<double>(hit.score) / score_scale;
        }
        ASSERT_EQ(scores.size(), expected.size()) << text;
        ASSERT_FALSE(scores.empty()) << text;
        for (auto hit = expected.begin(); hit != expected.end(); ++hit)
            EXPECT_NEAR(scores[*hit], hit.get_weight(), 1e-5) << text;
    }
}

TEST(Matcher, RanksByScoreAndThenById) {
    std::vector<Values> items(20, {{Field::body, "tie word"}});
    items[7] = {{Field::body, "tie tie"}};
    const Collection collection(items);
    std::vector<ItemId> expected;
    for (size_t number = 0; number < items.size(); ++number) {
        if (number != 7) expected.push_back(id_for(number));
    }
    std::ranges::sort(expected);
    const Hits best = rank(collection.index(), Matcher(collection.index()).match(parse_query("tie", {})), 3);
    ASSERT_EQ(best.size(), 3U);
    EXPECT_EQ(collection.number_of(best[0]), 7U);
    EXPECT_EQ(collection.index().id(best[1].item), expected[0]);
    EXPECT_EQ(collection.index().id(best[2].item), expected[1]);
}

TEST(Query, ReadsEachFormOfTheGrammar) {
    const std::string long_word = std::string(200, 'q') + "end";
    const Collection collection({
        {{Field::from, "Ann Lee <ann+news@mail.example.org>"},
         {Field::date, "2001-06-30T23:59:59Z"},
         {Field::subject, "Price fixing"},
         {Field::message_id, "<M1@x>"},
         {Field::body, "The women agreed. Why? See x.php?id=3"}},
        {{Field::to, "bob@example.org"},
         {Field::date, "2001-07-01T00:00:00Z"},
         {Field::body, "A woman agrees; ann@mail.example.org"}},
        {{Field::body, "megacorp agreement and 東京都 " + long_word}},
    });
    const std::vector<std::pair<std::string, Numbers>> cases = {
        {"*", {0, 1, 2}},
        {"AGREE*", {0, 1, 2}},
        {"agree~", {0, 1}},
        {"wom?n", {0, 1}},
        {"*corp", {2}},
        {"\"wom?n agre*\"", {0, 1}},
        {"“why? see”", {0}},
        {"\"x.php?id=3\"", {0}},
        {"and", {2}},
        {"women or megacorp", {0, 2}},
        {"agree* and not women", {1, 2}},
        {"'price fixing' OR ‘woman agrees’", {0, 1}},
        {"\"woman agree~\"", {1}},
        {"\"megacorp * and\"", {2}},
        {"\"megacorp * agreement\"", {2}},
        {"megacorp-*-agreement", {}},
        {"wimen~1", {0}},
        {"wimen~2", {0, 1}},
        {"wmoen~1", {0}},
        {"wo%min", {0, 1}},
        {"wi%men", {}},
        {"京都", {2}},
        {"東都", {}},
        {long_word, {2}},
        {"qq*end", {2}},
        {std::string(200, 'q') + "e*", {2}},
        {"women OR woman agrees", {0, 1}},
        {"NOT women NOT woman", {2}},
        {"NOT NOT woman", {1}},
        {"fixing", {0}},
        {"Subject: fixing", {0}},
        {"subject:(women OR price)", {0}},
        {"body:price", {}},
        {"fixing w/1000 the", {}},
        {"lee", {0}},
        {"from:\"ann lee\"", {0}},
        {"to:ann", {}},
        {"from:ann@mail.example.org", {0}},
        {"from:@example.org", {}},
        {"participant:@*.example.org", {0, 1}},
        {"address:ann@mail.example.org", {0, 1}},
        {"address:bo*", {1}},
        {"message_id:m1@x", {0}},
        {"date:2001-01..2001-06", {0}},
        {"date:2001/7/1", {1}},
        {"date:2001-07..", {1}},
        {"date:..2001", {0, 1}},
        {"date:none", {2}},
        {"familydate:2001-06", {0}},
        {"size:1000..1.9K", {1}},
        {"size:1K..", {2}},
        {"kind:Other status:OK", {0, 1, 2}},
        {"status:trouble", {}},
        {"family(woman)", {1}},
    };
    for (const auto& [query, expected] : cases) EXPECT_EQ(collection.find(query), expected) << query;
}

TEST(Query, TakesDatesInAZoneAndDigitsForEqualsSigns) {
    const Collection collection({{{Field::date, "2001-07-01T04:59:59Z"}, {Field::body, "form a12"}},
                                 {{Field::date, "2001-07-01T05:00:00Z"}, {Field::body, "form abc"}}});
    const QueryOptions chicago{.zone = TimeZone("America/Chicago")};
    EXPECT_EQ(collection.find("date:2001-06", chicago), Numbers{0});
    EXPECT_EQ(collection.find("familydate:2001-07-01", chicago), Numbers{1});
    EXPECT_EQ(collection.find("date:2001-07-01T04:59Z", chicago), Numbers{0});
    EXPECT_EQ(collection.find("date:..2001-06", {.zone = TimeZone("-06:00")}), (Numbers{0, 1}));
    EXPECT_EQ(collection.find("form a==", {.syntax = Syntax::dtsearch}), Numbers{0});
}

TEST(Query, AStemFindsItsIrregularWords) {
    const Collection collection(
        {{{Field::body, "dying"}}, {{Field::body, "skies"}}, {{Field::body, "possibility"}}});
    EXPECT_EQ(collection.find("die~ OR sky~ OR possible~"), (Numbers{0, 1, 2}));
}

TEST(Matcher, StopsAtItsTimeLimit) {
    const Collection collection({{{Field::body, "a b"}}});
    EXPECT_THROW(collection.find("a w/3 *b", {}, {.check = time_limit(0)}), QueryTimeout);
    EXPECT_EQ(collection.find("a w/3 *b", {}, {.check = time_limit(3600)}), Numbers{0});
}

TEST(Snippet, MarksEveryMatchInEveryPart) {
    std::string text;
    for (int count = 0; count < 300; ++count) text += "fixing, price list Price\n";
    const Collection collection({{{Field::body, text}}}, {.part_size = 1024});
    const Index& index = collection.index();
    Matcher matcher(index);
    const Query query = parse_query("\"price fixing\"", {});
    std::map<std::string, int> marked;
    for (const RowRef row : index.rows_of(matcher.match(query).at(0).item)) {
        for (const auto& [begin, end] : find_marks(index, matcher.postings(), query, row))
            ++marked[index.document(row).substr(begin, end - begin)];
    }
    EXPECT_EQ(marked, (std::map<std::string, int>{{"Price", 299}, {"fixing", 299}}));
}

TEST(Snippet, NeedsNoMemoryForEveryPairOfAProximity) {
    std::string zeros;
    for (int count = 0; count < 100'000; ++count) zeros += "0,";
    const Collection collection({{{Field::body, zeros}}});
    EXPECT_THAT(collection.snippet("0 w/1000 0"), testing::StartsWith("[0],[0],"));
}

TEST(Snippet, ShowsTheMatchItselfAndMostOfTheQuery) {
    std::string filler;
    for (int count = 0; count < 400; ++count) filler += "lorem ipsum\n";
    const Values values = {
        {Field::subject, "Price list"},
        {Field::body, "The price is right.\n" + filler + "No Price\n fixing, café " + filler}};
    for (const size_t part_size : {size_t{1} << 20, size_t{2048}}) {
        const Collection collection({values}, {.part_size = part_size});
        EXPECT_THAT(collection.snippet("\"price fixing\""),
                    testing::MatchesRegex("….* No \\[Price\\] \\[fixing\\], café .*…"));
        EXPECT_THAT(collection.snippet("no w/5 cafe"), HasSubstr("[No] Price fixing, [café]"));
        EXPECT_THAT(collection.snippet("price"), testing::StartsWith("The [price] is right. lorem"));
        EXPECT_THAT(collection.snippet("NOT absent"), testing::StartsWith("The price is right."));
        EXPECT_EQ(collection.snippet("list"), "Price [list]");
    }
    EXPECT_THAT(Collection({values}).snippet("price cafe"), HasSubstr("[Price] fixing, [café]"));
}

}  // namespace
}  // namespace windrow
