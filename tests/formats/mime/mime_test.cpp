#include "identify/file_types.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace std::string_literals;

const std::string head = "From: ann@example.org\nSubject: hi\n";

std::string der(char tag, const std::string& inside) {
    return std::string{tag, '\x82', static_cast<char>(inside.size() >> 8), static_cast<char>(inside.size())} +
           inside;
}

/// PKCS #7 signed data without signers, which no reader of its content needs.
std::string signed_data(const std::string& content) {
    const std::string pkcs7 = "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07";
    const std::string wrapped =
        der(0x30, pkcs7 + "\1" + (content.empty() ? "" : der('\xA0', der(4, content))));
    return der(0x30, pkcs7 + "\2" + der('\xA0', der(0x30, "\2\1\1\x31\0"s + wrapped + "\x31\0"s)));
}

TEST(Emlx, IsTheMessageWithoutMailsNotes) {
    const std::string message = head + "\nbody\n";
    const std::string size_line = std::to_string(message.size()) + "   \n";
    const Recorder mail = parse(size_line + message + "<?xml version='1.0'?><plist></plist>");
    EXPECT_EQ(mail.type, types::emlx);
    EXPECT_EQ(mail.of(Field::subject), Strings{"hi"});
    EXPECT_EQ(mail.of(Field::body), Strings{"body\n"});
    EXPECT_EQ(parse(size_line + message + "more").of(Field::body), Strings{"body\nmore"});
    EXPECT_EQ(parse(size_line + head + "\nbo").outcome.status, Status::partial);
}

TEST(Emlx, SaysThatAnAttachmentLiesElsewhere) {
    EXPECT_EQ(parse(head + "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: a/b; name=f\n"
                           "X-Apple-Content-Length: 900\n\n\n--b--\n")
                  .listing(),
              Strings{"f:unreadable"});
}

TEST(Mht, IsADocumentWithItsResourcesAsChildren) {
    const std::string rest =
        "Subject: Page\nMIME-Version: 1.0\nContent-Location: http://x.example/\n"
        "Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>words\n"
        "--b\nContent-Type: text/css\nContent-Location: http://x.example/a%20b.css?v=1\n\np{}\n--b--\n";
    const Recorder page = parse("From: <Saved by a browser>\n" + rest);
    EXPECT_EQ(kind_of_type(page.type), Kind::document);
    const std::vector<std::pair<Field, std::string>> expected = {
        {Field::title, "Page"}, {Field::url, "http://x.example/"}, {Field::body, "words"}};
    EXPECT_EQ(page.values, expected);
    EXPECT_EQ(page.listing(), Strings{"a b.css=p{}"});
    EXPECT_EQ(parse("From: ann@example.org\n" + rest).type, types::mail);
}

TEST(Smime, SignedContentIsTheMessagesOwn) {
    const std::string start = head + "Content-Type: application/x-pkcs7-mime; name=smime.p7m\n\n";
    const std::string data = signed_data(
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nwords\n--b\nContent-Type: a/b; "
        "name=f\n\nx\n--b--\n");
    const Recorder mail = parse(start + data, types::mail);
    EXPECT_EQ(mail.of(Field::body), Strings{"words"});
    EXPECT_EQ(mail.listing(), Strings{"f=x"});
    const Recorder cut = parse(start + data.substr(0, 90), types::mail);
    EXPECT_EQ(cut.outcome.status, Status::partial);
    EXPECT_EQ(cut.listing(), Strings{"smime.p7m=" + data.substr(0, 90)});
}

TEST(Smime, ASignedFileIsAChild) {
    EXPECT_EQ(parse(signed_data("%PDF"), {}, "deed.pdf.P7M").listing(), Strings{"deed.pdf=%PDF"});
    const Recorder signature = parse(signed_data(""));
    EXPECT_EQ(signature.type, "application/pkcs7-signature");
    EXPECT_TRUE(signature.outcome.ok());
}

}  // namespace
}  // namespace windrow
