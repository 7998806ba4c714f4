#include <array>

#include "base/ascii.h"
#include "formats/packages/formats.h"

namespace windrow::formats {
namespace {

/// Whether an attribute may hold words, a name, a reference number or an address, rather than a setting.
bool is_worth_keeping(std::string_view prefix, std::string_view name, std::string_view value) {
    constexpr auto drawing =
        std::to_array<std::string_view>({"style", "class", "d", "points", "transform", "viewBox", "fill",
                                         "stroke", "x", "y", "width", "height"});
    return value.size() > 2 && value != "true" && value != "false" && !value.starts_with("data:") &&
           prefix != "xsi" && prefix != "xml" &&
           std::find(drawing.begin(), drawing.end(), name) == drawing.end();
}

/// Writes the text of any XML, each piece on the line that it has in the file.
class XmlTextReader : public XmlReader {
  public:
    explicit XmlTextReader(Sink& sink) : sink_(sink) {}

    void close() {
        finish();
        write_attributes();
        flush();
    }

  private:
    static constexpr size_t flush_size = size_t{64} << 10;

    void start(const Element& element) override {
        element.for_each_attribute(
            [&](std::string_view prefix, std::string_view name, const std::string& value) {
                if (is_worth_keeping(prefix, name, value)) attributes_.append(value).append(" ");
            });
        // Those of an element within a sentence wait for the end of the element that holds the sentence.
        if (prose_depth_ == 0 || attributes_.size() > flush_size) write_attributes();
        pass_tag();
    }

    void end(std::string_view /*name*/) override {
        if (depth() <= prose_depth_) {
            prose_depth_ = 0;
            write_attributes();
        }
        pass_tag();
    }

    void text(std::string_view text) override {
        if (prose_depth_ == 0 && !trim(text).empty()) prose_depth_ = depth();
        write(text);
    }

    void remark(std::string_view text) override {
        reach_line(line() - std::count(text.begin(), text.end(), '\n'));
        is_after_tag_ = true;
        write(text);
        is_after_tag_ = true;
    }

    void unparsed(std::string_view text) override { write(text); }

    void write_attributes() {
        if (attributes_.empty()) return;
        std::replace_if(attributes_.begin(), attributes_.end(), is_space, ' ');
        is_after_tag_ = true;
        write(attributes_);
        attributes_.clear();
    }

    void pass_tag() {
        is_after_tag_ = true;
        reach_line(line());
    }

    void reach_line(int64_t line) {
        if (line > line_) write(std::string(line - line_, '\n'));
    }

    void write(std::string_view text) {
        if (text.empty()) return;
        if (std::exchange(is_after_tag_, false) && !is_space(last_) && !is_space(text.front())) body_ += ' ';
        body_ += text;
        last_ = text.back();
        line_ += std::count(text.begin(), text.end(), '\n');
        if (body_.size() >= flush_size) flush();
    }

    void flush() {
        if (body_.empty()) return;
        if (!std::exchange(has_begun_, true)) sink_.begin_value(Field::body);
        sink_.text(body_);
        body_.clear();
    }

    Sink& sink_;
    std::string body_;
    bool has_begun_ = false;
    char last_ = '\n';
    int64_t line_ = 1;
    bool is_after_tag_ = false;
    /// That of the outermost open element with text of its own; else 0.
    size_t prose_depth_ = 0;
    std::string attributes_;
};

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

void parse_xml(const Input& input, Sink& sink) {
    XmlTextReader reader(sink);
    input.content.for_each_chunk([&](std::string_view bytes) { reader.feed(bytes); });
    reader.close();
}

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
