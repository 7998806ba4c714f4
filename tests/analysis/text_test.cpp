#include <gtest/gtest.h>

#include <regex>

#include "analysis/addresses/addresses.h"
#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "extract/walk/item_text.h"
#include "support.h"

namespace windrow {
namespace {

using namespace analysis;
using namespace extract;

using Strings = std::vector<std::string>;

Strings addresses_in(std::string_view text) {
    Strings found;
    for (AddressScanner scanner(text); scanner.next();) {
        const std::string& address = found.emplace_back(scanner.address());
        EXPECT_EQ(scanner.local_part(), address.substr(0, address.find('@')));
        EXPECT_EQ(scanner.domain(), address.substr(address.find('@') + 1));
        EXPECT_EQ(scanner.has_tag(), address.find('+') != std::string::npos) << address;
    }
    return found;
}

TEST(Words, AreRunsOfLettersAndDigits) {
    EXPECT_EQ(split_words("Don't pay US$3.50 to foo_bar-9!"),
              (Strings{"don", "t", "pay", "us", "3", "50", "to", "foo", "bar", "9"}));
    EXPECT_EQ(split_words("it’s — “so”\u00A0far\xFFoff"), (Strings{"it", "s", "so", "far", "off"}));
    EXPECT_EQ(split_words(" \n"), Strings{});
}

TEST(Words, FoldCaseCompatibilityFormsAndAccents) {
    EXPECT_EQ(split_words("JOSÉ Mu\u0308ller Straße Łódź Søren İzmir Việt"),
              (Strings{"jose", "muller", "strasse", "lodz", "soren", "izmir", "viet"}));
    EXPECT_EQ(split_words("conﬁdential ＡＢＣ１２ 𝐛𝐨𝐥𝐝 ⓕⓡⓔⓔ set\u00ADtle"),
              (Strings{"confidential", "abc12", "bold", "free", "settle"}));
    EXPECT_EQ(split_words("ΟΔΌΣ οδός ᾠδή"), (Strings{"οδοσ", "οδοσ", "ωδη"}));
    EXPECT_EQ(split_words("note¹ 3½ Acme™ tools"), (Strings{"note", "1", "3", "1", "2", "acme", "tools"}));
}

TEST(Words, KeepTheMarksOfOtherScripts) {
    EXPECT_EQ(split_words("МОЙ мои\u0306 мои हिन्दी"), (Strings{"мой", "мой", "мои", "हिन्दी"}));
}

TEST(Words, LoseTheSignsThatPeopleDoNotType) {
    const std::vector<std::pair<std::string, std::string>> spellings = {
        {"كَتَبَ ٱلْمُدِيرُ", "كتب المدير"},
        {"عقـــد بيـَـع ـــ", "عقد بيع"},
        {"أحمد إلى آخر ﻵ", "احمد الى اخر لا"},
        {"کتابی ۱۲٣", "كتابي 123"},
        {"בְּרֵאשִׁ֖ית \uFB2A װ", "בראשית ש וו"},
        {"ПЁТР Фе\u0308дор за\u0301мок ѐ", "петр федор замок е"},
        {"Gorʹkiĭ obʺi\uFE20a\uFE21vlenie Saʻīd ʿAlī Qurʾān", "gorkii obiavlenie said ali quran"},
    };
    for (const auto& [written, typed] : spellings) {
        EXPECT_EQ(split_words(written), split_words(typed, Folding::accents)) << written;
        EXPECT_NE(split_words(written, Folding::accents), split_words(typed, Folding::accents)) << written;
    }
    EXPECT_EQ(split_words("Їжак ўсё ѓ ќ ӱ"), (Strings{"їжак", "ўсе", "ѓ", "ќ", "ӱ"}));
}

TEST(Words, LeaveOutTheLabelsOfTextMarks) {
    EXPECT_EQ(split_words("⟦sheet: ⟦hidden: Costs⟧⟧ a ⟦deleted: hidden⟧ 東⟦deleted: 京⟧ ⟦sheets: b ⟦c"),
              (Strings{"costs", "a", "hidden", "東", "京", "sheets", "b", "c"}));
}

TEST(Words, AreSingleCharactersInScriptsWithoutSpaces) {
    EXPECT_EQ(split_words("東京のPC2台。"), (Strings{"東", "京", "の", "pc2", "台"}));
    EXPECT_EQ(split_words("ｶﾞｽ カ\u3099ス"), (Strings{"ガ", "ス", "ガ", "ス"}));
    EXPECT_EQ(split_words("한글 \u1112\u1161\u11AB"), (Strings{"한", "글", "한"}));
    EXPECT_EQ(split_words("ที่นี"), (Strings{"ที่", "นี"}));
}

TEST(Words, MatchACharacterByCharacterScan) {
    const std::vector<std::pair<std::string, std::string>> characters = {
        {"a", "a"}, {"Z", "z"}, {"7", "7"}, {"É", "e"}, {"я", "я"}, {"Q", "q"}, {" ", ""},
        {"@", ""},  {"`", ""},  {"{", ""},  {"—", ""},  {":", ""},  {"[", ""},  {"\x80", ""}};
    for (uint64_t seed = 0; seed < rounds(400); ++seed) {
        Random random(seed);
        const uint64_t mean_length = 1 + random.skewed_below(80);
        const bool only_ascii = random.one_in(2);
        std::string text;
        std::vector<std::tuple<std::string, size_t, size_t>> expected;
        for (uint64_t count = random.skewed_below(9000); count > 0; --count) {
            const auto& [written, folded] =
                characters[random.one_in(mean_length) ? random.between(6, 13) : random.below(6)];
            if (only_ascii && !is_ascii(written[0])) continue;
            if (!folded.empty()) {
                if (expected.empty() || std::get<2>(expected.back()) != text.size())
                    expected.emplace_back("XS", text.size(), 0);
                std::get<0>(expected.back()) += folded;
                std::get<2>(expected.back()) = text.size() + written.size();
            }
            text += written;
        }
        // Exactly as long as the text, so that a sanitizer would see a read past its end.
        const std::vector<char> bytes(text.begin(), text.end());
        decltype(expected) found;
        for (WordScanner scanner({bytes.data(), bytes.size()}, Folding::newest, "XS"); scanner.next();) {
            found.emplace_back(scanner.word(), scanner.begin(), scanner.end());
        }
        ASSERT_TRUE(found == expected) << "seed " << seed;
    }
}

TEST(CodePages, AreBelievedEvenIfTheBytesWouldPassForUtf8) {
    EXPECT_EQ(from_code_page("\xD0\xB8", 1251), "Рё");
    EXPECT_EQ(from_code_page("\xD2\xBB", 936), "一");
    EXPECT_EQ(from_code_page("\x84", 860), "ã");
    EXPECT_EQ(from_code_page("\x8E", 10000), "é");
    EXPECT_EQ(from_code_page("é", 65001), "é");
    EXPECT_EQ(from_code_page("é", 0), "é");
}

TEST(Terms, ThatAreLongStayDistinct) {
    const std::string start(longest_plain_term, 'a');
    EXPECT_EQ(shorten_term(start), start);
    EXPECT_NE(shorten_term(start + "b"), shorten_term(start + "c"));
    EXPECT_LE(shorten_term(start + std::string(9000, 'b')).size(), longest_plain_term);
}

TEST(Addresses, LeaveOutThePunctuationAroundThem) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"42|hal@example.org", "hal@example.org"},
        {"user=x&email=ivy@example.org&y=1", "ivy@example.org"},
        {"'fay@example.org'", "fay@example.org"},
        {"to%3Dgus%40example.org%26", "gus@example.org"},
        {"(8,'o\\'neil@example.org');", "o'neil@example.org"},
        {"Ask D’Arcy <D'Arcy+Shop@Example.ORG>.", "d'arcy+shop@example.org"},
        {"write to d’arcy@example.org", "d'arcy@example.org"},
        {"see...ann@example.org--she knows", "ann@example.org"},
        {"bo@example.photography.", "bo@example.photography"},
        {"cy@example.xn--p1ai", "cy@example.xn--p1ai"},
        {"ÉVA@München.de", "éva@münchen.de"},
        {"иван@пример.рф", "иван@пример.рф"},
        {"请联系li@example.cn谢谢", "li@example.cn"},
        {"张伟@例子.中国", "张伟@例子.中国"},
        {"?e=%27john%2Bshop%2Ex%40example.org", "john+shop.x@example.org"},
        {"li\u200Bsa@exam\u00ADple.org", "lisa@example.org"},
        {"pat@example.org.pdf", "pat@example.org"},
        {"ann@example.org.123", "ann@example.org"},
        {"(N'o''neil@example.org',", "o'neil@example.org"},
        {"N'Diaye@example.org", "n'diaye@example.org"},
        {"%5Bgus%40example.org%5D", "gus@example.org"},
        {"ann@example.orgÿ", "ann@example.org"},
        {"ann@mail.comédie.fr", "ann@mail.comédie.fr"},
        {"gus%40example.org", "gus@example.org"},
        {"ann@example.org.Please write", "ann@example.org"},
        {"Ann@Mail.Gov.Scot ", "ann@mail.gov.scot"},
        {"ann@mail.net.Com ", "ann@mail.net.com"},
        {"ann@example.org.Uk ", "ann@example.org.uk"},
    };
    for (const auto& [text, address] : cases) {
        for (const std::string& margin : {std::string(), std::string(40, ' ')})
            EXPECT_EQ(addresses_in((margin + text) += margin), Strings{address}) << text;
    }
}

TEST(Addresses, AreNotFoundInLookalikes) {
    for (const char* text :
         {"logo@2x.png", "react@18.2.0", "@example.org", "ann@", "ann@host", "a@b.c", "3 @ 4.50"}) {
        EXPECT_EQ(addresses_in(text), Strings{}) << text;
    }
}

TEST(Addresses, EndInNoFileSuffixNearAnEdgeOrFarFromIt) {
    for (const std::string& margin : {std::string(), std::string(200, ' ')}) {
        const auto count = [&](const char* ending) {
            return addresses_in(std::string(margin).append("logo@2x.").append(ending).append(margin)).size();
        };
        for (const char* ending : {"png", "jpeg", "log", "json", "PNG", "Jpeg"})
            EXPECT_EQ(count(ending), 0U) << ending;
        for (const char* ending : {"pn", "ng", "blog", "ajpeg", "jpegs", "com"})
            EXPECT_EQ(count(ending), 1U) << ending;
    }
}

TEST(Addresses, MatchARegularExpression) {
    const std::regex pattern(R"(\w[\w+-]*(\.[\w+-]+)*@([a-z0-9][a-z0-9-]*\.)+[a-z]{2,})");
    for (uint64_t seed = 0; seed < rounds(100); ++seed) {
        Random random(seed);
        std::string text;
        for (int count = 0; count < 20; ++count) {
            text += random.concatenate({"ann", "b", "7", "_", "+x", "-y", ".z"}, random.below(4));
            text += random.pick<std::string>({"@", "@", "@", "@@", " "});
            text += random.concatenate({"mail.", "x-1.", "9."}, random.below(3)) +
                    random.pick<std::string>({"org", "io", "q"});
            text += random.pick<std::string>({" ", ",", "\n", ";", "|", ". ", "\"", "="});
        }
        Strings expected;
        for (std::sregex_iterator match(text.begin(), text.end(), pattern); match != std::sregex_iterator();
             ++match) {
            expected.push_back(match->str());
        }
        ASSERT_EQ(addresses_in(text), expected) << text;
    }
}

/// Tries every stretch of characters around each sign, longest first, against the rules as docs/dumps.md has
/// them.
Strings addresses_by_trial(const std::wstring& text) {
    static const std::wregex local(L"[a-zA-Z0-9_éя]([a-zA-Z0-9_éя+'-]|\\.(?!\\.\\.))*");
    static const std::wregex domain(L"([a-z0-9éя][a-z0-9éя-]*\\.)+[a-zéя]{2,}");
    static const std::wregex letter(L"[a-zA-Z0-9éя]");
    Strings found;
    for (size_t sign = 0, done = 0; (sign = text.find(L'@', sign)) != std::wstring::npos; ++sign) {
        size_t begin = done;
        while (begin < sign && !std::regex_match(text.substr(begin, sign - begin), local)) ++begin;
        size_t end = text.size();
        while (end > sign && (std::regex_match(text.substr(end, 1), letter) ||
                              !std::regex_match(text.substr(sign + 1, end - sign - 1), domain))) {
            --end;
        }
        if (begin == sign || end == sign) continue;
        std::string& address = found.emplace_back();
        for (const wchar_t character : text.substr(begin, end - begin)) append_character(address, character);
        address = std::regex_replace(to_lower(address), std::regex("'+"), "'");
        done = end;
    }
    return found;
}

TEST(Addresses, MatchATrialOfEveryStretch) {
    const std::vector<std::wstring> locals = {L"ann", L"Bo", L"7", L"é", L"я", L"_",
                                              L"+",   L"-",  L".", L"'", L" "};
    const std::vector<std::wstring> labels = {L"mail", L"de", L"x", L"9", L"é",
                                              L"я",    L"-",  L".", L".", L".io"};
    const std::vector<std::wstring> ends = {L"", L" ", L"|", L"'", L"=", L"\n", L"_", L"—"};
    size_t total = 0;
    for (uint64_t seed = 0; seed < rounds(1500); ++seed) {
        Random random(seed);
        std::wstring wide;
        for (int count = 0; count < 2; ++count) {
            for (uint64_t left = random.between(0, 4); left > 0; --left) wide += random.pick(locals);
            wide += L'@';
            for (uint64_t left = random.between(1, 3); left > 0; --left) wide += random.pick(labels);
            (wide += random.one_in(2) ? L".uk" : L"") += random.pick(ends);
            if (random.one_in(2)) wide += L' ';
        }
        // A capital could run on from a domain, which has rules of its own.
        if (std::regex_search(wide, std::wregex(L"@[^ ]*B"))) continue;
        std::string text;
        for (const wchar_t character : wide) append_character(text, character);
        const Strings expected = addresses_by_trial(wide);
        // Away from the text's ends, the scanner has a shortcut.
        for (const std::string& margin : {std::string(), std::string(40, ' ')})
            ASSERT_EQ(addresses_in((margin + text) += margin), expected) << text;
        total += expected.size();
    }
    EXPECT_GT(total, 300);
}

/// Each word with its distance from the word before, and each address with its line.
Strings read_in_parts(const std::vector<std::pair<Field, std::string>>& values, size_t part_size,
                      Random& random) {
    const Schema schema;
    Strings facts;
    Strings addresses;
    uint64_t base = 0;
    uint64_t previous = 0;
    const auto take = [&](uint64_t, std::string_view document) {
        base += for_each_word(document, schema, [&](const WordScanner& word, const Span&, uint32_t position) {
            facts.push_back(std::string(word.word()) + ' ' +
                            std::to_string(previous == 0 ? 0 : base + position - previous));
            previous = base + position;
        });
        DocumentReader reader(document);
        LineCounter lines(schema, reader.header().first_line);
        for (Span span; reader.next(span);) {
            lines.enter(span);
            for (AddressScanner scanner(span.text); scanner.next();) {
                addresses.push_back(std::string(scanner.address()) + ' ' +
                                    std::to_string(lines.line_at(scanner.begin())));
            }
        }
    };
    ItemText text(schema, part_size);
    text.reset(take);
    for (const auto& [field, value] : values) {
        text.begin_value(field);
        for (size_t at = 0, size = 0; at < value.size(); at += size)
            text.append(value.substr(at, size = random.between(1, 3000)));
    }
    take(0, text.finish({}, 0));
    facts.insert(facts.end(), addresses.begin(), addresses.end());
    return facts;
}

TEST(Parts, ChangeNoWordPositionAddressOrLine) {
    const std::vector<Strings> styles = {{"one ", "Zwölf\n", "ann@example.org, ", "\r\n", "x"},
                                         {"one ", "a.b+c@example.org;", "two,"},
                                         {"東", "京", "。", "ガ", "カ\u3099"},
                                         {"слово\u00A0", "é—"}};
    for (uint64_t seed = 0; seed < rounds(100); ++seed) {
        Random random(seed);
        std::vector<std::pair<Field, std::string>> values;
        for (uint64_t count = random.between(1, 6); count > 0; --count) {
            const Field field = random.pick<Field>({Field::body, Field::body, Field::to, Field::references});
            const Strings& style = field == Field::references ? Strings{"<id>"} : random.pick(styles);
            values.emplace_back(field, "a " + random.concatenate(style, random.skewed_below(2000)));
        }
        const Strings in_parts = read_in_parts(values, random.between(1024, 2000), random);
        const Strings whole = read_in_parts(values, 1 << 24, random);
        const auto [found, expected] = std::ranges::mismatch(in_parts, whole);
        ASSERT_EQ(found == in_parts.end() ? "" : *found, expected == whole.end() ? "" : *expected)
            << "seed " << seed;
    }
}

}  // namespace
}  // namespace windrow
