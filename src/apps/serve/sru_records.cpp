#include "apps/serve/sru_records.h"

#include <fmt/core.h>

#include "apps/serve/cql.h"
#include "apps/serve/dublin_core.h"

namespace windrow::apps {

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
        explain_schema, xml_element("host", host.substr(0, colon)),
        xml_element("port", colon == std::string_view::npos ? "80" : host.substr(colon + 1)),
        xml_element("title", title), indexes, dublin_core_schema, usual_sru_records, most_sru_records);
}

}  // namespace windrow::apps
