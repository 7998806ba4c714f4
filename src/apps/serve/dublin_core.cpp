#include "apps/serve/dublin_core.h"

#include <fmt/core.h>
#include <yaz/marcdisp.h>
#include <yaz/wrbuf.h>

#include <array>
#include <memory>
#include <utility>

#include "base/utf8.h"
#include "model/meta.h"

namespace windrow::apps {
namespace {

using Buffer = std::unique_ptr<wrbuf, decltype(&wrbuf_destroy)>;

std::string write_elements(const DublinCore& record) {
    std::string xml;
    for (const auto& [name, text] : record) xml += xml_element(fmt::format("dc:{}", name), text);
    return xml;
}

struct MarcField {
    std::string_view element;
    const char* tag;
    const char* indicators;
    char subfield;
};

/// After the Library of Congress's crosswalk from unqualified Dublin Core, in the order of the tags.
constexpr auto marc_fields = std::to_array<MarcField>({
    {"identifier", "024", "8 ", 'a'},
    {"title", "245", "00", 'a'},
    {"date", "260", "  ", 'c'},
    {"description", "520", "  ", 'a'},
    {"subject", "653", "  ", 'a'},
    {"type", "655", " 4", 'a'},
    {"creator", "720", "  ", 'a'},
    {"source", "786", "0 ", 'n'},
    {"format", "856", "  ", 'q'},
});

}  // namespace

std::string fit_for_xml(std::string_view text) {
    std::string fit = printable_text(escape_stray_bytes(text));
    for (const std::string_view non_character : {"\uFFFE", "\uFFFF"}) {
        for (size_t at = 0; (at = fit.find(non_character, at)) != std::string::npos;)
            fit.replace(at, non_character.size(), "\uFFFD");
    }
    return fit;
}

std::string escape_xml(std::string_view text) {
    const Buffer escaped(wrbuf_alloc(), wrbuf_destroy);
    wrbuf_xmlputs(escaped.get(), fit_for_xml(text).c_str());
    return wrbuf_cstr(escaped.get());
}

std::string xml_element(std::string_view name, std::string_view text) {
    return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>", name, escape_xml(text));
}

DublinCore describe_item(const Item& item, std::string_view description) {
    const Meta meta = parse_meta(item.meta);
    DublinCore record;
    const auto add = [&](std::string_view name, std::string_view text) {
        if (!text.empty()) record.push_back({name, std::string(text)});
    };
    const auto add_field = [&](std::string_view name, std::string_view field) {
        for (const MetaField& each : meta) {
            if (each.name != field) continue;
            for (const std::string& value : each.values) add(name, value);
        }
    };
    add_field("title", "title");
    add_field(record.empty() ? "title" : "subject", "subject");
    if (record.empty()) add("title", item.name());
    add_field("creator", "author");
    add_field("creator", "from");
    add("description", description);
    add_field("date", "date");
    add("type", name_of(item.kind));
    add("format", item.type);
    add("identifier", item.id.hex());
    add_field("identifier", "url");
    add("source", item.path);
    return record;
}

std::string to_sru_xml(const DublinCore& record) {
    return fmt::format(R"(<srw_dc:dc xmlns:srw_dc="info:srw/schema/1/dc-schema" )"
                       R"(xmlns:dc="http://purl.org/dc/elements/1.1/">{}</srw_dc:dc>)",
                       write_elements(record));
}

std::string to_oai_xml(const DublinCore& record) {
    return fmt::format(R"(<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" )"
                       R"(xmlns:dc="http://purl.org/dc/elements/1.1/" )"
                       R"(xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
                       R"(xsi:schemaLocation="http://www.openarchives.org/OAI/2.0/oai_dc/ )"
                       R"(http://www.openarchives.org/OAI/2.0/oai_dc.xsd">{}</oai_dc:dc>)",
                       write_elements(record));
}

std::string to_plain_text(const DublinCore& record) {
    std::string lines;
    for (const auto& [name, text] : record)
        lines += fmt::format("{}: {}\n", name, printable_line(escape_stray_bytes(text)));
    return lines;
}

std::string to_marc(const DublinCore& record) {
    // ISO 2709 has four digits for a field's length, and five for a record's.
    constexpr size_t longest_field = 9'000;
    constexpr size_t longest_record = 90'000;
    constexpr size_t overhead_of_field = 20;
    const std::unique_ptr<yaz_marc_t_, decltype(&yaz_marc_destroy)> marc(yaz_marc_create(), yaz_marc_destroy);
    int ignored = 0;
    yaz_marc_set_leader(marc.get(), "00000nam a22000003u 4500", &ignored, &ignored, &ignored, &ignored,
                        &ignored, &ignored);
    size_t size = 0;
    for (const MarcField& field : marc_fields) {
        bool is_first = true;
        for (const auto& [name, text] : record) {
            if (name != field.element) continue;
            std::string value = field.subfield + printable_line(escape_stray_bytes(text));
            if (value.size() > longest_field) value.resize(character_start(value, longest_field));
            if (size + value.size() > longest_record) break;
            size += value.size() + overhead_of_field;
            // Field 245 cannot repeat.
            const bool is_other_title = !std::exchange(is_first, false) && name == "title";
            yaz_marc_add_datafield(marc.get(), is_other_title ? "246" : field.tag,
                                   is_other_title ? "33" : field.indicators, 2);
            yaz_marc_add_subfield(marc.get(), value.data(), value.size());
        }
    }
    const Buffer bytes(wrbuf_alloc(), wrbuf_destroy);
    yaz_marc_write_iso2709(marc.get(), bytes.get());
    return {wrbuf_buf(bytes.get()), wrbuf_len(bytes.get())};
}

}  // namespace windrow::apps
