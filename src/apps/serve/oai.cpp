#include "apps/serve/oai.h"

#include <fmt/core.h>
#include <yaz/srw.h>

#include <algorithm>
#include <ctime>
#include <optional>
#include <sstream>

#include "apps/serve/dublin_core.h"
#include "search/overview.h"

namespace windrow::apps {
namespace {

constexpr std::string_view identifier_prefix = "urn:windrow:";
constexpr uint64_t records_in_a_page = 200;

/// One of the protocol's errors.
class Refusal : public std::runtime_error {
  public:
    Refusal(std::string_view code, const std::string& message) : std::runtime_error(message), code_(code) {}

    std::string_view code() const { return code_; }

  private:
    std::string_view code_;
};

struct Verb {
    std::string_view name;
    std::vector<std::string_view> required = {};
    std::vector<std::string_view> optional = {};
    bool takes_token = false;
};

const Verb& find_verb(const Request& request) {
    static const std::vector<Verb> verbs = {
        {"Identify"},
        {"ListMetadataFormats", {}, {"identifier"}},
        {"ListSets", {}, {}, true},
        {"GetRecord", {"identifier", "metadataPrefix"}},
        {"ListIdentifiers", {"metadataPrefix"}, {"from", "until", "set"}, true},
        {"ListRecords", {"metadataPrefix"}, {"from", "until", "set"}, true},
    };
    const std::vector<std::string> given = request.texts("verb");
    const auto verb = given.size() == 1 ? std::ranges::find(verbs, given[0], &Verb::name) : verbs.end();
    if (verb == verbs.end()) throw Refusal{"badVerb", "give one of the protocol's six verbs"};
    return *verb;
}

void check_arguments(const Request& request, const Verb& verb) {
    if (verb.takes_token && request.parameters.contains("resumptionToken")) {
        if (request.parameters.size() == 2) return;
        throw Refusal{"badArgument", "a resumptionToken comes alone"};
    }
    for (const auto& [name, value] : request.parameters) {
        if (request.parameters.count(name) > 1) throw Refusal{"badArgument", name + " is given twice"};
        if (name != "verb" &&
            std::ranges::count(verb.required, name) + std::ranges::count(verb.optional, name) == 0)
            throw Refusal{"badArgument", fmt::format("{} takes no {}", verb.name, name)};
    }
    for (const std::string_view name : verb.required) {
        if (!request.parameters.contains(name))
            throw Refusal{"badArgument", fmt::format("{} needs {}", verb.name, name)};
    }
}

Request with_form_as_parameters(Request request) {
    if (request.method != "POST") return request;
    const std::unique_ptr<odr, decltype(&odr_destroy)> memory(odr_createmem(ODR_DECODE), odr_destroy);
    char** names = nullptr;
    char** values = nullptr;
    const int count = yaz_uri_to_array(request.body.c_str(), memory.get(), &names, &values);
    for (int at = 0; at < count; ++at) request.parameters.emplace(names[at], values[at]);
    return request;
}

/// The times that `from` and `until` allow.
Period read_times(const Request& request) {
    const auto read = [&](const char* name) -> std::optional<Period> {
        if (!request.parameters.contains(name)) return std::nullopt;
        const std::string text = request.text(name);
        const std::optional<Period> period = parse_period(text);
        if (period && (text.size() == 10 || text == format_utc(period->first))) return period;
        throw Refusal{"badArgument", fmt::format("{} is a day or a second in UTC", name)};
    };
    const std::optional<Period> from = read("from");
    const std::optional<Period> until = read("until");
    if (from && until &&
        (from->first > until->last || from->last - from->first != until->last - until->first))
        throw Refusal{"badArgument", "from and until must be equally precise, and in order"};
    return {from ? from->first : INT64_MIN, until ? until->last : INT64_MAX};
}

class Harvest {
  public:
    Harvest(const Request& request, const Reader& reader) : request_(request), reader_(reader) {}

    std::string answer(std::string_view verb) const {
        const Period times = read_times(request_);
        if (request_.text("metadataPrefix", "oai_dc") != "oai_dc")
            throw Refusal{"cannotDisseminateFormat", "the only format is oai_dc"};
        if (verb == "ListSets" || request_.parameters.contains("set"))
            throw Refusal{"noSetHierarchy", "there are no sets"};
        if (verb == "GetRecord") return write_record(find_item());
        if (verb != "ListMetadataFormats") return list(times, verb == "ListRecords");
        if (request_.parameters.contains("identifier")) find_item();
        return "<metadataFormat><metadataPrefix>oai_dc</metadataPrefix>"
               "<schema>http://www.openarchives.org/OAI/2.0/oai_dc.xsd</schema>"
               "<metadataNamespace>http://www.openarchives.org/OAI/2.0/oai_dc/</metadataNamespace>"
               "</metadataFormat>";
    }

  private:
    RowRef find_item() const {
        const std::string given = request_.text("identifier");
        const std::optional<ItemId> id = given.starts_with(identifier_prefix)
                                             ? ItemId::parse(given.substr(identifier_prefix.size()))
                                             : std::nullopt;
        if (const std::optional<RowRef> row = id ? reader_.index.find(*id) : std::nullopt) return *row;
        throw Refusal{"idDoesNotExist", "no item has this identifier"};
    }

    std::string write_header(RowRef item) const {
        return fmt::format("<header><identifier>{}{}</identifier><datestamp>{}</datestamp></header>",
                           identifier_prefix, reader_.index.id(item).hex(),
                           format_utc(reader_.snapshot.time));
    }

    std::string write_record(RowRef item) const {
        return fmt::format("<record>{}<metadata>{}</metadata></record>", write_header(item),
                           to_oai_xml(describe_item(reader_.index.item(item), "")));
    }

    /// A token names the commit and the next row, so the server remembers nothing.
    std::string write_token(RowRef next, uint64_t cursor) const {
        return fmt::format("{}_{}_{}_{}", reader_.snapshot.manifest.generation, next.segment, next.row,
                           cursor);
    }

    std::pair<RowRef, uint64_t> read_token() const {
        if (!request_.parameters.contains("resumptionToken")) return {};
        const std::string token = request_.text("resumptionToken");
        std::istringstream numbers(token);
        RowRef next;
        uint64_t generation = 0;
        uint64_t cursor = 0;
        char mark = 0;
        numbers >> generation >> mark >> next.segment >> mark >> next.row >> mark >> cursor;
        if (token == write_token(next, cursor) && reader_.index.first_item_from(next) == next)
            return {next, cursor};
        throw Refusal{"badResumptionToken", "the token is wrong, or the index has changed; start again"};
    }

    std::string list(Period times, bool with_metadata) const {
        const index::Index& index = reader_.index;
        const auto [start, cursor] = read_token();
        std::optional<RowRef> next = index.first_item_from(start);
        if (!next || reader_.snapshot.time < times.first || reader_.snapshot.time > times.last)
            throw Refusal{"noRecordsMatch", "the index did not change in that time, or is empty"};
        std::string xml;
        for (uint64_t count = 0; next && count < records_in_a_page; ++count) {
            reader_.check();
            xml += with_metadata ? write_record(*next) : write_header(*next);
            next = index.first_item_from({next->segment, next->row + 1});
        }
        if (!next && cursor == 0) return xml;
        return xml + fmt::format(R"(<resumptionToken completeListSize="{}" cursor="{}">{}</resumptionToken>)",
                                 index.live_items(), cursor,
                                 next ? write_token(*next, cursor + records_in_a_page) : "");
    }

    const Request& request_;
    const Reader& reader_;
};

}  // namespace

Response answer_oai(const Request& request, Readers& readers, const std::string& contact) {
    // Before the index is read, so that a harvest from this time on misses no commit.
    const std::string now = format_utc(std::time(nullptr) - 1);
    const Request asked = with_form_as_parameters(request);
    const std::string url = fmt::format("http://{}/oai", request.host);
    std::string arguments;
    std::string answer;
    try {
        const Verb& verb = find_verb(asked);
        check_arguments(asked, verb);
        for (const auto& [name, value] : asked.parameters)
            arguments += fmt::format(R"( {}="{}")", name, escape_xml(value));
        if (verb.name == "Identify") {
            answer = xml_element("repositoryName", search::name_of_index(readers.folder())) +
                     xml_element("baseURL", url) + "<protocolVersion>2.0</protocolVersion>" +
                     xml_element("adminEmail", contact) + xml_element("earliestDatestamp", format_utc(0)) +
                     "<deletedRecord>no</deletedRecord><granularity>YYYY-MM-DDThh:mm:ssZ</granularity>";
        } else {
            answer =
                readers.read([&](const Reader& reader) { return Harvest(asked, reader).answer(verb.name); });
        }
        answer = fmt::format("<{0}>{1}</{0}>", verb.name, answer);
    } catch (const Refusal& refusal) {
        if (refusal.code() == "badArgument") arguments.clear();
        answer = fmt::format(R"(<error code="{}">{}</error>)", refusal.code(), escape_xml(refusal.what()));
    }
    return {fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>)"
                        R"(<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/" )"
                        R"(xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
                        R"(xsi:schemaLocation="http://www.openarchives.org/OAI/2.0/ )"
                        R"(http://www.openarchives.org/OAI/2.0/OAI-PMH.xsd">)"
                        "<responseDate>{}</responseDate><request{}>{}</request>{}</OAI-PMH>",
                        now, arguments, escape_xml(url), answer),
            "text/xml; charset=UTF-8"};
}

}  // namespace windrow::apps
