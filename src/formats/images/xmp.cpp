#include "formats/images/xmp.h"

#include <libxml/parser.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

#include "model/field_table.h"

namespace windrow::formats {
namespace {

using XmlDocument = std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)>;

struct Property {
    /// How the namespace starts.
    std::string_view space;
    /// Between spaces. Empty stands for all.
    std::string_view names;
    Field field;
};

constexpr std::string_view dublin_core = "http://purl.org/dc/elements/1.1/";
constexpr std::string_view basic = "http://ns.adobe.com/xap/1.0/";
constexpr std::string_view photoshop = "http://ns.adobe.com/photoshop/1.0/";
constexpr std::string_view exif = "http://ns.adobe.com/exif/1.0/";

constexpr auto properties = std::to_array<Property>({
    {dublin_core, " title ", Field::title},
    {dublin_core, " creator ", Field::author},
    {dublin_core, " date ", Field::date},
    {dublin_core, " description subject rights publisher contributor coverage source ", Field::body},
    {basic, " CreateDate ", Field::document_created},
    {basic, " ModifyDate ", Field::document_modified},
    {basic, " Label Nickname Owner UsageTerms ", Field::body},
    {photoshop, " DateCreated ", Field::document_created},
    {photoshop, " Headline Instructions Credit Source CaptionWriter City State Country LayerText ",
     Field::body},
    {exif, " DateTimeOriginal ", Field::document_created},
    {exif, " UserComment ", Field::body},
    {"http://ns.adobe.com/tiff/1.0/", " ImageDescription Make Model ", Field::body},
    {"http://ns.adobe.com/pdf/1.3/", " Keywords ", Field::body},
    {"http://ns.adobe.com/pdfx/1.3/", "", Field::body},
    {"http://iptc.org/std/", "", Field::body},
    {"http://www.metadataworkinggroup.com/schemas/regions/", " Name Description ", Field::body},
    {"http://ns.microsoft.com/photo/", " PersonDisplayName LastKeywordXMP ", Field::body},
});

std::string_view view(const xmlChar* text) {
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// libxml2 bounds the depth of the tree, and with these options reads no entity or DTD from elsewhere.
XmlDocument parse_xml(std::string_view xml) {
    constexpr int options =
        XML_PARSE_RECOVER | XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
    const auto size = static_cast<int>(std::min<size_t>(xml.size(), INT_MAX));
    return {xmlReadMemory(xml.data(), size, nullptr, nullptr, options), xmlFreeDoc};
}

const Property* find_property(const xmlNs* space, const xmlChar* name) {
    if (space == nullptr) return nullptr;
    const std::string spaced = " " + std::string(view(name)) + " ";
    for (const Property& property : properties) {
        if (view(space->href).starts_with(property.space) &&
            (property.names.empty() || property.names.find(spaced) != std::string_view::npos))
            return &property;
    }
    return nullptr;
}

void read_properties(const xmlNode* node, const Property* enclosing, Description& description) {
    for (; node != nullptr; node = node->next) {
        if (node->type == XML_TEXT_NODE && enclosing != nullptr) {
            if (built_in_info(enclosing->field).indexing == Indexing::date) {
                description.add_date(enclosing->field, view(node->content));
            } else {
                description.add(enclosing->field, view(node->content));
            }
        }
        if (node->type != XML_ELEMENT_NODE) continue;
        for (const xmlAttr* attribute = node->properties; attribute != nullptr; attribute = attribute->next)
            read_properties(attribute->children, find_property(attribute->ns, attribute->name), description);
        const Property* own = find_property(node->ns, node->name);
        read_properties(node->children, own != nullptr ? own : enclosing, description);
    }
}

bool holds_no_words(const xmlNode& element) {
    const std::string_view name = view(element.name);
    if (name == "script" || name == "image" || name == "style") return true;
    for (const xmlAttr* attribute = element.properties; attribute != nullptr; attribute = attribute->next) {
        if (view(attribute->name) == "contentType" && attribute->children != nullptr &&
            view(attribute->children->content).starts_with("image/"))
            return true;
    }
    return false;
}

void collect_text(const xmlNode* node, std::string& text) {
    for (; node != nullptr; node = node->next) {
        if (node->type == XML_TEXT_NODE && xmlIsBlankNode(node) == 0) {
            text += view(node->content);
        } else if (!text.empty() && text.back() != '\n' && node->type == XML_TEXT_NODE) {
            text += ' ';
        }
        if (node->type != XML_ELEMENT_NODE || holds_no_words(*node)) continue;
        collect_text(node->children, text);
        const std::string_view name = view(node->name);
        const bool is_inline = name == "span" || name == "b" || name == "i" || name == "a";
        if (!is_inline && !text.empty() && text.back() != '\n') text += '\n';
    }
}

}  // namespace

void read_xmp(std::string_view packet, Description& description) {
    if (const XmlDocument document = parse_xml(packet))
        read_properties(document->children, nullptr, description);
}

void read_xml_text(std::string_view xml, Description& description) {
    std::string text;
    if (const XmlDocument document = parse_xml(xml)) collect_text(document->children, text);
    description.add(Field::body, text);
}

}  // namespace windrow::formats
