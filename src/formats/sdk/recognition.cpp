#include "formats/sdk/recognition.h"

#include <fmt/core.h>

#include "formats/sdk/registry.h"
#include "formats/sdk/result_slot.h"
#include "formats/sdk/text_sink.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

/// Enough to wait for another parser that has the same page, and then to draw and read it.
constexpr uint64_t seconds_for_page = 360;

}  // namespace

Slice Recognition::wanted_pages() const {
    if (input_.scope != Scope::pages) return {0, pages_};
    return {std::min(input_.slice.begin, pages_), std::min(input_.slice.end, pages_)};
}

std::string Recognition::read(uint64_t page, const Draw& draw) {
    if (!input_.settings->ocr.enabled)
        note({Status::pending, "it needs OCR, which is off; set ocr.enabled=true"});
    if (is_ruled_out_) return {};
    if (input_.scope != Scope::pages) sink_.expect_ocr(page, pages_);
    sink_.allow_seconds(seconds_for_page);
    try {
        std::string text = find_or_recognise(page, draw);
        found_text_ |= !text.empty();
        return text;
    } catch (const Trouble& trouble) {
        note(trouble.outcome());
        return {};
    }
}

std::string Recognition::find_or_recognise(uint64_t page, const Draw& draw) {
    const ParseSettings& settings = *input_.settings;
    const ResultSlot slot(input_.identity.empty() ? std::string() : settings.scratch,
                          ResultSlot::Table::pages,
                          fmt::format("{}{} {}\n", input_.identity, page, settings.ocr.languages));
    if (input_.scope != Scope::pages) {
        slot.take();
    } else if (!slot.try_to_take()) {
        return {};
    }
    if (std::optional<std::string> known = slot.find()) return std::move(*known);

    if (find_format(pixels_type) == nullptr) {
        throw Trouble(Status::pending,
                      "it needs OCR, which this build lacks; build with Tesseract and WINDROW_WITH_OCR=ON");
    }
    const Picture picture = draw();
    TextSink collector;
    parse_as_typed({.content = Content(picture.file),
                    .type = picture.type,
                    .slice = {picture.part},
                    .settings = &settings},
                   collector);
    // Trouble is not kept, so each parser must meet it for itself.
    if (picture.is_damaged) {
        note({Status::partial, fmt::format("a picture on page {} is damaged", page + 1)});
    } else {
        slot.keep(collector.lines);
    }
    return std::move(collector.lines);
}

void Recognition::note(const Outcome& trouble) {
    is_ruled_out_ |= trouble.status == Status::pending;
    if (outcome_.ok()) outcome_ = trouble;
}

void Recognition::finish() {
    if (found_text_) sink_.value(Field::flag, flags::ocr);
    if (!outcome_.ok()) throw Trouble(outcome_.status, outcome_.reason);
}

}  // namespace windrow::formats
