#include "formats/ocr/engine.h"

#include <fmt/core.h>
#include <tesseract/baseapi.h>
#include <tesseract/resultiterator.h>

#include <algorithm>
#include <sstream>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "model/status.h"

namespace windrow::formats {
namespace {

using Engine = tesseract::TessBaseAPI;

std::unique_ptr<Engine> start_engine(const std::string& languages) {
    auto engine = std::make_unique<Engine>();
    engine->SetVariable("debug_file", "/dev/null");
    if (engine->Init(nullptr, languages.c_str(), tesseract::OEM_LSTM_ONLY) != 0) return nullptr;
    // It would read each doubtful line again as light on dark.
    engine->SetVariable("tessedit_do_invert", "0");
    return engine;
}

Engine& engine_for(const std::string& languages) {
    // Never destroyed, as at exit Tesseract's own statics may go first.
    static Engine* engine = nullptr;
    static std::string loaded_for;
    if (engine != nullptr && loaded_for == languages) return *engine;

    std::unique_ptr<Engine> started = start_engine(languages);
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

RecognisedText read(Engine& engine, Pix& page, tesseract::PageSegMode mode) {
    constexpr float likely_confidence = 40;
    constexpr float sure_confidence = 75;
    constexpr size_t shortest_counted = 3;
    engine.SetPageSegMode(mode);
    engine.SetImage(&page);
    if (engine.Recognize(nullptr) != 0) throw Trouble(Status::partial, "Tesseract failed on a page");
    RecognisedText reading{std::string(trim(take_string(engine.GetUTF8Text())))};
    if (const std::unique_ptr<tesseract::ResultIterator> word{engine.GetIterator()}) {
        do {
            const size_t size = trim(take_string(word->GetUTF8Text(tesseract::RIL_WORD))).size();
            if (size == 0) continue;
            Rectangle& box = reading.words.emplace_back();
            word->BoundingBox(tesseract::RIL_WORD, &box.left, &box.top, &box.right, &box.bottom);
            const float confidence = word->Confidence(tesseract::RIL_WORD);
            if (confidence >= (size < shortest_counted ? sure_confidence : likely_confidence))
                reading.likely_size += size;
            if (size < shortest_counted) continue;
            reading.size += size;
            if (confidence >= sure_confidence) reading.sure_size += size;
        } while (word->Next(tesseract::RIL_WORD));
    }
    engine.Clear();
    return reading;
}

}  // namespace

RecognisedText read_layout(Pix& page, const std::string& languages) {
    return read(engine_for(languages), page, tesseract::PSM_AUTO);
}

RecognisedText read_line(Pix& line, const std::string& languages) {
    return read(engine_for(languages), line, tesseract::PSM_RAW_LINE);
}

}  // namespace windrow::formats
