#include <gmock/gmock.h>
#include <tesseract/baseapi.h>
#include <tesseract/resultiterator.h>

#include <random>

#include "formats/ocr/network/stand_in.h"
#include "formats/ocr/pixels.h"

namespace windrow::network {
namespace {

using Choices = std::vector<std::pair<std::string, float>>;

/// Every probability of the network's that Tesseract's interface gives away, and each word's confidence.
Choices choices_for(tesseract::TessBaseAPI& engine, Pix& line, const Kernels* kernels) {
    standing_in() = kernels;
    engine.SetImage(&line);
    EXPECT_EQ(engine.Recognize(nullptr), 0);
    Choices choices;
    const std::unique_ptr<tesseract::ResultIterator> word(engine.GetIterator());
    for (bool has_word = word && !word->Empty(tesseract::RIL_WORD); has_word;
         has_word = word->Next(tesseract::RIL_WORD)) {
        choices.emplace_back(std::unique_ptr<char[]>(word->GetUTF8Text(tesseract::RIL_WORD)).get(),
                             word->Confidence(tesseract::RIL_WORD));
        for (const auto& symbol : *word->GetRawLSTMTimesteps()) {
            for (const auto& column : symbol) choices.insert(choices.end(), column.begin(), column.end());
        }
    }
    return choices;
}

/// Letters at any size under noise, so that the network is seldom sure.
Pixels random_line(std::mt19937& random) {
    std::string text;
    for (size_t size = 1 + random() % 24; text.size() < size;)
        text += random() % 6 == 0 ? ' ' : static_cast<char>('0' + random() % 43);
    const Pixels letters(pixCreate(static_cast<int>(20 + 26 * text.size()), 50, 1));
    static L_Bmf* const font = bmfCreate(nullptr, 10);
    pixSetTextline(letters.get(), font, text.c_str(), 1, 8, 40, nullptr, nullptr);
    const Pixels grey(pixConvert1To8(nullptr, letters.get(), 220, 30));
    std::uniform_real_distribution<float> scale(0.4F, 1.2F);
    Pixels line(pixScale(grey.get(), scale(random), scale(random)));
    const unsigned noise = 1 + random() % 120;
    for (int y = 0; y < pixGetHeight(line.get()); ++y) {
        for (int x = 0; x < pixGetWidth(line.get()); ++x) {
            l_uint32 value = 0;
            pixGetPixel(line.get(), x, y, &value);
            pixSetPixel(line.get(), x, y, value / 2 + random() % noise);
        }
    }
    return line;
}

void start(tesseract::TessBaseAPI& engine, const std::string& languages) {
    engine.SetVariable("debug_file", "/dev/null");
    ASSERT_EQ(engine.Init(nullptr, languages.c_str(), tesseract::OEM_LSTM_ONLY), 0);
    engine.SetVariable("lstm_choice_mode", "1");
    engine.SetVariable("lstm_choice_iterations", "0");
    engine.SetPageSegMode(tesseract::PSM_RAW_LINE);
}

void expect_equal_choices(const std::string& languages, int lines) {
    tesseract::TessBaseAPI engine;
    ASSERT_NO_FATAL_FAILURE(start(engine, languages));
    std::mt19937 random(1);
    size_t compared = 0;
    for (int count = 0; count < lines; ++count) {
        const Pixels line = random_line(random);
        const Choices expected = choices_for(engine, *line, nullptr);
        for (const Kernels* kernels : usable_kernels())
            ASSERT_EQ(choices_for(engine, *line, kernels), expected) << languages << ", line " << count;
        compared += expected.size();
    }
    EXPECT_GT(compared, 10 * lines) << languages;
}

TEST(Network, GivesTesseractsProbabilitiesToTheLastBit) {
    expect_equal_choices("eng", 40);
}

TEST(Network, GivesThemInEveryInstalledLanguage) {
    tesseract::TessBaseAPI engine;
    start(engine, "eng");
    std::vector<std::string> languages;
    engine.GetAvailableLanguagesAsVector(&languages);
    std::erase(languages, "osd");
    for (const std::string& language : languages) expect_equal_choices(language, 4);
}

TEST(Network, KeepsSeveralLanguagesApart) {
    expect_equal_choices("eng+ell", 6);
}

TEST(Network, RunsInTesseractsPlace) {
    if (usable_kernels().empty()) GTEST_SKIP() << "the CPU lacks AVX2";
    Kernels blind = *usable_kernels().front();
    blind.pool = [](const int32_t*, const float*, size_t features, size_t pools, int8_t* out) {
        std::fill_n(out, features * pools, 0);
    };
    for (const char* language : {"eng", "ell"}) {
        tesseract::TessBaseAPI engine;
        start(engine, language);
        std::mt19937 random(1);
        const Pixels line = random_line(random);
        EXPECT_NE(choices_for(engine, *line, &blind), choices_for(engine, *line, nullptr)) << language;
    }
}

}  // namespace
}  // namespace windrow::network
