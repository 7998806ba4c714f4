#include <fcntl.h>

// The module hides its symbols.
#include "formats/ocr/decoders.cpp"  // NOLINT(bugprone-suspicious-include)
#include "formats/ocr/pixels.cpp"    // NOLINT(bugprone-suspicious-include)
#include "formats/sdk/read_item.h"
#include "formats/sdk/result_slot.h"
#include "model/parse_settings.h"
#include "recorder.h"

namespace windrow {
namespace {

using namespace formats;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

const ParseSettings english{.ocr = {true, "eng"}};

Pixels picture_of(const char* text) {
    Pixels paper(pixCreate(520, 70, 1));
    L_Bmf* font = bmfCreate(nullptr, 10);
    pixSetTextline(paper.get(), font, text, 1, 20, 50, nullptr, nullptr);
    bmfDestroy(&font);
    return paper;
}

std::string take_bytes(l_uint8* bytes, size_t size) {
    std::string copy(reinterpret_cast<const char*>(bytes), size);
    lept_free(bytes);
    return copy;
}

std::string file_of(const Pixels& pixels, int format = IFF_PNG) {
    l_uint8* bytes = nullptr;
    size_t size = 0;
    pixWriteMem(&bytes, &size, pixels.get(), format);
    return take_bytes(bytes, size);
}

Recorder recognised(const std::string& file, const ParseSettings& settings = english) {
    return parse_content(Content(file), {}, {}, {}, settings);
}

auto has_text(const char* text) {
    return testing::ResultOf([](const Recorder& read) { return read.of(Field::body); },
                             testing::Contains(HasSubstr(text)));
}

TEST(Ocr, ReadsAPageTurnedAnyWay) {
    for (int turns = 0; turns < 4; ++turns) {
        const Recorder read =
            recognised(file_of(Pixels(pixRotateOrth(picture_of("purple elephant dances").get(), turns))));
        EXPECT_THAT(read, has_text("purple elephant")) << turns;
        EXPECT_THAT(read.of(Field::flag), ElementsAre("ocr"));
    }
}

/// Writes `text` in one grey on a patch of another.
void paint(const Pixels& page, int x, int y, const char* text, int ink, int paper) {
    const Pixels letters = picture_of(text);
    const Pixels patch(pixConvert1To8(nullptr, letters.get(), paper, ink));
    pixRasterop(page.get(), x, y, 520, 70, PIX_SRC, patch.get(), 0, 0);
}

TEST(Ocr, ReadsLightAndFaintTextBesideDark) {
    const Pixels screen(pixCreate(520, 210, 8));
    paint(screen, 0, 0, "morning coffee", 0, 255);
    paint(screen, 0, 70, "evening paper", 255, 40);
    paint(screen, 0, 140, "faint remark", 150, 205);
    EXPECT_THAT(recognised(file_of(screen)), has_text("morning coffee\nevening paper\nfaint remark"));
}

TEST(Ocr, ReadsATurnedAndSkewedPageWithALightHeading) {
    const Pixels page(pixCreate(520, 630, 8));
    for (int row = 1; row < 9; ++row) paint(page, 0, 70 * row, "purple elephant dances", 0, 255);
    paint(page, 0, 0, "harvest", 255, 0);
    const Pixels skewed(pixRotate(page.get(), 0.05F, L_ROTATE_AREA_MAP, L_BRING_IN_WHITE, 520, 630));
    for (int turns = 0; turns < 4; ++turns) {
        const std::string body =
            recognised(file_of(Pixels(pixRotateOrth(skewed.get(), turns)))).of(Field::body).back();
        EXPECT_THAT(body, HasSubstr("harvest")) << turns;
        int count = 0;
        for (size_t at = 0; (at = body.find("elephant", at + 1)) != std::string::npos;) ++count;
        EXPECT_EQ(count, 8) << turns;
    }
}

TEST(Ocr, DoesNotStartTesseractForAPictureWithoutLetters) {
    const Pixels picture(pixCreate(300, 200, 8));
    std::mt19937 random(1);
    for (int y = 0; y < 200; ++y) {
        for (int x = 0; x < 300; ++x)
            pixSetPixel(picture.get(), x, y,
                        (std::hypot(x - 90, y - 90) < 50 ? 20 : x / 2 + 60) + random() % 16);
    }
    EXPECT_TRUE(recognised(file_of(picture), {.ocr = {true, "xyz"}}).outcome.ok());
}

TEST(Ocr, ReadsEachEncoding) {
    const Pixels grey(pixConvertTo8(picture_of("harvest").get(), 0));
    for (const int format : {IFF_JFIF_JPEG, IFF_GIF, IFF_BMP, IFF_WEBP})
        EXPECT_THAT(recognised(file_of(grey, format)), has_text("harvest")) << format;

    const Pixels black_on_clear(pixCreate(520, 70, 32));
    pixSetRGBComponent(black_on_clear.get(), Pixels(pixInvert(nullptr, grey.get())).get(), L_ALPHA_CHANNEL);
    EXPECT_THAT(recognised(file_of(black_on_clear)), has_text("harvest"));
}

std::string tiff_of(std::initializer_list<const char*> texts) {
    Pixa* pages = pixaCreate(2);
    for (const char* text : texts) pixaAddPix(pages, picture_of(text).release(), L_INSERT);
    l_uint8* bytes = nullptr;
    size_t size = 0;
    pixaWriteMemMultipageTiff(&bytes, &size, pages);
    pixaDestroy(&pages);
    return take_bytes(bytes, size);
}

TEST(Ocr, ReadsEveryPageOfATiff) {
    const Recorder read = recognised(tiff_of({"morning", "evening"}));
    EXPECT_THAT(read, has_text("morning\n\nevening"));
    EXPECT_THAT(read.of(Field::flag), ElementsAre("ocr"));
}

TEST(Ocr, TellsABlankPageFromADamagedOne) {
    const Recorder blank = recognised(file_of(picture_of(" ")));
    EXPECT_TRUE(blank.outcome.ok());
    EXPECT_THAT(blank.of(Field::flag), IsEmpty());
    std::string file = file_of(picture_of("harvest"));
    file.replace(file.find("IDAT") + 4, 4, "junk");
    EXPECT_EQ(recognised(file).outcome.status, Status::partial);
}

TEST(Ocr, NamesThePackageOfAMissingLanguage) {
    const Outcome outcome =
        recognised(file_of(picture_of("harvest")), {.ocr = {true, "eng+xyz_old"}}).outcome;
    EXPECT_EQ(outcome.status, Status::pending);
    EXPECT_THAT(outcome.reason, HasSubstr("tesseract-ocr-xyz-old"));
}

/// Replaces the text that is kept for these pixels, to show where a later answer comes from.
void forge_result(const TemporaryFolder& scratch, const Pixels& page, const std::string& languages) {
    const Pixels grey = decode_page(file_of(page), 0);
    ResultSlot(scratch.path(), ResultSlot::Table::pixels, digest_of(*grey) + languages + '\n').keep("forged");
}

TEST(Ocr, RecognisesTheSamePixelsOnceForEachLanguageAndDistrustsATornRecord) {
    const TemporaryFolder scratch;
    const ParseSettings settings{.ocr = english.ocr, .scratch = scratch.path()};
    const Pixels page = picture_of("harvest");
    EXPECT_THAT(recognised(file_of(page), settings), has_text("harvest"));
    EXPECT_EQ(recognised(file_of(page), {.ocr = {true, "xyz"}, .scratch = scratch.path()}).outcome.status,
              Status::pending);
    forge_result(scratch, page, "eng");
    EXPECT_THAT(recognised(file_of(page, IFF_TIFF_G4), settings), has_text("forged"));

    for (const std::string& name : list_folder(scratch.path())) {
        const File results = File::open(scratch / name, O_RDWR);
        if (results.size() > 0) results.write_at(results.size() - 1, "?");
    }
    EXPECT_THAT(recognised(file_of(page), settings), has_text("harvest"));
}

struct Steered {};

struct PageRecorder : Recorder {
    std::vector<std::pair<uint64_t, uint64_t>> expected;
    bool steers = false;

    void expect_ocr(uint64_t page, uint64_t pages) override {
        if (steers) throw Steered();
        expected.emplace_back(page, pages);
    }
};

TEST(Ocr, FindsThePagesThatAnotherParserRecognised) {
    start_formats();
    const TemporaryFolder scratch;
    const ParseSettings settings{.ocr = english.ocr, .scratch = scratch.path()};
    const std::string identity(32, 'i');
    const auto read = [&](const std::string& file, Scope scope, Slice slice, PageRecorder recorder = {}) {
        read_item({.content = Content(file),
                   .type = "image/tiff",
                   .scope = scope,
                   .slice = slice,
                   .identity = identity,
                   .settings = &settings},
                  recorder);
        return recorder;
    };
    // The two files share an identity, so each word shows which parser read its page.
    const PageRecorder helper = read(tiff_of({"spring", "summer", "autumn"}), Scope::pages, {1, 2});
    EXPECT_TRUE(helper.values.empty() && helper.expected.empty());
    const std::string file = tiff_of({"morning", "midday", "evening"});
    const PageRecorder owner = read(file, Scope::whole, {});
    EXPECT_THAT(owner, has_text("morning\n\nsummer\n\nevening"));
    EXPECT_THAT(owner.expected, ElementsAre(Pair(0, 3), Pair(1, 3), Pair(2, 3)));

    PageRecorder steering;
    steering.steers = true;
    EXPECT_THROW(read(file, Scope::whole, {}, steering), Steered);
}

}  // namespace
}  // namespace windrow
