#include "apps/serve/z3950_session.h"

#include <yaz/diagbib1.h>
#include <yaz/oid_db.h>
#include <yaz/srw.h>

#include <algorithm>

#include "apps/serve/dublin_core.h"
#include "apps/serve/rpn.h"
#include "apps/serve/sru_records.h"

namespace windrow::apps {
namespace {

constexpr size_t most_sets = 1000;

template <class Part>
Part* allocate(ODR memory, size_t count = 1) {
    return static_cast<Part*>(
        odr_malloc(memory, sizeof(Part) * count));  // NOLINT(bugprone-sizeof-expression)
}

/// The password, also of "user/password".
std::string read_token(const Z_IdAuthentication* given) {
    if (given == nullptr) return {};
    if (given->which == Z_IdAuthentication_idPass && given->u.idPass->password != nullptr)
        return given->u.idPass->password;
    const std::string text = given->which == Z_IdAuthentication_open ? given->u.open : "";
    return text.substr(text.rfind('/') + 1);
}

using RecordWriter = std::string (*)(const DublinCore&);

RecordWriter find_writer(const Odr_oid* syntax) {
    if (oid_oidcmp(syntax, yaz_oid_recsyn_usmarc) == 0) return to_marc;
    if (oid_oidcmp(syntax, yaz_oid_recsyn_xml) == 0) return to_sru_xml;
    if (oid_oidcmp(syntax, yaz_oid_recsyn_sutrs) == 0) return to_plain_text;
    throw Bib1Diagnostic(YAZ_BIB1_RECORD_SYNTAX_UNSUPP, "ask for USMARC, XML or SUTRS");
}

/// For the response to a Search or Present that starts at `first`.
void attach(auto& response, Z_Records* records, Odr_int first, Odr_int wanted, ODR memory) {
    const bool has_failed = records->which != Z_Records_DBOSD;
    const int count = has_failed ? 0 : records->u.databaseOrSurDiagnostics->num_records;
    response.records = records;
    *response.numberOfRecordsReturned = count;
    *response.nextResultSetPosition = has_failed ? 0 : first + count;
    response.presentStatus = odr_intdup(memory, has_failed       ? Z_PresentStatus_failure
                                                : count < wanted ? Z_PresentStatus_partial_2
                                                                 : Z_PresentStatus_success);
}

}  // namespace

Z_APDU* Z3950Session::answer(const Z_APDU& asked, ODR memory) {
    memory_ = memory;
    if (asked.which == Z_APDU_initRequest) return initialise(*asked.u.initRequest);
    if (is_open_ && asked.which == Z_APDU_searchRequest) return search(*asked.u.searchRequest);
    if (is_open_ && asked.which == Z_APDU_presentRequest) return present(*asked.u.presentRequest);
    is_open_ = false;
    Z_APDU* answer = zget_APDU(memory, Z_APDU_close);
    *answer->u.close->closeReason = asked.which == Z_APDU_close ? Z_Close_finished : Z_Close_protocolError;
    return answer;
}

Z_APDU* Z3950Session::initialise(const Z_InitRequest& asked) {
    Z_APDU* answer = zget_APDU(memory_, Z_APDU_initResponse);
    Z_InitResponse& response = *answer->u.initResponse;
    response.referenceId = asked.referenceId;
    for (const int version : {Z_ProtocolVersion_1, Z_ProtocolVersion_2, Z_ProtocolVersion_3}) {
        if (ODR_MASK_GET(asked.protocolVersion, version)) ODR_MASK_SET(response.protocolVersion, version);
    }
    for (const int option : {Z_Options_search, Z_Options_present, Z_Options_namedResultSets}) {
        if (ODR_MASK_GET(asked.options, option)) ODR_MASK_SET(response.options, option);
    }
    message_size_ = *response.preferredMessageSize = *asked.preferredMessageSize;
    *response.maximumRecordSize = *asked.maximumRecordSize;
    response.implementationName = odr_strdup(memory_, "Windrow");
    is_open_ = access_.admits({.token = read_token(asked.idAuthentication)});
    *response.result = is_open_ ? 1 : 0;
    if (!is_open_)
        response.userInformationField = zget_init_diagnostics(
            memory_, YAZ_BIB1_INIT_AC_BAD_USERID_AND_OR_PASSWORD, "the password is the token");
    return answer;
}

const Z3950Session::ResultSet& Z3950Session::find_set(const char* name) const {
    const auto found = sets_.find(name);
    if (found == sets_.end()) throw Bib1Diagnostic(YAZ_BIB1_SPECIFIED_RESULT_SET_DOES_NOT_EXIST, name);
    return found->second;
}

Z_APDU* Z3950Session::search(const Z_SearchRequest& asked) {
    Z_APDU* answer = zget_APDU(memory_, Z_APDU_searchResponse);
    Z_SearchResponse& response = *answer->u.searchResponse;
    response.referenceId = asked.referenceId;
    ResultSet set;
    try {
        const bool exists = sets_.contains(asked.resultSetName);
        if (exists && *asked.replaceIndicator == 0)
            throw Bib1Diagnostic(YAZ_BIB1_RESULT_SET_EXISTS_AND_REPLACE_INDICATOR_OFF, asked.resultSetName);
        if (!exists && sets_.size() == most_sets)
            throw Bib1Diagnostic(YAZ_BIB1_TOO_MANY_RESULT_SETS_CREATED, std::to_string(most_sets));
        set.cql = to_cql(*asked.query, [&](const char* name) { return find_set(name).cql; });
        readers_.lend([&](const Reader& reader) {
            const std::string query = translate_cql(set.cql, reader.index.schema()).text;
            set.size = static_cast<Odr_int>(reader.searcher({.query = query}, false).search({}).total);
            set.generation = reader.snapshot.manifest.generation;
        });
    } catch (const std::exception&) {
        if (*asked.replaceIndicator != 0) sets_.erase(asked.resultSetName);
        *response.searchStatus = 0;
        response.resultSetStatus = odr_intdup(memory_, Z_SearchResponse_none);
        response.records = diagnose();
        return answer;
    }
    sets_[asked.resultSetName] = set;
    *response.resultCount = set.size;
    *response.nextResultSetPosition = 1;
    const Odr_int wanted = set.size <= *asked.smallSetUpperBound ? set.size
                           : set.size < *asked.largeSetLowerBound
                               ? std::min(set.size, *asked.mediumSetPresentNumber)
                               : 0;
    try {
        if (wanted > 0)
            attach(response, fetch(set, 1, wanted, asked.preferredRecordSyntax), 1, wanted, memory_);
    } catch (const std::exception&) {
        attach(response, diagnose(), 1, wanted, memory_);
    }
    return answer;
}

Z_APDU* Z3950Session::present(const Z_PresentRequest& asked) {
    Z_APDU* answer = zget_APDU(memory_, Z_APDU_presentResponse);
    answer->u.presentResponse->referenceId = asked.referenceId;
    const Odr_int first = *asked.resultSetStartPoint;
    const Odr_int wanted = *asked.numberOfRecordsRequested;
    Z_Records* records = nullptr;
    try {
        records = fetch(find_set(asked.resultSetId), first, wanted, asked.preferredRecordSyntax);
    } catch (const std::exception&) {
        records = diagnose();
    }
    attach(*answer->u.presentResponse, records, first, wanted, memory_);
    return answer;
}

Z_Records* Z3950Session::fetch(const ResultSet& set, Odr_int first, Odr_int count, const Odr_oid* syntax) {
    if (first < 1 || first > set.size || count < 0)
        throw Bib1Diagnostic(YAZ_BIB1_PRESENT_REQUEST_OUT_OF_RANGE, "");
    if (syntax == nullptr) syntax = yaz_oid_recsyn_usmarc;
    const RecordWriter write = find_writer(syntax);
    const std::vector<std::string> written = readers_.read([&](const Reader& reader) {
        if (reader.snapshot.manifest.generation != set.generation)
            throw Bib1Diagnostic(YAZ_BIB1_RESULT_SET_NO_LONGER_EXISTS_UNILATERALLY_DELETED_BY_,
                                 "the index has changed");
        const TranslatedQuery query = translate_cql(set.cql, reader.index.schema());
        search::Searcher searcher = reader.searcher({.query = query.text});
        const search::Results results =
            searcher.search({static_cast<uint64_t>(first - 1),
                             static_cast<uint64_t>(std::min<Odr_int>(count, most_sru_records)), query.order});
        std::vector<std::string> page;
        searcher.prefetch(results.page, true);
        searcher.show(results.page, true, [&](const search::Hit& hit, const search::Snippet& snippet) {
            page.push_back(write(describe_item(reader.index.item(hit.item), snippet.text)));
        });
        return page;
    });

    auto* list = allocate<Z_NamePlusRecordList>(memory_);
    *list = {0, allocate<Z_NamePlusRecord*>(memory_, written.size())};
    for (Odr_int size = 0; const std::string& bytes : written) {
        size += std::ssize(bytes);
        if (size > message_size_ && list->num_records > 0) break;
        auto* record = list->records[list->num_records++] = allocate<Z_NamePlusRecord>(memory_);
        *record = {.databaseName = odr_strdup(memory_, "Default"), .which = Z_NamePlusRecord_databaseRecord};
        record->u.databaseRecord =
            z_ext_record_oid(memory_, syntax, bytes.data(), static_cast<int>(bytes.size()));
    }
    auto* records = allocate<Z_Records>(memory_);
    records->which = Z_Records_DBOSD;
    records->u.databaseOrSurDiagnostics = list;
    return records;
}

Z_Records* Z3950Session::diagnose() const {
    const auto make = [&](int code, const std::exception& error) {
        auto* records = allocate<Z_Records>(memory_);
        records->which = Z_Records_NSD;
        records->u.nonSurrogateDiagnostic = zget_DefaultDiagFormat(memory_, code, error.what());
        return records;
    };
    try {
        throw;
    } catch (const Bib1Diagnostic& diagnostic) {
        return make(diagnostic.code(), diagnostic);
    } catch (const Diagnostic& diagnostic) {
        return make(yaz_diag_srw_to_bib1(diagnostic.code()), diagnostic);
    } catch (const search::QueryTimeout& error) {
        return make(YAZ_BIB1_RESOURCES_EXHAUSTED_NO_RESULTS_AVAILABLE, error);
    } catch (const UsageError& error) {
        return make(YAZ_BIB1_UNSUPP_SEARCH, error);
    } catch (const HttpError& error) {
        return make(YAZ_BIB1_TEMPORARY_SYSTEM_ERROR, error);
    } catch (const std::exception& error) {
        return make(YAZ_BIB1_PERMANENT_SYSTEM_ERROR, error);
    }
}

}  // namespace windrow::apps
