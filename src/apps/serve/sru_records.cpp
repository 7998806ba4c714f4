#include "apps/serve/sru_records.h"

#include <fmt/core.h>
#include <yaz/wrbuf.h>

#include <memory>

#include "apps/serve/cql.h"
#include "base/utf8.h"
#include "model/meta.h"

namespace windrow::apps {
namespace {

std::string element(std::string_view name, std::string_view text) {
    if (text.empty()) return {};
    const std::unique_ptr<wrbuf, decltype(&wrbuf_destroy)> escaped(wrbuf_alloc(), wrbuf_destroy);
    wrbuf_xmlputs(escaped.get(), fit_for_xml(text).c_str());
    return fmt::format("<{0}>{1}</{0}>", name, wrbuf_cstr(escaped.get()));
}

}  // namespace

std::string fit_for_xml(std::string_view text) {
    std::string fit = printable_text(escape_stray_bytes(text));
    for (const std::string_view non_character : {"\uFFFE", "\uFFFF"}) {
        for (size_t at = 0; (at = fit.find(non_character, at)) != std::string::npos;)
            fit.replace(at, non_character.size(), "\uFFFD");
    }
    return fit;
}

std::string make_dublin_core(const Item& item, std::string_view description) {
    const Meta meta = parse_meta(item.meta);
    const auto elements = [&](std::string_view name, std::string_view field) {
        std::string xml;
        for (const MetaField& each : meta) {
            if (each.name != field) continue;
            for (const std::string& value : each.values) xml += element(name, value);
        }
        return xml;
    };
    std::string xml = elements("dc:title", "title");
    xml += elements(xml.empty() ? "dc:title" : "dc:subject", "subject");
    if (xml.empty()) xml = element("dc:title", item.name());
    xml += elements("dc:creator", "author") + elements("dc:creator", "from");
    xml += element("dc:description", description) + elements("dc:date", "date");
    xml += element("dc:type", name_of(item.kind)) + element("dc:format", item.type);
    xml += element("dc:identifier", item.id.hex()) + elements("dc:identifier", "url");
    xml += element("dc:source", item.path);
    return fmt::format(R"(<srw_dc:dc xmlns:srw_dc="info:srw/schema/1/dc-schema" )"
                       R"(xmlns:dc="http://purl.org/dc/elements/1.1/">{}</srw_dc:dc>)",
                       xml);
}

std::string make_explain_record(std::string_view host, std::string_view title) {
    const size_t colon = host.ends_with(']') ? std::string_view::npos : host.rfind(':');
    std::string indexes;
    for (const ContextSet& set : context_sets)
        indexes += fmt::format(R"(<set name="{}" identifier="{}"/>)", set.prefix, set.identifier);
    for (const CqlIndex& index : cql_indexes) {
        const size_t dot = index.name.find('.');
        indexes += fmt::format(
            R"(<index sort="{2}"><title>{1}</title><map><name set="{0}">{1}</name></map></index>)",
            index.name.substr(0, dot), index.name.substr(dot + 1), index.fields == "date");
    }
    return fmt::format(
        R"(<explain xmlns="{}"><serverInfo protocol="SRU" version="1.2">{}{}<database>sru</database></serverInfo>)"
        R"(<databaseInfo>{}</databaseInfo><indexInfo>{}</indexInfo>)"
        R"(<schemaInfo><schema name="dc" identifier="{}"><title>Dublin Core</title></schema></schemaInfo>)"
        R"(<configInfo><default type="contextSet">dc</default><default type="numberOfRecords">{}</default>)"
        R"(<setting type="maximumRecords">{}</setting></configInfo></explain>)",
        explain_schema, element("host", host.substr(0, colon)),
        element("port", colon == std::string_view::npos ? "80" : host.substr(colon + 1)),
        element("title", title), indexes, dublin_core_schema, usual_sru_records, most_sru_records);
}

}  // namespace windrow::apps
