#include "extract/source/s3/xml.h"

#include <expat.h>

#include <algorithm>
#include <memory>

namespace windrow::extract::s3 {

Xml::Xml(std::string_view bytes) {
    struct Reading {
        std::vector<Element> open;
        std::vector<Element> ended;
    } reading;
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr),
                                                                              XML_ParserFree);
    XML_SetUserData(parser.get(), &reading);
    XML_SetStartElementHandler(parser.get(), [](void* data, const char* name, const char** /*attributes*/) {
        constexpr size_t longest_path = 200;
        std::vector<Element>& open = static_cast<Reading*>(data)->open;
        open.push_back({open.size() < 2 ? name : open.back().path.substr(0, longest_path) + '/' + name});
    });
    XML_SetCharacterDataHandler(parser.get(), [](void* data, const char* text, int size) {
        static_cast<Reading*>(data)->open.back().text.append(text, size);
    });
    XML_SetEndElementHandler(parser.get(), [](void* data, const char* /*name*/) {
        Reading& state = *static_cast<Reading*>(data);
        state.ended.push_back(std::move(state.open.back()));
        state.open.pop_back();
    });
    // S3 sends spaces to keep a slow request alive.
    bytes.remove_prefix(std::min(bytes.find('<'), bytes.size()));
    if (XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), XML_TRUE) == XML_STATUS_OK)
        elements_ = std::move(reading.ended);
}

std::string Xml::text(std::string_view path) const {
    const auto found = std::ranges::find(elements_, path, &Element::path);
    return found == elements_.end() ? std::string() : found->text;
}

}  // namespace windrow::extract::s3
