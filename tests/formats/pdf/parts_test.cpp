// Files that hold several revisions of a PDF, or several PDFs.

#include "pdf_writer.h"

namespace windrow {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string pdf_of(const std::string& text) {
    return Pdf{"%\342\343\317\323\n" + line(50, text)}.bytes();
}

TEST(PdfRevisions, GiveTheTextThatWasReplacedAfterTheCurrentText) {
    const std::string second = revised(pdf_of("pay 900"), 4, stream(line(50, "pay 500")));
    for (const std::string prefix : {"", "HTTP/1.1 200 OK\r\n\r\n"}) {
        const Recorder read = parse(prefix + revised(second, 4, stream(line(50, "pay 100"))));
        EXPECT_TRUE(read.outcome.ok());
        EXPECT_THAT(body_of(read), AllOf(StartsWith("pay 100"), HasSubstr("⟦deleted: pay 500⟧"),
                                         HasSubstr("⟦deleted: pay 900⟧")));
        EXPECT_THAT(read.of(Field::flag), ElementsAre("revisions"));
    }
}

TEST(PdfRevisions, GiveRemovedPagesFormsCommentsAndAttachments) {
    const std::string first =
        Pdf{.contents = "/X Do",
            .catalog = "/AF [<< /F (a.txt) /EF << /F 7 0 R >> >>]",
            .page = "/Annots [6 0 R]",
            .resources = "/XObject << /X 5 0 R >>",
            .objects = {stream(line(50, "drawn"), "/Subtype /Form"), "<< /Subtype /Text /Contents (noted) >>",
                        stream("attached"), "<< /Type /Page /Parent 2 0 R >>"}}
            .bytes();
    const auto read = [&](int number, const std::string& object) {
        Recorder all = parse(revised(first, number, object));
        EXPECT_THAT(all.of(Field::flag), ElementsAre("revisions")) << number;
        EXPECT_THAT(body_of(all), AllOf(HasSubstr("drawn"), HasSubstr("noted"))) << number;
        return all.listing();
    };
    EXPECT_THAT(read(2, "<< /Type /Pages /Count 1 /Kids [8 0 R] >>"), ElementsAre("a.txt=attached"));
    EXPECT_THAT(read(5, stream("", "/Subtype /Form")), ElementsAre("a.txt=attached"));
    EXPECT_THAT(read(6, "<< /Subtype /Text >>"), ElementsAre("a.txt=attached"));
    EXPECT_THAT(read(7, stream("newer")), ElementsAre("a.txt=newer", "a.txt=attached"));
}

TEST(PdfRevisions, ThatOnlyAddAreNeitherFlaggedNorRepeated) {
    for (const auto& [number, object] : {std::pair(4, stream(line(50, "kept") + line(30, "added"))),
                                         std::pair(5, std::string("<< /Type /Sig >>"))}) {
        const Recorder read = parse(revised(pdf_of("kept"), number, object));
        EXPECT_THAT(read.of(Field::body), ElementsAre(StartsWith("kept")));
        EXPECT_THAT(read.of(Field::flag), IsEmpty());
    }
}

TEST(PdfRevisions, SayWhenThereAreTooMany) {
    std::string file = pdf_of("first");
    for (int count = 0; count < 201; ++count) file = revised(file, 5, std::to_string(count));
    EXPECT_EQ(parse(file).outcome.status, Status::limit);
}

TEST(JoinedPdfs, AreChildrenOfTheFirst) {
    const std::string second = revised(pdf_of("a longer second"), 5, "0");
    const std::string third = pdf_of("third");
    for (const std::string prefix : {"", "bundle\n"}) {
        const Recorder read = parse(prefix + pdf_of("first") + second + "between\n" + third + "\r\n" + third);
        EXPECT_TRUE(read.outcome.ok());
        EXPECT_THAT(body_of(read), StartsWith("first"));
        EXPECT_THAT(read.listing(), ElementsAre("part-2.pdf=" + second, "part-3=between\n",
                                                "part-4.pdf=" + third + "\r\n", "part-5.pdf=" + third));
        EXPECT_EQ(read.declared_children, 4);
        EXPECT_THAT(read.of(Field::flag), IsEmpty());
    }
}

TEST(JoinedPdfs, AreFoundAfterOneThatIsCutShort) {
    const std::string first = pdf_of("first");
    const std::string second = pdf_of("a longer second");
    for (const size_t size : {size_t{20}, first.find("xref")}) {
        const Recorder read = parse(first.substr(0, size) + second);
        EXPECT_FALSE(read.outcome.ok());
        EXPECT_THAT(read.listing(), ElementsAre("part-2.pdf=" + second));
        EXPECT_THAT(parse(first.substr(0, size) + second + first).listing(),
                    ElementsAre("part-2.pdf=" + second, "part-3.pdf=" + first));
    }
}

TEST(JoinedPdfs, AreNotThoseThatAreAttached) {
    const std::string inner = pdf_of("inner");
    const std::string file =
        Pdf{.catalog = "/AF [<< /F (a) /EF << /F 5 0 R >> >>]", .objects = {stream(inner + inner)}}.bytes();
    EXPECT_THAT(parse(file).listing(), ElementsAre("a=" + inner + inner));
    EXPECT_THAT(parse(revised(file, 5, stream(inner))).listing(),
                ElementsAre("a=" + inner, "a=" + inner + inner));
}

}  // namespace
}  // namespace windrow
