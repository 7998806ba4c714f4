#include <fcntl.h>

#include "formats/ocr/pixels.h"
#include "model/parse_settings.h"
#include "recorder.h"

namespace windrow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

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

TEST(Ocr, ReadsEachEncoding) {
    const Pixels grey(pixConvertTo8(picture_of("harvest").get(), 0));
    for (const int format : {IFF_JFIF_JPEG, IFF_GIF, IFF_BMP, IFF_WEBP})
        EXPECT_THAT(recognised(file_of(grey, format)), has_text("harvest")) << format;

    const Pixels black_on_clear(pixCreate(520, 70, 32));
    pixSetRGBComponent(black_on_clear.get(), Pixels(pixInvert(nullptr, grey.get())).get(), L_ALPHA_CHANNEL);
    EXPECT_THAT(recognised(file_of(black_on_clear)), has_text("harvest"));
}

TEST(Ocr, ReadsEveryPageOfATiff) {
    Pixa* pages = pixaCreate(2);
    for (const char* text : {"morning", "evening"}) pixaAddPix(pages, picture_of(text).release(), L_INSERT);
    l_uint8* bytes = nullptr;
    size_t size = 0;
    pixaWriteMemMultipageTiff(&bytes, &size, pages);
    pixaDestroy(&pages);
    const Recorder read = recognised(take_bytes(bytes, size));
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

TEST(Ocr, RecognisesTheSamePixelsOnceAndDistrustsATornRecord) {
    const TemporaryFolder scratch;
    const ParseSettings able{.ocr = english.ocr, .scratch = scratch.path()};
    const ParseSettings unable{.ocr = {true, "xyz"}, .scratch = scratch.path()};
    const Pixels page = picture_of("harvest");
    EXPECT_THAT(recognised(file_of(page), able), has_text("harvest"));
    EXPECT_THAT(recognised(file_of(page, IFF_TIFF_G4), unable), has_text("harvest"));

    const File results = File::open(scratch / list_folder(scratch.path()).at(0), O_RDWR);
    results.write_at(results.size() - 1, "?");
    EXPECT_EQ(recognised(file_of(page), unable).outcome.status, Status::pending);
    EXPECT_THAT(recognised(file_of(page), able), has_text("harvest"));
    EXPECT_THAT(recognised(file_of(page), unable), has_text("harvest"));
}

}  // namespace
}  // namespace windrow
