#include "formats/recognition.h"

#include "formats/registry.h"
#include "model/parse_settings.h"

namespace windrow {
namespace {

struct TextCollector : Sink {
    explicit TextCollector(Sink& item_sink) : item(item_sink) {}

    void begin_value(Field /*field*/) override {}
    void text(std::string_view utf8) override { collected += utf8; }
    void begin_child(const Child& /*child*/) override {}
    void child_bytes(std::string_view /*bytes*/) override {}
    void end_child(const Outcome& /*outcome*/) override {}
    void allow_seconds(uint64_t seconds) override { item.allow_seconds(seconds); }

    Sink& item;
    std::string collected;
};

}  // namespace

bool Recognition::is_possible() {
    if (!input_.settings->ocr.enabled) {
        note({Status::pending, "it needs OCR, which is off; set ocr.enabled=true"});
    } else if (find_format(pixels_type) == nullptr) {
        note({Status::pending,
              "it needs OCR, which this build lacks; build with Tesseract and WINDROW_WITH_OCR=ON"});
    }
    return !is_ruled_out_;
}

std::string Recognition::read(std::string_view image, uint64_t tiff_directory) {
    TextCollector collector(sink_);
    try {
        parse_as_typed({.content = Content(image),
                        .type = pixels_type,
                        .slice = {tiff_directory},
                        .settings = input_.settings},
                       collector);
    } catch (const Trouble& trouble) {
        note(trouble.outcome());
    }
    found_text_ |= !collector.collected.empty();
    return std::move(collector.collected);
}

void Recognition::note(const Outcome& trouble) {
    is_ruled_out_ |= trouble.status == Status::pending;
    if (outcome_.ok()) outcome_ = trouble;
}

void Recognition::finish() {
    if (found_text_) sink_.value(Field::flag, flags::ocr);
    if (!outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
}

}  // namespace windrow
