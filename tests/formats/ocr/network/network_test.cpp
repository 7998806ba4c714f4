#include <gmock/gmock.h>
#include <tesseract/baseapi.h>

#include <random>

#include "base/bytes.h"
#include "base/file.h"
#include "formats/ocr/network/model.h"
#include "formats/ocr/network/stand_in.h"
#include "formats/ocr/network/tesseract_private.h"
#include "formats/ocr/pixels.h"

namespace {

std::vector<float> decoded;

}  // namespace

// Tesseract hands all that the network gave to this function, which is replaced to keep a copy.
// NOLINTBEGIN(readability-identifier-naming): Tesseract's names.
namespace tesseract {

class UNICHARSET;

struct RecodeBeamSearch {
    void Decode(const NetworkIO& output, double ratio, double offset, double worst,
                const UNICHARSET* characters, int mode);
};

void RecodeBeamSearch::Decode(const NetworkIO& output, double ratio, double offset, double worst,
                              const UNICHARSET* characters, int mode) {
    const float* values = output.floats.values;
    decoded.insert(decoded.end(), values, values + ptrdiff_t{output.floats.rows} * output.floats.columns);
    windrow::formats::network::in_tesseract<void(RecodeBeamSearch*, const NetworkIO&, double, double, double,
                                                 const UNICHARSET*, int)>(
        "_ZN9tesseract16RecodeBeamSearch6DecodeERKNS_9NetworkIOEdddPKNS_10UNICHARSETEi")(
        this, output, ratio, offset, worst, characters, mode);
}

}  // namespace tesseract
// NOLINTEND(readability-identifier-naming)

namespace windrow::formats::network {
namespace {

std::vector<float> probabilities_for(tesseract::TessBaseAPI& engine, Pix& line, const Kernels* kernels) {
    const Kernels* usual = std::exchange(active_kernels(), kernels);
    engine.SetImage(&line);
    EXPECT_EQ(engine.Recognize(nullptr), 0);
    active_kernels() = usual;
    return std::exchange(decoded, {});
}

/// Letters at any size under noise, so that the network is seldom sure.
Pixels random_line(size_t size, std::mt19937& random) {
    std::string text;
    while (text.size() < size) text += random() % 6 == 0 ? ' ' : static_cast<char>('0' + random() % 43);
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

Kernels blind_kernels() {
    Kernels blind = *usable_kernels().front();
    blind.pool = [](const int32_t*, const float*, size_t features, size_t pools, int8_t* out) {
        std::fill_n(out, features * pools, 0);
    };
    return blind;
}

class Network : public testing::Test {
  protected:
    void SetUp() override {
        if (usable_kernels().empty()) GTEST_SKIP() << "the CPU lacks AVX2";
    }

    void start(const std::string& languages) {
        engine.SetVariable("debug_file", "/dev/null");
        ASSERT_EQ(engine.Init(nullptr, languages.c_str(), tesseract::OEM_LSTM_ONLY), 0);
        engine.SetPageSegMode(tesseract::PSM_RAW_LINE);
    }

    void expect_equal_probabilities(Pix& line) {
        const std::vector<float> expected = probabilities_for(engine, line, nullptr);
        ASSERT_FALSE(expected.empty());
        for (const Kernels* kernels : usable_kernels())
            EXPECT_TRUE(probabilities_for(engine, line, kernels) == expected) << pixGetWidth(&line);
    }

    tesseract::TessBaseAPI engine;
    std::mt19937 random{1};
};

TEST_F(Network, GivesTesseractsProbabilitiesToTheLastBit) {
    start("eng");
    for (size_t size = 2; size < 40; ++size) expect_equal_probabilities(*random_line(size, random));
}

TEST_F(Network, GivesThemForALongLine) {
    start("eng");
    // Tesseract itself answers for the first line.
    expect_equal_probabilities(*random_line(10, random));
    expect_equal_probabilities(*random_line(400, random));
}

// Hardly any image takes a state that far.
TEST_F(Network, BoundsACellsStateAsTesseractDoes) {
    constexpr size_t cells = outputs_in_tile;
    std::vector<int32_t> sums(gates * cells, 1000);
    sums[candidate_gate * cells] = -1000;
    const std::vector<float> scales(sums.size(), 1);
    for (const Kernels* kernels : usable_kernels()) {
        std::vector<float> states(cells);
        std::vector<int8_t> out(cells);
        for (int step = 0; step < 150; ++step)
            kernels->step(sums.data(), scales.data(), cells, 1, states.data(), out.data());
        EXPECT_EQ(states[0], -100);
        EXPECT_EQ(states[1], 100);
    }
}

TEST_F(Network, GivesThemForSeveralLanguagesAtOnce) {
    start("eng+ell");
    for (size_t size = 2; size < 8; ++size) expect_equal_probabilities(*random_line(size, random));
}

TEST_F(Network, StandsInAndGivesThemForEveryInstalledLanguage) {
    EXPECT_EQ(active_kernels(), usable_kernels().front());
    const Kernels blind = blind_kernels();
    start("eng");
    std::vector<std::string> languages;
    engine.GetAvailableLanguagesAsVector(&languages);
    std::erase(languages, "osd");
    for (const std::string& language : languages) {
        SCOPED_TRACE(language);
        start(language);
        const Pixels line = random_line(30, random);
        expect_equal_probabilities(*line);
        // Another language may have been installed by hand, with a model of another kind.
        if (language != "eng" && language != "ell") continue;
        EXPECT_FALSE(probabilities_for(engine, *line, &blind) == probabilities_for(engine, *line, nullptr));
    }
}

TEST_F(Network, StaysWithTesseractIfTheKernelsDifferOnTheFirstLine) {
    const Kernels blind = blind_kernels();
    start("eng");
    for (int count = 0; count < 2; ++count) {
        const Pixels line = random_line(30, random);
        EXPECT_TRUE(probabilities_for(engine, *line, &blind) == probabilities_for(engine, *line, nullptr));
    }
}

/// The network of a language file, which its specification follows.
std::string stored_network(const std::string& path) {
    constexpr size_t place_in_table = 17;
    const std::string file = read_file(path);
    const auto start = load<uint64_t>(&file[sizeof(int32_t) + place_in_table * sizeof(uint64_t)]);
    return file.substr(start, file.find("[1,36,0,1C", start) - sizeof(int32_t) - start);
}

TEST_F(Network, LeavesOtherModelsToTesseract) {
    start("eng");
    const std::string stored = stored_network(std::string(engine.GetDatapath()) + "eng.traineddata");
    ASSERT_TRUE(read_model(stored));
    const auto after = [&](std::string_view text) { return stored.find(text) + text.size(); };
    const auto changed = [&](size_t at, int byte) {
        return read_model(std::string(stored).replace(at, 1, 1, static_cast<char>(byte)));
    };
    // The first matrix has 16 rows of 9 weights and a bias.
    const size_t weights = after({"\x10\0\0\0\x0A\0\0\0", 8}) + 1;
    EXPECT_TRUE(changed(weights, -127));
    EXPECT_FALSE(changed(weights, -128));
    EXPECT_FALSE(changed(weights - 10, 0x80)) << "not quantised";
    EXPECT_FALSE(changed(weights + 160 + 4 + 7, 0xBF)) << "a negative scale";
    EXPECT_FALSE(changed(after("Softmax") + 10, 100)) << "other outputs than its matrix has";
    EXPECT_FALSE(changed(after("Maxpool") - 1, 'x')) << "another layer";
    EXPECT_FALSE(read_model(stored.substr(0, stored.size() - 1)));
}

}  // namespace
}  // namespace windrow::formats::network
