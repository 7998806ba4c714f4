#include "formats/ocr/engine.h"

#include <fmt/core.h>
#include <tesseract/baseapi.h>
#include <tesseract/resultiterator.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "model/status.h"

namespace windrow {
namespace {

using Engine = tesseract::TessBaseAPI;

struct Reading {
    std::string text;
    /// The bytes of all words but the shortest, which any smudge can pass for, and of those that are sure.
    size_t size = 0;
    size_t sure_size = 0;

    /// Text read the wrong way up has hardly a sure word, while names and codes alone leave many in doubt.
    bool is_convincing() const { return sure_size * 5 > size * 2; }
};

std::unique_ptr<Engine> start_engine(const std::string& languages, tesseract::OcrEngineMode mode) {
    auto engine = std::make_unique<Engine>();
    engine->SetVariable("debug_file", "/dev/null");
    if (engine->Init(nullptr, languages.c_str(), mode) != 0) engine.reset();
    return engine;
}

Engine& engine_for(const std::string& languages) {
    // Never destroyed, as at exit Tesseract's own statics may go first.
    static Engine* engine = nullptr;
    static std::string loaded_for;
    if (engine != nullptr && loaded_for == languages) return *engine;

    std::unique_ptr<Engine> started = start_engine(languages, tesseract::OEM_LSTM_ONLY);
    std::vector<std::string> loaded;
    if (started) started->GetLoadedLanguagesAsVector(&loaded);
    // Tesseract is content if any one language loads.
    std::istringstream wanted(languages);
    for (std::string language; std::getline(wanted, language, '+');) {
        if (std::find(loaded.begin(), loaded.end(), language) != loaded.end()) continue;
        std::string package = "tesseract-ocr-" + to_lower(language);
        std::replace(package.begin(), package.end(), '_', '-');
        throw Trouble(Status::pending,
                      fmt::format("OCR lacks the language \"{}\"; install {} or change ocr.languages",
                                  language, package));
    }
    if (!started) throw Trouble(Status::pending, "OCR has no language; set ocr.languages");
    delete std::exchange(engine, started.release());
    loaded_for = languages;
    return *engine;
}

std::string take_string(const char* made) {
    const std::unique_ptr<const char[]> owned(made);
    return owned ? owned.get() : "";
}

Reading read(Engine& engine, Pix& page, tesseract::PageSegMode mode) {
    constexpr float sure_confidence = 75;
    constexpr size_t shortest_counted = 3;
    engine.SetPageSegMode(mode);
    engine.SetImage(&page);
    if (engine.Recognize(nullptr) != 0) throw Trouble(Status::partial, "Tesseract failed on a page");
    Reading reading{std::string(trim(take_string(engine.GetUTF8Text())))};
    if (const std::unique_ptr<tesseract::ResultIterator> word{engine.GetIterator()}) {
        do {
            const size_t size = trim(take_string(word->GetUTF8Text(tesseract::RIL_WORD))).size();
            if (size < shortest_counted) continue;
            reading.size += size;
            if (word->Confidence(tesseract::RIL_WORD) >= sure_confidence) reading.sure_size += size;
        } while (word->Next(tesseract::RIL_WORD));
    }
    engine.Clear();
    return reading;
}

/// The clockwise quarter turns that set the page upright, if it has enough characters to tell.
std::optional<int> detect_turns(Pix& page) {
    constexpr float least_confidence = 3;
    static Engine* const detector = start_engine("osd", tesseract::OEM_TESSERACT_ONLY).release();
    if (detector == nullptr) return std::nullopt;
    int degrees = 0;
    float confidence = 0;
    detector->SetPageSegMode(tesseract::PSM_OSD_ONLY);
    detector->SetImage(&page);
    detector->SetSourceResolution(300);
    const bool found = detector->DetectOrientationScript(&degrees, &confidence, nullptr, nullptr);
    detector->Clear();
    if (!found || confidence < least_confidence) return std::nullopt;
    return (4 - degrees / 90) % 4;
}

}  // namespace

std::string recognise(Pix& page, const std::string& languages) {
    constexpr uint64_t most_pixels_of_label = 1'000'000;
    Engine& engine = engine_for(languages);
    tesseract::PageSegMode mode = tesseract::PSM_AUTO;
    Reading best = read(engine, page, mode);
    if (best.text.empty()) {
        // The search for columns finds nothing in an image that is just a word or two.
        if (count_pixels(page) > most_pixels_of_label) return {};
        mode = tesseract::PSM_SINGLE_BLOCK;
        best = read(engine, page, mode);
    }
    // Most pages are upright, and need not pay for finding that out.
    if (!best.text.empty() && !best.is_convincing()) {
        const std::optional<int> detected = detect_turns(page);
        for (const int turns : {2, 1, 3}) {
            if (detected && turns != *detected) continue;
            Reading turned = read(engine, *own(pixRotateOrth(&page, turns)), mode);
            if (turned.sure_size > best.sure_size) best = std::move(turned);
            if (best.is_convincing()) break;
        }
    }
    // Foliage and textures read as words, but never as sure ones.
    return best.sure_size > 0 ? best.text : std::string();
}

}  // namespace windrow
