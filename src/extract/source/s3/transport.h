#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

// Signed HTTP requests, many at once. It is a loadable module, and the only user of libcurl.
namespace windrow::extract::s3 {

struct HttpRequest {
    std::string method;
    std::string url;
    std::vector<std::string> headers;
    std::shared_ptr<const std::string> body;
    uint64_t longest_reply = 0;
    /// Without a key, it goes unsigned.
    std::string key;
    std::string secret;
    std::string region;
    /// Empty for the system's.
    std::string ca_bundle;
    std::chrono::steady_clock::time_point not_before;
};

struct HttpReply {
    enum class Fault : uint8_t { none, unreachable, interrupted, lasting };

    Fault fault = Fault::none;
    /// Describes the fault.
    std::string cause;
    long status = 0;
    /// By name in lower case.
    std::map<std::string, std::string> headers;
    std::string body;

    bool is_throttled() const { return status == 429 || status == 503; }
};

class Transport {
  public:
    virtual ~Transport() = default;

    /// Requests start in order. `done` is called on the transport's own thread, and may start more.
    virtual void start(HttpRequest request, std::function<void(HttpReply)> done) = 0;
};

}  // namespace windrow::extract::s3

/// The caller owns the result.
extern "C" [[gnu::visibility("default")]] windrow::extract::s3::Transport* windrow_make_transport();
