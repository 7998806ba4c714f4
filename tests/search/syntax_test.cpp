#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "search/syntax/query.h"

namespace windrow {
namespace {

using namespace search;

using Cases = std::vector<std::pair<std::string, std::string>>;

void expect_readings(Syntax syntax, const Cases& cases) {
    for (const auto& [query, reading] : cases)
        EXPECT_EQ(explain(parse_query(query, {}, {syntax}), {}), reading) << query;
}

void expect_errors(Syntax syntax, const Cases& cases) {
    for (const auto& [query, message] : cases) {
        const std::string& text = query;
        EXPECT_THAT([&] { parse_query(text, {}, {syntax}); },
                    testing::ThrowsMessage<QueryError>(testing::HasSubstr(message)))
            << query.substr(0, 40);
    }
}

TEST(Syntax, WindrowIsExplainedInItsOwnTerms) {
    const Cases cases = {
        {"a b OR c NOT d", "(a AND b) OR (c AND NOT d)"},
        {"a or b And Not c", "a OR (b AND NOT c)"},
        {"a not w/5 b PRE/2 c", "(a NOT w/5 b) pre/2 c"},
        {"“Price  Fixing” w/10 (agree* OR deal~)", "\"price fixing\" w/10 (agree* OR deal~)"},
        {"«a b» 'c d' o'neil's", "\"a b\" AND \"c d\" AND \"o neil s\""},
        {"\"price fix*\" \"or\" 50%", "\"price fix*\" AND \"or\" AND 50"},
        {"smith~2 ba%nana", "smith~2 AND ba%nana"},
        {"subject:not participant:@example.org", "subject:\"not\" AND participant:@example.org"},
        {"family(custodian:\"Ann Lee\") size:1K..", "family(custodian:\"ann lee\") AND size:1024.."},
        {"familydate:2001-02", "familydate:2001-02-01T00:00:00..2001-02-28T23:59:59"},
    };
    expect_readings(Syntax::windrow, cases);
    for (const auto& [query, reading] : cases) EXPECT_EQ(explain(parse_query(reading, {}), {}), reading);
}

TEST(Syntax, DtSearchJoinsWordsIntoPhrases) {
    expect_readings(
        Syntax::dtsearch,
        {
            {"price fixing", "\"price fixing\""},
            {"price fix! w/10 \"cut back\" plan", "\"price fix*\" w/10 \"cut back plan\""},
            {"apple and not (pear or \"salt and pepper\")", "apple AND NOT (pear OR \"salt and pepper\")"},
            {"not pear", "NOT pear"},
            {"apple not w/5 pear", "apple NOT w/5 pear"},
            {"(a and b) w/10 (c or d)", "(a w/10 (c OR d)) AND (b w/10 (c OR d))"},
            {"orange tree pre/3 (a or (b and c))",
             "(\"orange tree\" pre/3 a) OR ((\"orange tree\" pre/3 b) AND (\"orange tree\" pre/3 c))"},
            {"up 50%", "\"up 50\""},
            {"b%%anana split~ or \"sm%ith\"", "\"b%%anana split~\" OR sm%ith"},
            {"form a== and wom?n", "\"form a==\" AND wom?n"},
            {"Johnson & Johnson to AT&T", "\"johnson johnson to at t\""},
            {"Subject contains price list and from::lee", "subject:\"price list\" AND from:lee"},
            {"name contains (a or b)", "name:a OR name:b"},
            {"custodian:ann kind:message", "custodian:ann AND kind:message"},
        });
}

TEST(Syntax, WhatDtSearchHasAndWindrowLacksIsRefused) {
    expect_errors(Syntax::dtsearch,
                  {
                      {"a and b or c", "character 9 of the query, `or c`: AND and OR are mixed"},
                      {"john #smith", "character 6 of the query, `#smith`: words that sound alike"},
                      {"fast& car", "synonyms"},
                      {"apple:5", "weighted"},
                      {"12~~24", "ranges of numbers"},
                      {"\"##a.*b\"", "regular expressions"},
                      {"a w/5 xfirstword", "start and end"},
                      {"date(jan 2001)", "operator is missing"},
                      {"creditcard(*)", "operator is missing"},
                      {"a andany b", "not supported"},
                      {"a /s b", "sentences"},
                      {"a /5 b", "w/5"},
                      {"do not share", "in capitals"},
                      {"colour contains red", "follows a field"},
                      {"custodian:ann fraud", "operator is missing"},
                      {"(a and b) w/10 (c and d)", "ambiguous"},
                      {"(a w/10 b) w/10 (c and d)", "ambiguous"},
                      {"(a and not b) w/10 c", "both sides"},
                      {"a not w/10 (b or (c and d))", "for each part"},
                      {"b%%%%anana", "1 to 3"},
                  });
}

TEST(Syntax, ErrorsSayWhereAndWhat) {
    expect_errors(Syntax::windrow,
                  {
                      {"é \"open", "character 3 of the query, `\"open`: this quote is never closed"},
                      {"(a OR b", "never closed"},
                      {"a) b", "closes nothing"},
                      {"a AND", "at the end of the query"},
                      {"OR a", "missing"},
                      {"do not share", "in capitals"},
                      {"form:ann", "no such field"},
                      {"a w/0 b", "from 1 to 1000"},
                      {"a w/1001 b", "from 1 to 1000"},
                      {"a w/s b", "from 1 to 1000"},
                      {"(a b) w/2 c", "both sides"},
                      {"a -b", "write NOT"},
                      {"a NEAR/3 b", "w/5"},
                      {"a NEAR b", "w/5"},
                      {"a /p b", "paragraphs"},
                      {"\"a b\"~5", "w/5"},
                      {"\"a b\"*", "inside the quotes"},
                      {"agree!", "write *"},
                      {"agree%", "fuzzy"},
                      {"a~4", "1 to 3"},
                      {"kind:message^2", "only words and phrases"},
                      {"a && b", "write OR or AND"},
                      {"a & b", "no letter or digit"},
                      {"date>2001", "takes a colon"},
                      {"date:01/02/2001", "year first"},
                      {"date:2001-02-30", "year first"},
                      {"date:2002..2001", "ends before"},
                      {"size:big", "10K"},
                      {"status:fine", "one of ok"},
                      {"address:example.org", "@example.org"},
                      {" ", "empty"},
                      {std::string(100'000, '(') + "a", "200 levels"},
                  });
}

TEST(Syntax, AnErrorHasItsPlaceForPrograms) {
    try {
        parse_query("é w/0 b", {});
        FAIL();
    } catch (const QueryError& error) {
        EXPECT_EQ(std::tuple(error.offset(), error.size(), error.column()), std::tuple(3U, 3U, 3U));
        EXPECT_THAT(error.problem(), testing::StartsWith("the distance is"));
    }
}

TEST(TimeZone, TakesOnlyNamesAndOffsets) {
    EXPECT_EQ(TimeZone("+05:30").format("%FT%T%Ez", 0), "1970-01-01T05:30:00+05:30");
    // The clocks skipped from 2 to 3 on 1 April 2001.
    EXPECT_EQ(TimeZone("America/Chicago").to_utc(986092200), 986112000);
    for (const char* name : {"", "Mars/Olympus", "+2", "/etc/localtime", "Europe/../UTC"})
        EXPECT_THROW(TimeZone{name}, UsageError) << name;
}

}  // namespace
}  // namespace windrow
