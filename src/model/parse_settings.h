#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "model/schema.h"

namespace windrow::inline model {

/// A program that prints the text of a file of one media type.
struct Converter {
    std::string type;
    /// Run without a shell. An argument "{}" stands for the file.
    std::vector<std::string> command;

    auto members() { return std::tie(type, command); }
};

struct OcrSettings {
    bool enabled = false;
    /// Tesseract's names, joined by '+'.
    std::string languages;
    /// Within a message, an image with fewer pixels is left pending.
    uint64_t least_pixels_in_mail = 0;

    auto members() { return std::tie(enabled, languages, least_pixels_in_mail); }
};

/// What a job tells its formats.
struct ParseSettings {
    OcrSettings ocr;
    std::vector<Converter> converters;
    /// UTF-8. They must reach no reason, text, file or command line.
    std::vector<std::string> passwords;
    /// A private folder that all ranks share, and that is removed when the job ends.
    std::string scratch;
    /// A program and its arguments, to which each item's text is shown.
    std::vector<std::string> annotator;
    /// In a job's settings, NAME or NAME=VALUE. A parser gets only the second form.
    std::vector<std::string> annotator_environment = {};
    Schema schema;
    /// The canonical paths of the folders in which the job reads every file. A reader may leave part of its
    /// work to another file only if that lies in one of these.
    std::vector<std::string> whole_folders = {};

    auto members() {
        return std::tie(ocr, converters, passwords, scratch, annotator, annotator_environment, schema,
                        whole_folders);
    }
};

}  // namespace windrow::inline model
