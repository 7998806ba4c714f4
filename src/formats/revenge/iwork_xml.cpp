#include "formats/revenge/iwork_xml.h"

#include <libxml/xmlreader.h>

#include <algorithm>

#include "base/time.h"
#include "formats/sdk/names.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

std::string_view view_of(const xmlChar* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// Templates, and the sample text in them, are no part of the document.
bool is_template(std::string_view name) {
    return name.ends_with("prototypes") || name.starts_with("ghost-text") || name == "theme-list" ||
           name == "stylesheet";
}

class XmlScanner {
  public:
    XmlScanner(std::string_view xml, bool with_values, Collector& collector)
        : reader_(xmlReaderForMemory(xml.data(), static_cast<int>(xml.size()), nullptr, nullptr,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING),
                  xmlFreeTextReader),
          with_values_(with_values),
          collector_(collector) {}

    bool read() {
        int result = reader_ ? xmlTextReaderRead(reader_.get()) : -1;
        while (result == 1) {
            const int type = xmlTextReaderNodeType(reader_.get());
            const std::string_view name = view_of(xmlTextReaderConstLocalName(reader_.get()));
            const bool is_skipped = type == XML_READER_TYPE_ELEMENT && is_template(name);
            if (type == XML_READER_TYPE_ELEMENT && !is_skipped) {
                start(name);
            } else if (type == XML_READER_TYPE_END_ELEMENT) {
                end(name);
            } else if (type != XML_READER_TYPE_COMMENT && !paragraphs_.empty()) {
                paragraphs_.back() += view_of(xmlTextReaderConstValue(reader_.get()));
            }
            result = is_skipped ? xmlTextReaderNext(reader_.get()) : xmlTextReaderRead(reader_.get());
        }
        return result == 0;
    }

  private:
    static bool holds_labels(std::string_view name) {
        return is_one_of(name, {"chart-column_names", "chart-row_names", "metadata"});
    }

    std::string attribute(const char* name) const {
        xmlChar* value = xmlTextReaderGetAttribute(reader_.get(), reinterpret_cast<const xmlChar*>(name));
        std::string text(view_of(value));
        xmlFree(value);
        return text;
    }

    void start(std::string_view name) {
        const bool is_empty = xmlTextReaderIsEmptyElement(reader_.get()) == 1;
        if (name == "p" && !is_empty) paragraphs_.emplace_back();
        if (holds_labels(name) && !is_empty) is_among_labels_ = true;
        if (!paragraphs_.empty() && (name == "tab" || name.ends_with("br"))) paragraphs_.back() += ' ';
        if (is_one_of(name, {"chart-name", "category-title", "value-title"}) ||
            (is_among_labels_ && name == "string"))
            collector_.add_missed(attribute("sfa:string"));
        if (name == "ct") collector_.add_missed(attribute("sfa:s"));
        if (name == "workspace") collector_.add_missed(attribute("ls:workspace-name"));
        if (name == "tabular-model") collector_.add_missed(attribute("sf:name"));
        if (name == "date" && !date_name_.empty()) collector_.prose.property(date_name_, attribute("sf:val"));
        date_name_ = name == "SLCreationDateProperty"       ? "created"
                     : name == "SLLastModifiedDateProperty" ? "modified"
                                                            : "";
        if (with_values_) add_value();
    }

    void add_value() {
        constexpr int64_t start_of_2001 = 978'307'200;
        collector_.add_missed(tidy_number(attribute("sf:v")));
        if (const std::string date = attribute("sf:cell-date"); !date.empty())
            collector_.add_missed(format_utc(start_of_2001 + number_in<int32_t>(date)).substr(0, 10));
    }

    void end(std::string_view name) {
        if (holds_labels(name)) is_among_labels_ = false;
        if (name != "p" || paragraphs_.empty()) return;
        collector_.add_missed(paragraphs_.back());
        paragraphs_.pop_back();
    }

    std::unique_ptr<xmlTextReader, void (*)(xmlTextReader*)> reader_;
    bool with_values_;
    Collector& collector_;
    std::vector<std::string> paragraphs_;
    bool is_among_labels_ = false;
    /// If the last element announced one of the document's dates, its name as a property.
    std::string_view date_name_;
};

}  // namespace

bool add_missed_xml_text(std::string_view xml, bool with_values, Collector& collector) {
    return XmlScanner(xml, with_values, collector).read();
}

}  // namespace windrow::formats
