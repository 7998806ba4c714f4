#include <openssl/evp.h>

#include "extract/identify/file_types.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace extract;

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

std::string base64_lines(std::string_view bytes) {
    std::string lines;
    for (size_t at = 0; at < bytes.size(); at += 48) {
        const std::string_view piece = bytes.substr(at, 48);
        std::array<unsigned char, 65> line{};
        const int size = EVP_EncodeBlock(line.data(), reinterpret_cast<const unsigned char*>(piece.data()),
                                         static_cast<int>(piece.size()));
        lines.append(line.begin(), line.begin() + size) += "\r\n";
    }
    return lines;
}

std::string pem(std::string_view bytes) {
    return "-----BEGIN PKCS7-----\r\n" + base64_lines(bytes) + "-----END PKCS7-----\r\n";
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

TEST(Mht, IsPartialIfCutBeforeItsFirstPart) {
    const std::string start = "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=boundary\n\n";
    for (const char* rest : {"", "This is a mul", "\n--boun"})
        EXPECT_EQ(parse(start + rest).outcome.status, Status::partial) << rest;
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

TEST(Smime, ASignedTextGivesItsBase64Files) {
    const Recorder mail =
        parse(head + "Content-Type: application/x-pkcs7-mime\n\n" +
                  signed_data("Content-Type: text/plain\n\nbegin-base64 644 a.txt\naGkh\n====\n"),
              types::mail);
    EXPECT_EQ(mail.listing(), Strings{"a.txt=hi!"});
}

TEST(Smime, ASignedFileIsAChild) {
    EXPECT_EQ(parse(signed_data("%PDF"), {}, "deed.pdf.P7M").listing(), Strings{"deed.pdf=%PDF"});
    const Recorder signature = parse(signed_data(""));
    EXPECT_EQ(signature.type, "application/pkcs7-signature");
    EXPECT_TRUE(signature.outcome.ok());
}

TEST(Smime, ReadsPemAndBareBase64) {
    for (size_t size = 1; size <= 48; ++size) {
        const std::string file(size, 'x');
        EXPECT_EQ(parse(base64_lines(signed_data(file)), {}, "a.p7m").listing(), Strings{"a=" + file});
        const Recorder item = parse("\n" + pem(signed_data(file)) + "a note\n", {}, "a.p7m");
        EXPECT_EQ(item.listing(), Strings{"a=" + file});
        EXPECT_EQ(item.of(Field::body), Strings{"a note\n"});
        EXPECT_EQ(parse(base64_lines(signed_data(file)) + "Approved\nby me\n").of(Field::body),
                  Strings{"Approved\nby me\n"});
    }
    EXPECT_EQ(parse(pem(signed_data(""))).type, "application/pkcs7-signature");
    EXPECT_EQ(parse(pem(signed_data("cut")).substr(0, 70)).outcome.status, Status::corrupt);
}

TEST(Smime, KnowsBase64ByEachSizeOfLength) {
    const std::string inside = signed_data("x").substr(4);
    const std::string size(1, static_cast<char>(inside.size()));
    for (const std::string& length : {"\x80"s, "\x81" + size, "\x83\0\0"s + size, "\x84\0\0\0"s + size}) {
        const std::string data = std::string("0").append(length).append(inside).append(2, '\0');
        EXPECT_EQ(parse(pem(data)).listing(), Strings{"content=x"});
    }
    // A public key has such an identifier too, one level down.
    EXPECT_EQ(parse(pem(der(0x30, "\x30\x0D" + inside))).type, types::text);
}

TEST(Smime, EnvelopedPemIsEncrypted) {
    const std::string pkcs7 = "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07";
    const std::string content = der(0x30, pkcs7 + "\1" + der(0x30, "\6\1\1"));
    const std::string data = der(0x30, pkcs7 + "\3" + der('\xA0', der(0x30, "\2\1\0\x31\0"s + content)));
    EXPECT_EQ(parse(pem(data)).outcome.status, Status::encrypted);
}

TEST(Smime, AttachedPemStaysAChild) {
    const std::string file = pem(signed_data("x"));
    EXPECT_EQ(parse(head + "Content-Type: application/pkcs7-mime; name=a.p7m\n\n" + file).listing(),
              Strings{"a.p7m=" + file});
}

TEST(EncodedText, GivesItsFilesAndItsText) {
    const Recorder item = parse("saved\nbegin 644 a\n#:&DA\n`\nend\nand\nbegin-base64 600 b\naGkh\n====\n");
    EXPECT_TRUE(item.outcome.ok());
    EXPECT_EQ(item.listing(), (Strings{"a=hi!", "b=hi!"}));
    EXPECT_EQ(item.of(Field::body), (Strings{"saved\n", "and\n"}));
    EXPECT_EQ(parse("begin 644 a\nM" + repeated(":&DA", 15) + "\n").listing(), Strings{"a:partial"});
    EXPECT_EQ(parse("begin 100 days early\n \nand then\nend\n").type, types::text);
}

TEST(EncodedText, IsToldFromATable) {
    const std::string file = "begin 644 a\n" + repeated("M" + repeated(",C(R", 15) + "\n", 40) + "`\nend\n";
    EXPECT_EQ(parse(file).listing(), Strings{"a=" + repeated("222", 600)});
    EXPECT_EQ(parse(repeated("a,b,c\n", 50) + "a,b,\"\n" + file + "\"\n").type, types::csv);
}

TEST(EncodedText, ProseThatOnlyLooksEncodedStaysText) {
    for (const std::string text :
         {"begin 2024 budget review\nTRANSFER FUNDS TO ACME\nPAY SMITH 5000\nend\n",
          "-----BEGIN PGP MESSAGE----- hQEM -----END PGP MESSAGE-----\nAt noon.\n",
          "-----BEGIN PGP MESSAGE-----\nwhich starts it\n", "-----BEGIN PGP MESSAGE-----\n\nowGbwMvM\n"}) {
        const Recorder item = parse(text);
        EXPECT_EQ(item.outcome.reason, "") << text;
        EXPECT_EQ(item.of(Field::body), Strings{text});
    }
}

TEST(EncodedText, APgpMessageIsEncrypted) {
    const std::string text = "-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----\na note\n";
    const Recorder item = parse(text);
    EXPECT_EQ(item.outcome.status, Status::encrypted);
    EXPECT_EQ(item.of(Field::body), Strings{text});
}

}  // namespace
}  // namespace windrow
