#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"

struct MHD_Daemon;

// The only user of libmicrohttpd.
namespace windrow::apps {

enum class Http : uint16_t {
    ok = 200,
    accepted = 202,
    bad_request = 400,
    unauthorized = 401,
    forbidden = 403,
    not_found = 404,
    method_not_allowed = 405,
    conflict = 409,
    length_required = 411,
    too_large = 413,
    too_many_requests = 429,
    server_error = 500,
    unavailable = 503,
};

/// Refuses a request. A UsageError is a bad request too.
class HttpError : public Error {
  public:
    HttpError(Http status, const std::string& message) : Error(message), status_(status) {}

    Http status() const { return status_; }

  private:
    Http status_;
};

struct Request {
    std::string method;
    std::string path;
    std::multimap<std::string, std::string, std::less<>> parameters;
    std::string host;
    std::string content_type;
    /// From the `token` parameter, which is not among the others; or a bearer token; or a basic password.
    std::string token;
    std::string body;

    // These throw UsageError.
    std::string text(std::string_view name, std::string_view otherwise = {}) const;
    std::vector<std::string> texts(std::string_view name) const;
    uint64_t number(std::string_view name, uint64_t otherwise, uint64_t most = UINT32_MAX) const;
    bool flag(std::string_view name) const;
    /// The place of its value among the choices, of which the first is the default.
    size_t choice(std::string_view name, std::span<const std::string_view> choices) const;
};

struct Response {
    std::string body;
    std::string type = "application/json";
    Http status = Http::ok;
    std::vector<std::pair<std::string, std::string>> headers = {};
    /// In place of a body: fills a buffer and returns the bytes given, or 0 at the end. If it throws, or ends
    /// before `stream_size`, the client sees the response break off.
    std::function<size_t(std::span<char>)> stream = {};
    std::optional<uint64_t> stream_size = {};
    /// Lets a browser keep it. That must never hold for anything from the index.
    bool never_changes = false;
};

Response make_error_response(Http status, std::string_view message);

/// Serves from its construction to its destruction, with a thread for each connection.
class HttpServer {
  public:
    /// It must not throw.
    using Handler = std::function<Response(const Request&)>;

    /// Port 0 is any free one.
    HttpServer(const std::string& address, uint16_t port, Handler handler);
    HttpServer(const HttpServer&) = delete;
    HttpServer& operator=(const HttpServer&) = delete;
    ~HttpServer();

    uint16_t port() const;

  private:
    Handler handler_;
    MHD_Daemon* daemon_;
};

}  // namespace windrow::apps
