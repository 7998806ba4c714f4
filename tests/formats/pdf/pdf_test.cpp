#include <fmt/core.h>
#include <glib.h>
#include <mupdf/fitz.h>
#include <mupdf/pdf.h>

#include <numeric>

#include "base/bytes.h"
#include "model/parse_settings.h"
#include "pdf_writer.h"

namespace windrow {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const ParseSettings with_ocr{.ocr = {true, "eng"}};

/// A page that is a picture of `text`, under a typed stamp.
Pdf scan_of(const std::string& text) {
    const std::string typed = Pdf{line(60, text)}.bytes();
    fz_context* context = fz_new_context(nullptr, nullptr, FZ_STORE_DEFAULT);
    fz_stream* file =
        fz_open_memory(context, reinterpret_cast<const unsigned char*>(typed.data()), typed.size());
    pdf_document* document = pdf_open_document_with_stream(context, file);
    fz_pixmap* pixmap = fz_new_pixmap_from_page_number(context, &document->super, 0, fz_scale(3, 3),
                                                       fz_device_gray(context), 0);
    const std::string pixels(reinterpret_cast<const char*>(fz_pixmap_samples(context, pixmap)), 600 * 300);
    fz_drop_pixmap(context, pixmap);
    pdf_drop_document(context, document);
    fz_drop_stream(context, file);
    fz_drop_context(context);
    return {.contents = "q 200 0 0 100 0 0 cm /I Do Q " + line(58, "EXHIBIT 12"),
            .resources = "/XObject << /I 5 0 R >>",
            .objects = {stream(pixels,
                               "/Subtype /Image /Width 600 /Height 300 /BitsPerComponent 8 "
                               "/ColorSpace /DeviceGray")}};
}

std::string md5(const std::string& bytes) {
    const std::unique_ptr<char, decltype(&g_free)> hex(
        g_compute_checksum_for_string(G_CHECKSUM_MD5, bytes.data(), std::ssize(bytes)), g_free);
    return from_hex(hex.get()).value_or("");
}

std::string rc4(const std::string& key, std::string bytes) {
    std::array<uint8_t, 256> state{};
    std::iota(state.begin(), state.end(), 0);
    for (size_t i = 0, j = 0; i < 256; ++i) {
        j = (j + state[i] + static_cast<uint8_t>(key[i % key.size()])) % 256;
        std::swap(state[i], state[j]);
    }
    uint8_t i = 0;
    uint8_t j = 0;
    for (char& byte : bytes) {
        j += state[++i];
        std::swap(state[i], state[j]);
        byte = static_cast<char>(byte ^ state[(state[i] + state[j]) % 256]);
    }
    return bytes;
}

/// With revision 2 of the standard security handler, and no permissions.
std::string locked(const std::string& text, const std::string& password) {
    const std::string padding =
        from_hex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a").value_or("");
    const std::string owner(32, 'o');
    const std::string key =
        md5((password + padding).substr(0, 32) + owner + "\xC0\xFF\xFF\xFFid").substr(0, 5);
    return Pdf{
        .contents = rc4(md5(key + "\4\0\0\0\0"s).substr(0, 10), line(50, text)),
        .trailer = fmt::format("/ID [(id) (id)] /Encrypt << /Filter /Standard /V 1 /R 2 /P -64 /O ({}) "
                               "/U <{}> >>",
                               owner, to_hex(rc4(key, padding)))}
        .bytes();
}

TEST(Pdf, GivesBothReadingsOfAHyphenAtTheEndOfALine) {
    const Recorder read =
        parse(Pdf{line(80, "a con\256dential settle-") + line(68, "ment with a third-") + line(56, "party")}
                  .bytes());
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_THAT(read.of(Field::body),
                ElementsAre(HasSubstr("a confidential settlement with"), HasSubstr("a third-party")));
}

TEST(Pdf, FindsTextOffThePageAndInHiddenLayers) {
    const Recorder read =
        parse(Pdf{.contents = line(400, "aloft") + "/OC /L BDC " + line(50, "veiled") + "EMC",
                  .catalog = "/OCProperties << /OCGs [5 0 R] /D << /OFF [5 0 R] >> >>",
                  .resources = "/Properties << /L 5 0 R >>",
                  .objects = {"<< /Type /OCG /Name (layer) >>"}}
                  .bytes());
    EXPECT_THAT(body_of(read), AllOf(HasSubstr("aloft"), HasSubstr("veiled")));
    EXPECT_THAT(read.of(Field::flag), ElementsAre("hidden"));
}

TEST(Pdf, ReadsMetadata) {
    const Recorder read =
        parse(Pdf{.trailer = "/Info 5 0 R",
                  .objects = {"<< /Title <FEFF041C04380440> /Author (Ren\351 \223) /Case (Oak v Ash) "
                              "/ModDate (D:2020) /CreationDate (D:20010630120000-05'30') >>"}}
                  .bytes());
    EXPECT_THAT(read.of(Field::title), ElementsAre("Мир"));
    EXPECT_THAT(read.of(Field::author), ElementsAre("René ﬁ"));
    EXPECT_THAT(read.of(Field::date), ElementsAre("2001-06-30T17:30:00Z"));
    EXPECT_EQ(read.of(Field::document_created), read.of(Field::date));
    EXPECT_EQ(body_of(read), "Oak v Ash\n");
}

TEST(Pdf, ReadsCommentsFormsAndBookmarksDespiteCycles) {
    const Recorder read = parse(Pdf{
        .catalog = "/Outlines << /First 6 0 R >> /AcroForm << /Fields [5 0 R] /XFA [(datasets) 7 0 R] >>",
        .page = "/Annots [<< /Subtype /Text /Rect [0 0 9 9] /RC (<p>sti<b>cky</b></p>) >>]",
        .objects = {"<< /T (a) /FT /Tx /V (filled) /Kids [5 0 R] >>", "<< /Title (chapter) /Next 6 0 R >>",
                    stream("<data><town>Ely</town><script>code</script></data>")}}
                                    .bytes());
    EXPECT_EQ(body_of(read), "chapter\nfilled\nEly\nsticky\n");
}

TEST(Pdf, GivesEachAttachmentOnce) {
    const Recorder read = parse(Pdf{
        .catalog = "/AF [5 0 R] /Names << /EmbeddedFiles << /Kids [<< /Names [(a) 5 0 R "
                   "(b) << /F (lost) /EF << /F 99 0 R >> >> (c) << /F (elsewhere) >>] >>] >> >>",
        .page = "/Annots [<< /Subtype /FileAttachment /Rect [0 0 9 9] /FS << /EF << /F 7 0 R >> >> >>]",
        .objects = {"<< /F (A~1.TXT) /UF (a.txt) /EF << /F 6 0 R >> >>", stream("one"),
                    stream("two")}}.bytes());
    EXPECT_THAT(read.listing(), ElementsAre("a.txt=one", "lost:corrupt", "attachment-3=two"));
    EXPECT_EQ(read.declared_children, 3);
}

TEST(Pdf, TriesPasswords) {
    EXPECT_THAT(body_of(parse(locked("open", ""))), HasSubstr("open"));
    const std::string file = locked("secret", "cl\351");
    EXPECT_EQ(parse(file, {}, {}, {.passwords = {"key"}}).outcome.status, Status::encrypted);
    EXPECT_THAT(body_of(parse(file, {}, {}, {.passwords = {"key", "clé"}})), HasSubstr("secret"));
    EXPECT_THAT(body_of(parse(locked("secret", "\240\226\204"), {}, {}, {.passwords = {"€Œ—"}})),
                HasSubstr("secret"));
}

TEST(Pdf, IsFoundBehindOtherBytes) {
    const std::string pdf = Pdf{"%\342\343\317\323\n" + line(50, "inner")}.bytes();
    for (const std::string& prefix :
         {"HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\n\r\n"s, "<br />\n<b>Notice</b>\n"s,
          "\33%-12345X@PJL\r\n"s, std::string(1000, '\0')}) {
        const Recorder read = parse(prefix + pdf);
        EXPECT_EQ(read.type, "application/pdf") << prefix;
        EXPECT_TRUE(read.outcome.ok());
        EXPECT_THAT(body_of(read), HasSubstr("inner"));
    }
    EXPECT_EQ(body_of(parse("before\n" + pdf + "after")), "inner\n\nbefore\n\nafter\n");
}

TEST(Pdf, IsNotWhatOnlyHoldsOrMentionsOne) {
    const std::string pdf = Pdf{"%\342\343\317\323\n" + line(50, "inner")}.bytes();
    const auto type_of = [](const std::string& bytes) { return identify(Content(bytes)); };
    EXPECT_EQ(type_of("Ça commence par %PDF-1.7, déjà, et finit par startxref 0 et %%EOF\n"), "text/plain");
    EXPECT_EQ(type_of("An example:\n" + Pdf{line(50, "inner")}.bytes()), "text/plain");
    EXPECT_EQ(type_of("An example:\n" + pdf + repeated("More prose. ", 100)), "text/plain");
    EXPECT_EQ(type_of("From: a@b.org\nTo: c@d.org\nSubject: e\nContent-Type: application/pdf\n\n" + pdf),
              "message/rfc822");
}

TEST(Pdf, ReportsDamageAndKeepsWhatIsLeft) {
    const std::string whole = Pdf{line(50, "survivor")}.bytes();
    const Recorder cut = parse(whole.substr(0, whole.find("xref")));
    EXPECT_EQ(cut.outcome.status, Status::partial);
    EXPECT_THAT(body_of(cut), HasSubstr("survivor"));
    const Recorder orphan = parse(whole.substr(0, 9) + whole.substr(whole.find("3 0 obj")));
    EXPECT_EQ(orphan.outcome.status, Status::partial);
    EXPECT_THAT(body_of(orphan), HasSubstr("survivor"));
    EXPECT_EQ(parse(whole.substr(0, 20)).outcome.status, Status::corrupt);
    const Pdf garbled{.contents = "/X Do",
                      .resources = "/XObject << /X 5 0 R >>",
                      .objects = {stream("garbage", "/Subtype /Form /BBox [0 0 9 9] /Filter /FlateDecode")}};
    EXPECT_EQ(parse(garbled.bytes()).outcome.status, Status::partial);
}

TEST(Pdf, KeepsThePageWhereverTheFileIsCutAfterIt) {
    const std::string whole = Pdf{
        .contents = line(50, "survivor"),
        .objects = {
            "<< /Note (a (long) string) /List [1 2 <00ff>] >>",
            stream("more")}}.bytes();
    for (size_t size = whole.find("5 0 obj"); size < whole.find("startxref"); ++size) {
        const Recorder cut = parse(whole.substr(0, size));
        EXPECT_EQ(cut.outcome.status, Status::partial) << size;
        EXPECT_THAT(body_of(cut), HasSubstr("survivor")) << size;
    }
}

TEST(Pdf, ReadsPagesThatItsListMiscountsOrHasLost) {
    const auto read = [](const std::string& list) {
        return parse(replaced(Pdf{line(50, "survivor")}.bytes(), "/Count 1 /Kids [3 0 R]", list));
    };
    const Recorder miscounted = read("/Count 0 /Kids [3 0 R]");
    EXPECT_TRUE(miscounted.outcome.ok());
    EXPECT_THAT(body_of(miscounted), HasSubstr("survivor"));
    for (const char* list : {"/Count 1 /Kids [9 0 R]", "/Count 1 /Kids [2 0 R]"}) {
        EXPECT_EQ(read(list).outcome.status, Status::partial) << list;
        EXPECT_THAT(body_of(read(list)), HasSubstr("survivor")) << list;
    }
}

TEST(Pdf, SaysWhenAFontOrAFormIsMissingAndReadsOn) {
    for (const char* fault : {"BT /Lost 12 Tf (abc) Tj ET ", "/Lost Do "}) {
        const Recorder read = parse(Pdf{fault + line(50, "survivor")}.bytes());
        EXPECT_EQ(read.outcome.status, Status::partial) << fault;
        EXPECT_THAT(body_of(read), HasSubstr("survivor")) << fault;
    }
}

TEST(Pdf, IsSoundWithEmptyStreamsOrAWrongOffset) {
    for (const char* contents : {"/Contents 5 0 R", "/Contents [5 0 R 4 0 R]"}) {
        const Recorder read = parse(Pdf{.contents = line(50, "typed"),
                                        .catalog = "/AF [<< /F (a) /EF << /F 5 0 R >> >>]",
                                        .page = contents,
                                        .objects = {stream("", "/Filter /FlateDecode")}}
                                        .bytes());
        EXPECT_TRUE(read.outcome.ok()) << contents;
        EXPECT_THAT(read.listing(), ElementsAre("a="));
    }
    const std::string file = Pdf{line(50, "typed")}.bytes();
    const Recorder read = parse(replaced(file, fmt::format("{:010}", file.find("4 0 obj")), "0000000009"));
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_THAT(body_of(read), HasSubstr("typed"));
}

TEST(Pdf, TellsADamagedObjectFromOneThatWasNeverWritten) {
    const auto status = [](const std::string& annotations) {
        const Pdf pdf{
            .contents = line(50, "typed"), .page = "/Annots " + annotations, .objects = {"<< (no key) >>"}};
        return parse(pdf.bytes()).outcome.status;
    };
    EXPECT_EQ(status("[5 0 R]"), Status::partial);
    EXPECT_EQ(status("[99 0 R]"), Status::ok);
    EXPECT_EQ(parse(Pdf{"garbled beyond reading"}.bytes()).outcome.status, Status::partial);
}

TEST(Pdf, ReadsTextInFormsPatternsMasksAndStampsDespiteCyclesAndBadPictures) {
    const auto form = [](const std::string& contents) {
        return stream(contents, "/Subtype /Form /BBox [0 0 200 100]");
    };
    const Recorder read = parse(Pdf{
        .contents = "/I Do /X Do /G gs /Pattern cs /P scn 0 0 99 99 re f " + line(90, "last"),
        .page = "/Annots [<< /Subtype /Stamp /Rect [0 0 200 100] /AS /On /AP << /N << /On 9 0 R >> >> >>]",
        .resources = "/XObject << /X 5 0 R /I 6 0 R >> /Pattern << /P 7 0 R >> "
                     "/ExtGState << /G << /SMask << /S /Alpha /G 8 0 R >> >> >>",
        .objects = {form("/X Do " + line(70, "formed")),
                    stream("no", "/Subtype /Image /Width 9 /Height 9 /Filter /JPXDecode"),
                    stream(line(50, "tiled"), "/PatternType 1 /BBox [0 0 99 99] /XStep 99 /YStep 99"),
                    form(line(30, "masked")), form(line(10, "stamped"))}}
                                    .bytes());
    EXPECT_TRUE(read.outcome.ok());
    EXPECT_THAT(body_of(read), AllOf(HasSubstr("formed"), HasSubstr("tiled"), HasSubstr("masked"),
                                     HasSubstr("stamped"), HasSubstr("last")));
}

TEST(Pdf, IndexesScriptsAndRunsNone) {
    const std::string script =
        "<< /S /JavaScript /JS (this.getField('a').value = event.value = 'scr' + 'ipted') >>";
    Pdf pdf = scan_of("purple elephant");
    pdf.catalog = "/OpenAction " + script + " /Names << /JavaScript << /Names [(a) " + script +
                  "] >> >> /AcroForm << /Fields [6 0 R] /CO [6 0 R] /NeedAppearances true >>";
    pdf.page = "/Annots [6 0 R] /AA << /O " + script + " >>";
    pdf.objects.push_back("<< /Subtype /Widget /Rect [0 0 200 30] /FT /Tx /T (a) /V (stored) /AA << /C " +
                          script + " /F " + script + " >> >>");
    EXPECT_THAT(body_of(parse(pdf.bytes(), {}, {}, with_ocr)),
                AllOf(HasSubstr("stored"), HasSubstr("'scr' + 'ipted'"), Not(HasSubstr("scripted"))));
}

TEST(Pdf, LeavesAScanPendingWithoutOcrUnlessItHasATextLayer) {
    Pdf scan = scan_of("purple elephant");
    const Recorder read = parse(scan.bytes());
    EXPECT_EQ(read.outcome.status, Status::pending);
    EXPECT_THAT(read.outcome.reason, HasSubstr("ocr.enabled"));
    EXPECT_THAT(body_of(read), AllOf(HasSubstr("EXHIBIT 12"), Not(HasSubstr("purple"))));
    const std::string words = repeated("known ", 10);
    scan.page = "/MediaBox [-100 0 412 692]";
    // Invisible stamps are no text layer.
    scan.contents += "3 Tr " + line(680, words) + line(10, words) + line(400, words);
    EXPECT_EQ(parse(scan.bytes()).outcome.status, Status::pending);
    scan.contents += line(386, words) + line(372, words);
    EXPECT_EQ(parse(scan.bytes()).outcome.status, Status::pending)
        << "the text layer lies beside the picture";
    scan.contents = "q 3 0 0 7 0 0 cm " + scan.contents;
    scan.contents.insert(scan.contents.find("Q "), "Q ");
    EXPECT_TRUE(parse(scan.bytes()).outcome.ok());
}

TEST(Pdf, RecognisesAScanUnderAStampOnATurnedPage) {
    start_formats();
    if (find_format("application/x-windrow-pixels") == nullptr) GTEST_SKIP() << "this build has no OCR";
    Pdf scan = scan_of("purple elephant dances");
    scan.page = "/Rotate 90";
    const Recorder read = parse(scan.bytes(), {}, {}, with_ocr);
    EXPECT_THAT(body_of(read), AllOf(HasSubstr("EXHIBIT 12"), HasSubstr("purple elephant")));
    EXPECT_THAT(read.of(Field::flag), ElementsAre("ocr"));
    EXPECT_THAT(parse(Pdf{line(50, "typed")}.bytes(), {}, {}, with_ocr).of(Field::flag), IsEmpty());
}

std::string typed_lines(int count) {
    std::string lines;
    for (int number = 0; number < count; ++number) lines += line(2 * number, "some ordinary typed words");
    return lines;
}

TEST(Pdf, RecognisesPicturesThatAreHiddenCroppedOffOrPatterns) {
    start_formats();
    if (find_format("application/x-windrow-pixels") == nullptr) GTEST_SKIP() << "this build has no OCR";
    const Pdf scan = scan_of("purple elephant");
    Pdf hidden = scan;
    hidden.contents = "/OC /L BDC " + scan.contents + "EMC";
    hidden.catalog = "/OCProperties << /OCGs [6 0 R] /D << /OFF [6 0 R] >> >>";
    hidden.resources += " /Properties << /L 6 0 R >>";
    hidden.objects.emplace_back("<< /Type /OCG /Name (layer) >>");
    Pdf cropped = scan;
    cropped.page = "/CropBox [150 0 200 20]";
    Pdf tiled = scan;
    tiled.contents = "/Pattern cs /P scn 0 0 200 100 re f";
    tiled.resources = "/Pattern << /P 6 0 R >>";
    tiled.objects.push_back(stream("200 0 0 100 0 0 cm /I Do",
                                   "/PatternType 1 /PaintType 1 /BBox [0 0 200 100] /XStep 200 /YStep 100 "
                                   "/Resources << /XObject << /I 5 0 R >> >>"));
    for (const Pdf& pdf : {hidden, cropped, tiled})
        EXPECT_THAT(body_of(parse(pdf.bytes(), {}, {}, with_ocr)), HasSubstr("purple elephant"))
            << pdf.contents;
}

TEST(Pdf, RecognisesAScanThatALaterRevisionRemoved) {
    start_formats();
    if (find_format("application/x-windrow-pixels") == nullptr) GTEST_SKIP() << "this build has no OCR";
    const std::string file = revised(scan_of("purple elephant").bytes(), 4, stream(line(50, "withheld")));
    EXPECT_THAT(body_of(parse(file, {}, {}, with_ocr)),
                AllOf(HasSubstr("withheld"), HasSubstr("purple elephant")));
    EXPECT_EQ(parse(file).outcome.status, Status::pending);
}

TEST(Pdf, RecognisesPicturesBesideUnderAndOverMuchText) {
    start_formats();
    if (find_format("application/x-windrow-pixels") == nullptr) GTEST_SKIP() << "this build has no OCR";
    Pdf pdf = scan_of("purple elephant");
    const auto body = [&](const std::string& contents) {
        pdf.contents = contents;
        return body_of(parse(pdf.bytes(), {}, {}, with_ocr));
    };
    const std::string whole_page = "q 200 0 0 100 0 0 cm /I Do Q ";
    EXPECT_THAT(body(whole_page + typed_lines(45)), HasSubstr("purple elephant"));
    EXPECT_THAT(body(typed_lines(45) + whole_page), HasSubstr("purple elephant"));
    pdf.page = "/MediaBox [0 0 612 792]";
    EXPECT_THAT(body(typed_lines(45) + "q 150 0 0 75 300 600 cm /I Do Q"), HasSubstr("purple elephant"));
}

bool needs_ocr(const Pdf& pdf) {
    return parse(pdf.bytes()).outcome.status == Status::pending;
}

TEST(Pdf, WantsLargePicturesOfEveryKindReadBesideMuchText) {
    const std::string letter = "/MediaBox [0 0 612 792] ";
    Pdf screenshot = scan_of("purple elephant");
    screenshot.page = letter;
    screenshot.contents = typed_lines(45) + "q 600 0 0 600 0 150 cm /I Do Q";
    EXPECT_TRUE(needs_ocr(screenshot));

    const auto inline_image = [&](int side) {
        return Pdf{
            .contents = typed_lines(45) + fmt::format("q {0} 0 0 {0} 0 150 cm BI /W 32 /H 32 /BPC 8 /CS /G "
                                                      "ID {1} EI Q",
                                                      side, std::string(1024, 'x')),
            .page = letter};
    };
    EXPECT_TRUE(needs_ocr(inline_image(300)));
    EXPECT_FALSE(needs_ocr(inline_image(80)));

    const auto stamp = [&](int side) {
        return Pdf{
            .contents = typed_lines(45),
            .page =
                letter +
                fmt::format("/Annots [<< /Subtype /Stamp /Rect [0 0 {0} {0}] /AP << /N 6 0 R >> >>]", side),
            .objects = {
                screenshot.objects[0],
                stream("/I Do", "/Subtype /Form /BBox [0 0 1 1] /Resources << /XObject << /I 5 0 R >> >>")}};
    };
    EXPECT_TRUE(needs_ocr(stamp(600)));
    EXPECT_FALSE(needs_ocr(stamp(80)));
}

TEST(Pdf, WantsOutlinesReadThatOutnumberTheTypedLetters) {
    const std::string shape = "0 0 m " + repeated("1 2 3 4 5 0 c ", 5) + "f\n";
    EXPECT_TRUE(needs_ocr({typed_lines(45) + repeated(shape, 1200)}));
    EXPECT_FALSE(needs_ocr({typed_lines(45) + repeated(shape, 300)}));
}

TEST(Pdf, RecognisesOnlyTheFontThatGivesWrongLetters) {
    start_formats();
    if (find_format("application/x-windrow-pixels") == nullptr) GTEST_SKIP() << "this build has no OCR";
    // Its letters are shifted, given as signs, or not given at all.
    for (const char* first : {"0044", "0021", "E000"}) {
        const Pdf pdf{
            .contents = line(80, "plainly typed") + "/X Do",
            .resources = "/XObject << /X 5 0 R >>",
            .objects = {
                stream(line(50, "purple elephants dance near") + line(30, "the harbour every morning"),
                       "/Subtype /Form /BBox [0 0 200 100] /Resources << /Font << /F 6 0 R >> >>"),
                "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 7 0 R >>",
                stream(fmt::format("1 beginbfrange <61> <7A> <{}> endbfrange", first))}};
        const std::string body = body_of(parse(pdf.bytes(), {}, {}, with_ocr));
        EXPECT_THAT(body, HasSubstr("purple elephants")) << first;
        EXPECT_EQ(body.find("plainly"), body.rfind("plainly"));
    }
}

}  // namespace
}  // namespace windrow
