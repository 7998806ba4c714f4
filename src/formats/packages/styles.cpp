#include "formats/packages/styles.h"

#include "base/ascii.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

/// `%1` stands for the number of the first level.
std::string without_numbers(std::string label) {
    for (size_t at = label.find('%'); at != std::string::npos; at = label.find('%', at + 1)) {
        if (is_digit(label[at + 1])) label[at] = label[at + 1] = ' ';
    }
    return label;
}

}  // namespace

bool is_off(std::string_view value) {
    return value == "0" || value == "false" || value == "off";
}

void WordDefinitions::take(const Element& element) {
    const std::string_view name = element.name;
    const auto open_list = [&](std::string list_name) {
        list_name_ = std::move(list_name);
        list_ = &sheet_.define_list(list_name_);
        style_ = nullptr;
    };
    if (name == "style") {
        style_ = &sheet_.define_style(element.text("styleId"));
        list_ = nullptr;
    } else if (name == "abstractNum" || name == "listDef") {
        open_list("abstract " + element.text("abstractNumId") + element.text("listDefId"));
    } else if (name == "num" || name == "list") {
        open_list(element.text("numId") + element.text("ilfo"));
    } else if (style_ != nullptr) {
        take_in_style(element);
    } else if (list_ != nullptr) {
        take_in_list(element);
    }
}

void WordDefinitions::take_in_style(const Element& element) {
    const std::string_view name = element.name;
    if (name == "basedOn") style_->base = element.text("val");
    if (name == "vanish") style_->is_hidden = !is_off(element["val"]);
    if (name == "numId" || name == "ilfo") style_->list = element.text("val");
    if (name == "ilvl") style_->level = number_in<unsigned>(element["val"]);
}

void WordDefinitions::take_in_list(const Element& element) {
    const std::string_view name = element.name;
    if (name == "abstractNumId" || name == "ilst") list_->base = "abstract " + element.text("val");
    // Lists share their levels through the name of a style.
    if (name == "numStyleLink") list_->base = "style " + element.text("val");
    if (name == "styleLink") sheet_.define_list("style " + element.text("val")).base = list_name_;
    if (name == "lvl") {
        level_ = number_in<unsigned>(element["ilvl"]);
        is_bullet_ = false;
    }
    if (name == "numFmt" || name == "nfc") is_bullet_ = element["val"] == "bullet" || element["val"] == "23";
    if (name == "lvlText") list_->labels[level_] = is_bullet_ ? "" : without_numbers(element.text("val"));
}

void OpenDocumentDefinitions::take(const Element& element) {
    const std::string_view name = element.name;
    // These have a display of their own, and follow the styles.
    if (name == "page-layout" || name == "page-master" || name == "master-page") style_ = nullptr;
    if (name == "style" || name == "default-style") {
        const std::string_view family = element["family"];
        const bool can_hide =
            family == "paragraph" || family == "text" || family == "table" || family == "drawing-page";
        style_ = can_hide ? &sheet_.define_style(scoped(element, "name")) : nullptr;
        if (style_ != nullptr) style_->base = scoped(element, "parent-style-name");
    } else if (name == "list-style" || name == "outline-style") {
        list_ = &sheet_.define_list(name == "list-style" ? scoped(element, "name") : outline);
        style_ = nullptr;
    } else if (name == "list-level-style-number" || name == "outline-level-style") {
        if (list_ == nullptr) return;
        list_->labels[number_in<unsigned>(element["level"])] =
            element.text("num-prefix") + ' ' + element.text("num-suffix");
    } else if (style_ != nullptr && !element["display"].empty()) {
        style_->is_hidden = element["display"] == "none" || element["display"] == "false";
    } else if (style_ != nullptr && !element["visibility"].empty()) {
        style_->is_hidden = element["visibility"] == "hidden";
    }
}

std::string OpenDocumentDefinitions::scoped(const Element& element, std::string_view attribute) const {
    return element[attribute].empty() ? "" : scopes_.back() + element.text(attribute);
}

}  // namespace windrow::formats
