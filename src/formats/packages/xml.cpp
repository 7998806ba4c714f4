#include "formats/packages/formats.h"

namespace windrow::formats {
namespace {

class RootReader : public XmlReader {
  public:
    std::string type = "application/xml";

  private:
    void start(const Element& root) override {
        skip_element();
        if (root.name == "wordDocument" && root.is_in("/wordml")) type = "application/vnd.ms-wordml";
        if (root.name == "package" && root.is_in("/xmlPackage")) type = "application/vnd.ms-xmlpackage";
        if (root.name == "Workbook" && root.is_in("office:spreadsheet"))
            type = "application/vnd.ms-spreadsheetml";
        if (root.name == "document" && root.is_in("opendocument:xmlns:office"))
            type = "application/vnd.oasis.opendocument.flat";
    }
};

}  // namespace

std::string refine_xml(const Content& content) {
    // Roots with dozens of namespaces are a few KB long.
    constexpr size_t head_size = size_t{8} << 10;
    RootReader reader;
    try {
        std::string buffer;
        reader.feed(content.read(0, head_size, buffer));
        reader.finish();
    } catch (const Trouble&) {
        return "application/xml";  // Parsing it reports the trouble.
    }
    return reader.type;
}

}  // namespace windrow::formats
