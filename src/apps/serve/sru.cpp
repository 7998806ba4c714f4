#include "apps/serve/sru.h"

#include <fmt/core.h>
#include <yaz/srw.h>

#include <algorithm>

#include "apps/serve/cql.h"
#include "apps/serve/dublin_core.h"
#include "apps/serve/sru_records.h"
#include "base/ascii.h"
#include "search/overview.h"

namespace windrow::apps {
namespace {

std::string_view view(const char* text) {
    return text == nullptr ? "" : text;
}

std::string encode_uri_component(const std::string& text) {
    std::string encoded(3 * text.size() + 1, '\0');
    yaz_encode_uri_component(encoded.data(), text.c_str());
    return encoded.c_str();
}

/// One request and its response, which YAZ decodes and encodes. All that they point to lies in its two
/// streams.
class Exchange {
  public:
    explicit Exchange(const Request& request) : host_(request.host) {
        std::string path = "/sru";
        for (const auto& [name, value] : request.parameters) {
            path += path.size() == 4 ? '?' : '&';
            path += encode_uri_component(name) + '=' + encode_uri_component(value);
        }
        Z_HTTP_Request http{.method = keep(request.method == "HEAD" ? "GET" : request.method),
                            .path = keep(path),
                            .content_buf = keep(request.body),
                            .content_len = static_cast<int>(request.body.size())};
        z_HTTP_header_add(memory(), &http.headers, "Content-Type", request.content_type.c_str());
        char* charset = nullptr;
        if (yaz_sru_decode(&http, &asked_, &envelope_, input_.get(), &charset, &diagnostics_,
                           &diagnostic_count_) != 0 &&
            yaz_srw_decode(&http, &asked_, &envelope_, input_.get(), &charset) != 0) {
            throw UsageError("this is not an SRU request");
        }
        // YAZ takes a request without a version for 2.0.
        const bool has_version =
            request.parameters.contains("version") || request.body.find("version") != std::string::npos;
        const std::string_view version = view(asked_->srw_version);
        answer_ = yaz_srw_get_pdu(memory(), response_kind(), version == "1.1" ? "1.1" : "1.2");
        if (has_version && version != "1.1" && version != "1.2") {
            diagnostic_count_ = 0;
            add(Diagnostic(YAZ_SRW_UNSUPP_VERSION, "1.2"));
        }
    }

    Response answer(Readers& readers) {
        try {
            if (answer_->which == Z_SRW_searchRetrieve_response) {
                answer_->u.response->numberOfRecords = odr_intdup(memory(), 0);
                if (diagnostic_count_ == 0) readers.lend([&](const Reader& reader) { search(reader); });
            } else if (asked_->which == Z_SRW_explain_request) {
                explain(search::name_of_index(readers.folder()));
            } else {
                throw Diagnostic(YAZ_SRW_UNSUPP_OPERATION, "only explain and searchRetrieve are offered");
            }
        } catch (const Diagnostic& diagnostic) {
            add(diagnostic);
        } catch (const search::QueryTimeout& error) {
            add(Diagnostic(YAZ_SRW_CANNOT_PROCESS_QUERY_REASON_UNKNOWN, error.what()));
        } catch (const search::QueryError& error) {
            add(Diagnostic(YAZ_SRW_QUERY_FEATURE_UNSUPP, std::string(error.problem())));
        } catch (const UsageError& error) {
            add(Diagnostic(YAZ_SRW_QUERY_FEATURE_UNSUPP, error.what()));
        } catch (const HttpError& error) {
            add(Diagnostic(YAZ_SRW_SYSTEM_TEMPORARILY_UNAVAILABLE, error.what()));
        } catch (const Error& error) {
            add(Diagnostic(YAZ_SRW_PERMANENT_SYSTEM_ERROR, error.what()));
        }
        return encode();
    }

  private:
    ODR memory() const { return output_.get(); }
    char* keep(std::string_view text) const { return odr_strdupn(memory(), text.data(), text.size()); }

    int response_kind() const {
        if (asked_->which == Z_SRW_searchRetrieve_request) return Z_SRW_searchRetrieve_response;
        return asked_->which == Z_SRW_scan_request ? Z_SRW_scan_response : Z_SRW_explain_response;
    }

    void add(const Diagnostic& diagnostic) {
        yaz_add_srw_diagnostic(memory(), &diagnostics_, &diagnostic_count_, diagnostic.code(),
                               *diagnostic.what() == '\0' ? nullptr : diagnostic.what());
    }

    static int packing_of(std::string_view name) {
        if (name.empty() || name == "xml" || name == "packed") return Z_SRW_recordPacking_XML;
        if (name == "string") return Z_SRW_recordPacking_string;
        throw Diagnostic(YAZ_SRW_UNSUPP_RECORD_PACKING, std::string(name));
    }

    Z_SRW_record make_record(std::string_view schema, int packing, const std::string& xml) const {
        return {keep(schema), packing, keep(xml), static_cast<int>(xml.size())};
    }

    void explain(const std::string& title) {
        const Z_SRW_explainRequest& asked = *asked_->u.explain_request;
        Z_SRW_record& record = answer_->u.explain_response->record;
        record = make_record(explain_schema, Z_SRW_recordPacking_XML, make_explain_record(host_, title));
        record.recordPacking = packing_of(view(asked.recordPacking));
    }

    void search(const Reader& reader) {
        const Z_SRW_searchRetrieveRequest& asked = *asked_->u.request;
        const std::string_view schema = view(asked.recordSchema);
        if (!schema.empty() && schema != "dc" && schema != dublin_core_schema)
            throw Diagnostic(YAZ_SRW_UNKNOWN_SCHEMA_FOR_RETRIEVAL, std::string(schema));
        if (asked.query == nullptr) throw Diagnostic(YAZ_SRW_MANDATORY_PARAMETER_NOT_SUPPLIED, "query");
        if (view(asked.queryType) != "cql") throw Diagnostic(YAZ_SRW_UNSUPP_QUERY_TYPE, asked.queryType);
        if (asked.recordXPath != nullptr) throw Diagnostic(YAZ_SRW_XPATH_RETRIEVAL_UNSUPP, "");
        if (asked.stylesheet != nullptr) throw Diagnostic(YAZ_SRW_STYLESHEETS_UNSUPP, "");
        if (asked.sort_type != Z_SRW_sort_type_none)
            throw Diagnostic(YAZ_SRW_SORT_UNSUPP, "use sortBy in the query");
        const int packing = packing_of(view(asked.recordPacking));
        const int64_t first = asked.startRecord == nullptr ? 1 : *asked.startRecord;
        const int64_t wanted = asked.maximumRecords == nullptr ? usual_sru_records : *asked.maximumRecords;
        if (first < 1 || wanted < 0)
            throw Diagnostic(YAZ_SRW_UNSUPP_PARAMETER_VALUE, first < 1 ? "startRecord" : "maximumRecords");

        const TranslatedQuery translated = translate_cql(asked.query, reader.index.schema());
        search::Searcher searcher = reader.searcher({.query = translated.text});
        const search::Results results =
            searcher.search({static_cast<uint64_t>(first - 1),
                             static_cast<uint64_t>(std::min(wanted, most_sru_records)), translated.order});
        const auto total = static_cast<int64_t>(results.total);
        Z_SRW_searchRetrieveResponse& answer = *answer_->u.response;
        *answer.numberOfRecords = total;
        if (first > std::max<int64_t>(total, 1) && wanted > 0)
            throw Diagnostic(YAZ_SRW_FIRST_RECORD_POSITION_OUT_OF_RANGE, "");

        const std::vector<search::Hit>& page = results.page;
        Z_SRW_record* records = yaz_srw_get_records(memory(), static_cast<int>(page.size()));
        int64_t at = 0;
        searcher.prefetch(page, true);
        searcher.show(page, true, [&](const search::Hit& hit, const search::Snippet& snippet) {
            records[at] = make_record(dublin_core_schema, packing,
                                      to_sru_xml(describe_item(reader.index.item(hit.item), snippet.text)));
            records[at].recordPosition = odr_intdup(memory(), first + at);
            ++at;
        });
        answer.records = records;
        answer.num_records = static_cast<int>(page.size());
        if (const int64_t next = first + std::ssize(page); next <= total)
            answer.nextRecordPosition = odr_intdup(memory(), next);
    }

    Response encode() {
        for (Z_SRW_diagnostic& each : std::span(diagnostics_, diagnostic_count_)) {
            if (each.details != nullptr) each.details = keep(fit_for_xml(each.details));
        }
        const auto attach_diagnostics = [&](auto* response) {
            response->diagnostics = diagnostics_;
            response->num_diagnostics = diagnostic_count_;
        };
        if (answer_->which == Z_SRW_searchRetrieve_response) attach_diagnostics(answer_->u.response);
        if (answer_->which == Z_SRW_explain_response) attach_diagnostics(answer_->u.explain_response);
        if (answer_->which == Z_SRW_scan_response) attach_diagnostics(answer_->u.scan_response);

        const auto codec = reinterpret_cast<Z_SOAP_fun>(reinterpret_cast<void*>(yaz_srw_codec));
        std::array<Z_SOAP_Handler, 2> handlers = {{{keep(YAZ_XMLNS_SRU_v1_1), nullptr, codec}}};
        *envelope_->u.generic = {0, handlers[0].ns, answer_};
        char* xml = nullptr;
        int size = 0;
        if (z_soap_codec_enc(memory(), &envelope_, &xml, &size, handlers.data(), "UTF-8") != 0)
            throw Error("cannot encode an SRU response");
        return {std::string(xml, size), "text/xml; charset=UTF-8"};
    }

    using Stream = std::unique_ptr<odr, decltype(&odr_destroy)>;
    Stream input_{odr_createmem(ODR_DECODE), odr_destroy};
    Stream output_{odr_createmem(ODR_ENCODE), odr_destroy};
    std::string host_;
    Z_SRW_PDU* asked_ = nullptr;
    Z_SRW_PDU* answer_ = nullptr;
    Z_SOAP* envelope_ = nullptr;
    Z_SRW_diagnostic* diagnostics_ = nullptr;
    int diagnostic_count_ = 0;
};

}  // namespace

Response answer_sru(const Request& request, Readers& readers) {
    return Exchange(request).answer(readers);
}

}  // namespace windrow::apps
