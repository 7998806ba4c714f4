#include "base/ascii.h"
#include "extract/identify/file_types.h"
#include "scopes.h"
#include "workshop.h"

namespace windrow {
namespace {

using testing::ElementsAre;

const std::string heading = "From: ann@example.org\nSubject: hi\n";

Recorder mail_with(const std::string& type, const std::string& body) {
    return parse(heading + "Content-Type: " + type + "\n\n" + body, types::mail);
}

Strings unflowed(const std::string& body, const std::string& more = "") {
    return mail_with("text/plain; format=Flowed" + more, body).of(Field::body);
}

TEST(FlowedText, JoinsSoftLines) {
    EXPECT_THAT(unflowed("one \r\ntwo\r\n From here \r\n >on\r\n-- \r\nAnn \r\n"),
                ElementsAre("one two\r\nFrom here >on\r\n-- \r\nAnn \r\n"));
    EXPECT_THAT(unflowed("ann@exam \nple.org  \nwrote \n\nnext", "; DelSp=\"yes\""),
                ElementsAre("ann@example.org wrote\n\nnext"));
    EXPECT_THAT(mail_with("text/plain; delsp=yes", "a \nb").of(Field::body), ElementsAre("a \nb"));
}

TEST(FlowedText, JoinsQuotedLinesWithinAWordAndALevel) {
    EXPECT_THAT(unflowed(">> wind \n>> fall  \n>> tax \n> paid \nnot", "; delsp=yes"),
                ElementsAre(">> windfall \n>> tax\n> paid\nnot"));
    EXPECT_THAT(unflowed("> one \n> two\n"), ElementsAre("> one \n> two\n"));
}

TEST(FlowedText, MayHaveLinesOfAnyLength) {
    const std::string line = repeated(">x", 200'000);
    EXPECT_TRUE(unflowed("a" + line + " \nb", "; delsp=yes") == Strings{"a" + line + "b"});
}

Strings alternatives(const std::string& plain, const std::string& html) {
    return mail_with("multipart/alternative; boundary=b",
                     "--b\n\n" + plain + "\n--b\nContent-Type: text/html\n\n" + html + "\n--b--\n")
        .of(Field::body);
}

TEST(AlternativeBodies, ThatAgreeAreStoredOnce) {
    EXPECT_THAT(
        alternatives("> Pay *now*,\n> Ann.\n-----", "<title>T</title><blockquote>Pay&nbsp;<b>now</b>, Ann."),
        ElementsAre("T", "Pay\u00A0now, Ann."));
    EXPECT_THAT(alternatives("See this<http://x.org/a%20b>. [cid:1] [image: a cat]",
                             "See <a href='http://x.org/a%20b'>this</a>.<img alt='a cat' src=cid:1>"),
                ElementsAre("See this.", "http://x.org/a b", "a cat"));
    EXPECT_THAT(alternatives("one two", "one <i hidden>two</i>"), ElementsAre("one ⟦hidden: two⟧", "one"));
}

TEST(AlternativeBodies, ThatDifferAreBothStored) {
    for (const auto& [plain, html] :
         std::vector<std::pair<std::string, std::string>>{{"pay now", "pay"},
                                                          {"pay", "pay now"},
                                                          {"now here", "nowhere"},
                                                          {"a@b.org", "a b org"},
                                                          {"-5", "5"},
                                                          {"see <http://x.org/a>", "see"},
                                                          {"see <http://x.org>", "see http://x.org.uk"}})
        EXPECT_THAT(alternatives(plain, html), ElementsAre(plain, html));
    EXPECT_THAT(mail_with("multipart/mixed; boundary=b", "--b\n\nsame\n--b\n\nsame\n--b--\n").of(Field::body),
                ElementsAre("same", "same"));
}

TEST(AlternativeBodies, ThatAreTooLongToHoldAreBothStored) {
    const std::string text = repeated(std::string(99, 'x') + ' ', 45'000) + "end";
    EXPECT_TRUE(alternatives(text, text) == Strings(2, text));
}

TEST(FoundFiles, ChangeNoAttachmentsLocator) {
    const Recorder mail = mail_with("multipart/mixed; boundary=b",
                                    "--b\nContent-Type: text/html\n\n<img src='data:image/png,one'>\n"
                                    "--b\nContent-Type: text/plain; name=a.txt\n\ntwo\n--b--\n");
    ASSERT_THAT(mail.listing(), ElementsAre("a.txt=two", "embedded-1=one"));
    EXPECT_EQ(mail.children[0].locator, 1);
    EXPECT_THAT(mail.of(Field::header),
                ElementsAre("Inline picture " + std::to_string(mail.children[1].locator)));
}

/// With runs, and with the bytes that each encoding must escape.
const std::string original = random_bytes(60'000) + std::string(700, '\x90') + std::string(700, '\4');

std::string output_of(const std::string& script) {
    const Workshop workshop;
    workshop.write("a.bin", original);
    workshop.run("{ " + script + "; } > out");
    return workshop.read("out");
}

void expect_whole(const std::string& encoded) {
    const Recorder mail = mail_with("text/plain", "before\n" + encoded + "after\n");
    EXPECT_TRUE(mail.listing() == Strings{"a.bin=" + original});
    EXPECT_EQ(mail.of(Field::body).front().substr(0, 7), "before\n");
    EXPECT_EQ(trim(mail.of(Field::body).back()), "after");
    EXPECT_TRUE(parse(encoded).listing() == Strings{"a.bin=" + original});
}

void expect_damage_is_told(const std::string& encoded) {
    EXPECT_THAT(mail_with("text/plain", encoded.substr(0, 3000)).listing(), ElementsAre("a.bin:partial"));
    std::mt19937 random(6);
    for (int round = 0; round < rounds(30); ++round) {
        for (const Recorder::Member& file : mail_with("text/plain", damaged(encoded, random)).children)
            EXPECT_TRUE(!file.outcome.ok() || file.bytes == original) << round;
    }
}

TEST(BinHex, GivesWhatMacutilsEncoded) {
    const std::string encoded = output_of("binhex -d a.bin");
    expect_whole(encoded);
    expect_damage_is_told(encoded);
    const Recorder mail = mail_with("application/mac-binhex40; name=a.hqx", encoded);
    EXPECT_TRUE(parse(mail.children.at(0).bytes).listing() == Strings{"a.bin=" + original});
    EXPECT_TRUE(parse(output_of("binhex -r a.bin")).listing().back() == "resource-fork=" + original);
}

TEST(Yenc, GivesWhatUuenviewEncoded) {
    const std::string encoded = output_of("uuenview -y a.bin");
    expect_whole(encoded);
    expect_damage_is_told(encoded);
}

TEST(Yenc, JoinsThePartsThatOneTextHolds) {
    const std::string split = "uuenview -y -200 -o a.bin; cat ";
    expect_whole(output_of(split + "a.003 a.001 a.002 a.001"));
    EXPECT_THAT(parse(output_of(split + "a.002")).listing(), ElementsAre("a.bin:partial"));
}

TEST(Yenc, UndoesANewsServersDoubledDots) {
    EXPECT_THAT(mail_with("text/plain", "=ybegin line=9 size=2 name=a b\n..\x8B\n=yend size=2\n").listing(),
                ElementsAre("a b=\4a"));
}

TEST(EncodedFiles, AreNotSeenInProse) {
    const std::string prose =
        "=ybegin starts it\n(This file must be converted with BinHex 4.0)\n:is its banner\n";
    EXPECT_THAT(mail_with("text/plain", prose).of(Field::body), ElementsAre(prose));
    EXPECT_EQ(parse(prose).type, types::text);
}

}  // namespace
}  // namespace windrow
