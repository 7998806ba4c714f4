#include "apps/serve/http.h"

#include <fmt/core.h>
#include <microhttpd.h>
#include <netdb.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "base/ascii.h"

namespace windrow::apps {
namespace {

constexpr size_t most_header_bytes = size_t{64} << 10;
constexpr size_t most_body_bytes = size_t{256} << 10;
constexpr unsigned most_connections = 1000;
constexpr unsigned idle_seconds = 60;
constexpr size_t stream_block_size = size_t{256} << 10;

constexpr std::pair<const char*, const char*> headers_of_every_response[] = {
    // Trusted types make the browser refuse any string that a script would have it parse as HTML.
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
     "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
};

std::string_view header(MHD_Connection* connection, const char* name) {
    const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value == nullptr ? "" : value;
}

std::string token_in_headers(MHD_Connection* connection) {
    constexpr std::string_view bearer = "Bearer ";
    const std::string_view given = header(connection, "Authorization");
    if (equal_ignoring_case(given.substr(0, bearer.size()), bearer))
        return std::string(trim(given.substr(bearer.size())));
    char* password = nullptr;
    MHD_free(MHD_basic_auth_get_username_password(connection, &password));
    const std::unique_ptr<char, decltype(&MHD_free)> owner(password, MHD_free);
    return password == nullptr ? "" : password;
}

MHD_Result take_parameter(void* state, MHD_ValueKind, const char* key, size_t key_size, const char* value,
                          size_t value_size) {
    Request& request = *static_cast<Request*>(state);
    const std::string_view name(key, key_size);
    if (name == "token") {
        request.token = std::string_view(value, value_size);
    } else if (!name.empty()) {
        request.parameters.emplace(name, std::string_view(value, value_size));
    }
    return MHD_YES;
}

MHD_Response* make_stream(const Response& response) {
    const auto read = [](void* state, uint64_t, char* buffer, size_t size) -> ssize_t {
        const Response& streamed = *static_cast<Response*>(state);
        try {
            if (const size_t given = streamed.stream({buffer, size}); given > 0)
                return static_cast<ssize_t>(given);
            if (!streamed.stream_size) return MHD_CONTENT_READER_END_OF_STREAM;
        } catch (const std::exception& error) {
            print_diagnostic(error.what());
        }
        return MHD_CONTENT_READER_END_WITH_ERROR;
    };
    return MHD_create_response_from_callback(response.stream_size.value_or(MHD_SIZE_UNKNOWN),
                                             stream_block_size, read, new Response(response),
                                             [](void* state) { delete static_cast<Response*>(state); });
}

MHD_Result send(MHD_Connection* connection, Response response) {
    const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> reply(
        response.stream ? make_stream(response)
                        : MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                                          MHD_RESPMEM_MUST_COPY),
        MHD_destroy_response);
    response.headers.emplace_back("Content-Type", response.type);
    if (response.status == Http::unauthorized) response.headers.emplace_back("WWW-Authenticate", "Bearer");
    response.headers.emplace_back("Cache-Control",
                                  response.never_changes ? "max-age=31536000, immutable" : "no-store");
    response.headers.insert(response.headers.end(), std::begin(headers_of_every_response),
                            std::end(headers_of_every_response));
    for (const auto& [name, value] : response.headers)
        MHD_add_response_header(reply.get(), name.c_str(), value.c_str());
    return MHD_queue_response(connection, static_cast<unsigned>(response.status), reply.get());
}

/// Called when the headers are in, for each piece of the body, and once more at its end.
MHD_Result on_request(void* handler, MHD_Connection* connection, const char* path, const char* method,
                      const char*, const char* piece, size_t* piece_size, void** state) {
    auto* request = static_cast<Request*>(*state);
    if (request == nullptr) {
        if (!header(connection, "Transfer-Encoding").empty())
            return send(connection,
                        make_error_response(Http::length_required, "a body needs a Content-Length"));
        if (std::strtoull(header(connection, "Content-Length").data(), nullptr, 10) > most_body_bytes) {
            return send(connection,
                        make_error_response(Http::too_large,
                                            fmt::format("a body may have {} bytes", most_body_bytes)));
        }
        *state = request = new Request{.method = method,
                                       .path = path,
                                       .host = std::string(header(connection, "Host")),
                                       .content_type = std::string(header(connection, "Content-Type")),
                                       .token = token_in_headers(connection)};
        MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_parameter, request);
        return MHD_YES;
    }
    if (*piece_size > 0) {
        request->body.append(piece, std::exchange(*piece_size, 0));
        return MHD_YES;
    }
    return send(connection, (*static_cast<HttpServer::Handler*>(handler))(*request));
}

void on_request_end(void*, MHD_Connection*, void** state, MHD_RequestTerminationCode) {
    delete static_cast<Request*>(std::exchange(*state, nullptr));
}

}  // namespace

Response make_error_response(Http status, std::string_view message) {
    JsonWriter json;
    return {.body = json.begin_object().key("error").string(message).end_object().take(), .status = status};
}

HttpServer::HttpServer(const std::string& address, uint16_t port, Handler handler)
    : handler_(std::move(handler)) {
    const addrinfo wanted{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (::getaddrinfo(address.c_str(), std::to_string(port).c_str(), &wanted, &found) != 0)
        throw UsageError(fmt::format("--listen takes an IP address, not `{}`", address));
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);

    // libmicrohttpd 1.0 loses errno if it cannot bind a socket of its own.
    const std::string place = fmt::format("{} port {}", address, port);
    const int listener = ::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0) throw SystemError("listen on", place);
    const int on = 1;
    ::setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (found->ai_family == AF_INET6) ::setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on);
    if (::bind(listener, found->ai_addr, found->ai_addrlen) != 0 || ::listen(listener, SOMAXCONN) != 0) {
        const int cause = errno;
        ::close(listener);
        errno = cause;
        throw SystemError("listen on", place);
    }

    // Without MHD_USE_ERROR_LOG, so that no URL with a token or a query reaches a log.
    const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                           (found->ai_family == AF_INET6 ? MHD_USE_IPv6 : MHD_NO_FLAG);
    daemon_ = MHD_start_daemon(flags, port, nullptr, nullptr, on_request, &handler_,   //
                               MHD_OPTION_LISTEN_SOCKET, listener,                     //
                               MHD_OPTION_NOTIFY_COMPLETED, on_request_end, nullptr,   //
                               MHD_OPTION_CONNECTION_MEMORY_LIMIT, most_header_bytes,  //
                               MHD_OPTION_CONNECTION_LIMIT, most_connections,          //
                               MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_END);
    if (daemon_ == nullptr) throw SystemError("listen on", place);
}

HttpServer::~HttpServer() {
    MHD_stop_daemon(daemon_);
}

uint16_t HttpServer::port() const {
    return MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
}

}  // namespace windrow::apps
