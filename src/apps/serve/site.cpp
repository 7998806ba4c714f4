#include "apps/serve/site.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xapian.h>

#include <algorithm>

#include "apps/serve/addresses.h"
#include "apps/serve/items.h"
#include "apps/serve/oai.h"
#include "apps/serve/review.h"
#include "apps/serve/search.h"
#include "apps/serve/sources.h"
#include "apps/serve/sru.h"
#include "apps/serve/web/assets.h"
#include "base/stop.h"
#include "base/utf8.h"
#include "index/format/unfinished.h"
#include "search/overview.h"

namespace windrow::apps {
namespace {

constexpr std::string_view api_root = "/api/v1/";
constexpr std::string_view assets_root = "/assets/";

struct Call {
    const Site& site;
    const Request& request;
    /// What stands for the * in the route's path.
    std::string_view key;

    Jobs& jobs() const {
        if (site.jobs != nullptr) return *site.jobs;
        throw HttpError(Http::forbidden, "this server takes no jobs; start it with --sources DIR");
    }

    Item item() const {
        return site.readers.read(
            [&](const Reader& reader) { return reader.index.item(require_item(reader.index, key)); });
    }
};

template <Response (*answer)(const Request&, const Reader&)>
Response of_index(const Call& call) {
    return call.site.readers.read([&](const Reader& reader) { return answer(call.request, reader); });
}

template <Response (*answer)(const Request&, const Reader&, RowRef)>
Response of_item(const Call& call) {
    return call.site.readers.read([&](const Reader& reader) {
        return answer(call.request, reader, require_item(reader.index, call.key));
    });
}

template <Response (*answer)(const Request&, Readers&)>
Response by_reviewer(const Call& call) {
    if (call.site.access.lets_review(call.request)) return answer(call.request, call.site.readers);
    throw HttpError(Http::forbidden, call.site.access.review_token.empty()
                                         ? "this server changes no tags; start it with --review"
                                         : "this token only reads; open the link for reviewers");
}

Response get_status(const Call& call) {
    Readers& readers = call.site.readers;
    JsonWriter json;
    json.begin_object()
        .key("name")
        .string(search::name_of_index(readers.folder()))
        .key("version")
        .string(WINDROW_VERSION);
    const Jobs* jobs = call.site.jobs;
    json.key("runner").string_or_null(jobs == nullptr                      ? ""
                                      : jobs->rules().batch_script.empty() ? "local"
                                                                           : "slurm");
    json.key("may_review").boolean(call.site.access.lets_review(call.request));
    json.key("warnings").begin_array();
    for (const std::string& sentence : index::describe_unfinished(readers.storage())) json.string(sentence);
    json.end_array();
    if (readers.has_index()) {
        const auto [generation, items] = readers.read([&](const Reader& reader) {
            call.site.warmer.warm(reader);
            return std::pair(reader.snapshot.manifest.generation, reader.index.live_items());
        });
        json.key("generation").number(generation).key("items").number(items);
    }
    if (const std::optional<index::JobStatus> status = latest_status(readers.storage()))
        index::write_json(json.key("job"), *status);
    return {json.end_object().take()};
}

Response download(const Call& call) {
    Readers& readers = call.site.readers;
    const Item item = call.item();
    readers.lend([](const Reader& reader) { require_stored_text(reader.index); });
    Response response = get_native(readers, item, call.site.passwords);
    // The size is from before the fetch, which opens the index for itself.
    if (call.item().digests.sha256 != item.digests.sha256)
        throw HttpError(Http::conflict, "the item has just changed; try again");
    return response;
}

pipeline::Picture draw(const Call& call, uint64_t page) {
    call.site.readers.lend([](const Reader& reader) { require_stored_text(reader.index); });
    return call.site.pictures.get(call.item(), page);
}

Response get_pages(const Call& call) {
    const pipeline::Picture counted = draw(call, 0);
    JsonWriter json;
    json.begin_object().key("pages").number(counted.pages).key("problem").string_or_null(counted.problem);
    return {json.end_object().take()};
}

Response get_picture(const Call& call) {
    pipeline::Picture picture = draw(call, call.request.number("page", 1));
    if (picture.pages == 0) throw HttpError(Http::conflict, picture.problem);
    if (picture.jpeg.empty()) throw HttpError(Http::not_found, "there is no such page");
    return {std::move(picture.jpeg), "image/jpeg"};
}

/// The parameters that Selection reads, for a route that has "selection" among its own.
constexpr std::string_view selecting =
    " q syntax unique custodian type status reason correspondent folder tag has date familydate yes no ";

struct Route {
    std::string_view method;
    std::string_view path;
    /// Each with a space before and after it.
    std::string_view parameters;
    Response (*answer)(const Call&);

    bool takes(const std::string& name) const {
        const auto lists = [](std::string_view list, const std::string& word) {
            return word.find(' ') == std::string::npos &&
                   list.find(' ' + word + ' ') != std::string_view::npos;
        };
        return (name != "selection" && lists(parameters, name)) ||
               (lists(parameters, "selection") && lists(selecting, name));
    }
};

/// src/apps/serve/web/assets/openapi.json describes these.
constexpr auto routes = std::to_array<Route>({
    {"GET", "status", "", get_status},
    {"GET", "overview", "", [](const Call& call) { return Response{call.site.overview.get()}; }},
    {"GET", "search", " selection sort start limit ", of_index<get_search>},
    {"GET", "facets", " selection limit field open timeline ", of_index<get_facets>},
    {"GET", "hits.csv", " selection sort ", of_index<get_hits_csv>},
    {"GET", "tags", " id ", of_index<get_tags>},
    {"POST", "tags", " selection ", by_reviewer<post_tags>},
    {"GET", "searches", "", of_index<get_searches>},
    {"POST", "searches", "", by_reviewer<post_search>},
    {"GET", "items/*", "", of_item<get_item>},
    {"GET", "items/*/text", " page q syntax ", of_item<get_text>},
    {"GET", "items/*/hits", " q syntax ", of_item<get_text_hits>},
    {"GET", "items/*/related", " relation start limit around ", of_item<get_related>},
    {"GET", "items/*/alike", "", of_item<get_alike>},
    {"GET", "items/*/tags", "", of_item<get_item_tags>},
    {"GET", "items/*/pages", "", get_pages},
    {"GET", "items/*/picture", " page ", get_picture},
    {"GET", "items/*/thumbnail", " size page ", of_item<get_thumbnail>},
    {"GET", "items/*/native", "", download},
    {"GET", "addresses", " prefix limit ", of_index<get_completions>},
    {"GET", "records", " pattern start limit ", of_index<get_records>},
    {"GET", "sources", " path custodians ",
     [](const Call& call) { return get_sources(call.request, call.jobs().rules(), call.site.readers); }},
    {"GET", "jobs", " start limit ", [](const Call& call) { return call.jobs().list(call.request); }},
    {"POST", "jobs", "", [](const Call& call) { return call.jobs().submit(call.request); }},
    {"GET", "jobs/*", "", [](const Call& call) { return call.jobs().get(call.key); }},
    {"DELETE", "jobs/*", "", [](const Call& call) { return call.jobs().cancel(call.key); }},
    {"GET", "openapi.json", "",
     [](const Call&) { return Response{std::string(*find_asset("openapi.json"))}; }},
});

Response answer_api(const Site& site, const Request& request) {
    std::string path = request.path.substr(api_root.size());
    std::string key;
    if (const size_t start = path.find('/') + 1; start > 0) {
        key = path.substr(start, path.find('/', start) - start);
        path.replace(start, key.size(), "*");
    }
    std::vector<std::string_view> methods;
    for (const Route& route : routes) {
        if (route.path != path) continue;
        methods.push_back(route.method);
        if (route.method != (request.method == "HEAD" ? "GET" : request.method)) continue;
        // A misspelt filter must not pass for a wider search.
        for (const auto& [name, value] : request.parameters) {
            if (!route.takes(name)) throw UsageError(fmt::format("there is no parameter `{}` here", name));
        }
        return route.answer({site, request, key});
    }
    if (methods.empty()) throw HttpError(Http::not_found, "there is nothing here; see /api/v1/openapi.json");
    Response response = make_error_response(Http::method_not_allowed, "that method does not apply here");
    response.headers = {{"Allow", fmt::to_string(fmt::join(methods, ", "))}};
    return response;
}

Response asset(std::string_view name) {
    constexpr std::pair<std::string_view, std::string_view> types[] = {{".js", "text/javascript"},
                                                                       {".css", "text/css"},
                                                                       {".svg", "image/svg+xml"},
                                                                       {"index.html", "text/html"}};
    const std::optional<std::string_view> content = find_asset(name);
    for (const auto& [ending, type] : types) {
        if (content && name.ends_with(ending))
            return {std::string(*content), fmt::format("{}; charset=utf-8", type)};
    }
    throw HttpError(Http::not_found, "there is no such file");
}

/// The files' URLs change with their contents, so a browser on a slow link fetches each only once.
const std::string& lasting_assets_root() {
    static const std::string root = fmt::format("{}{:016x}/", assets_root, hash_assets());
    return root;
}

bool is_page(std::string_view path) {
    return path == "/" || path == "/addresses" || path == "/overview" || path == "/jobs" ||
           path == "/review" || path.starts_with("/item/");
}

Response route(const Site& site, const Request& request) {
    site.access.check_host(request);
    const bool is_admitted = site.access.admits(request);
    // These hold nothing of the index. A page that is reloaded comes without the token, and finds it in the
    // browser's storage.
    if (request.path.starts_with(assets_root)) {
        Response file = asset(base_name(request.path));
        file.never_changes = request.path.starts_with(lasting_assets_root());
        return file;
    }
    if (is_page(request.path)) {
        Response page = asset("index.html");
        for (size_t at = 0; (at = page.body.find(assets_root, at)) != std::string::npos; ++at)
            page.body.replace(at, assets_root.size(), lasting_assets_root());
        page.status = is_admitted ? Http::ok : Http::unauthorized;
        return page;
    }
    if (!is_admitted) throw HttpError(Http::unauthorized, "the token is missing or wrong");
    if (request.path == "/sru" || request.path == "/oai") {
        if constexpr (WINDROW_HAS_SRU != 0)
            return request.path == "/sru" ? answer_sru(request, site.readers)
                                          : answer_oai(request, site.readers, site.contact);
        throw HttpError(Http::not_found, "this build lacks SRU and OAI-PMH; build with WINDROW_WITH_SRU=ON");
    }
    if (request.path.starts_with(api_root)) return answer_api(site, request);
    throw HttpError(Http::not_found, "there is nothing here");
}

Response point_at(const search::QueryError& error, std::string_view query) {
    const std::string_view fault = query.substr(std::min(error.offset(), query.size()), error.size());
    JsonWriter json;
    json.begin_object().key("error").string(error.what()).key("problem").string(error.problem());
    json.key("column").number(error.column());
    json.key("length").number(std::ranges::count_if(fault, std::not_fn(is_continuation_byte)));
    return {.body = json.end_object().take(), .status = Http::bad_request};
}

}  // namespace

Response Site::answer(const Request& request) const {
    const auto fail = [](const std::string& message) {
        print_diagnostic(message);
        return make_error_response(Http::server_error, message);
    };
    try {
        return route(*this, request);
    } catch (const HttpError& error) {
        return make_error_response(error.status(), error.what());
    } catch (const search::QueryError& error) {
        const std::vector<std::string> queries = request.texts("q");
        return queries.empty() ? make_error_response(Http::bad_request, error.what())
                               : point_at(error, queries[0]);
    } catch (const UsageError& error) {
        return make_error_response(Http::bad_request, error.what());
    } catch (const search::QueryTimeout& error) {
        return make_error_response(Http::unavailable, error.what());
    } catch (const Stopped&) {
        return make_error_response(Http::unavailable, "the server is stopping");
    } catch (const Xapian::Error& error) {
        return fail("cannot read the full-text index: " + error.get_description());
    } catch (const std::exception& error) {
        return fail(error.what());
    }
}

}  // namespace windrow::apps
