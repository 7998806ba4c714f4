#include "apps/serve/z3950_server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <yaz/comstack.h>
#include <yaz/log.h>
#include <yaz/xmalloc.h>

#include <atomic>
#include <list>
#include <thread>

#include "apps/serve/z3950_session.h"
#include "base/output.h"

namespace windrow::apps {
namespace {

struct CloseLink {
    void operator()(comstack* link) const { cs_close(link); }
};
using Link = std::unique_ptr<comstack, CloseLink>;
using Stream = std::unique_ptr<odr, decltype(&odr_destroy)>;

/// Waits briefly, so that the caller can see whether it should stop.
bool is_ready(const Link& link, short events) {
    constexpr int milliseconds = 200;
    pollfd wanted{cs_fileno(link), events, 0};
    return ::poll(&wanted, 1, milliseconds) > 0;
}

class Connection {
  public:
    Connection(Link link, const Access& access, Readers& readers)
        : link_(std::move(link)),
          session_(access, readers),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

    bool has_ended() const { return has_ended_; }

  private:
    void run(const std::stop_token& stop) {
        constexpr int longest_request = 64 << 10;
        cs_set_max_recv_bytes(link_.get(), longest_request);
        char* buffer = nullptr;
        int capacity = 0;
        const auto receive = [&] {
            const int size = cs_get(link_.get(), &buffer, &capacity);
            return size == 1 ? std::nullopt : std::optional(size);
        };
        for (int size = 0; (size = repeat(receive, POLLIN, stop)) > 0 && answer(buffer, size, stop);)
            continue;
        xfree(buffer);
        link_.reset();
        has_ended_ = true;
    }

    /// Tries a step until it gives a result. -1 if the client is too slow, or the server stops.
    int repeat(const std::function<std::optional<int>()>& step, short events, const std::stop_token& stop) {
        const double seconds = session_.is_open() ? 900 : 10;
        for (const Stopwatch waited; waited.seconds() < seconds && !stop.stop_requested();
             is_ready(link_, events)) {
            if (const std::optional<int> result = step()) return *result;
        }
        return -1;
    }

    bool answer(char* request, int size, const std::stop_token& stop) {
        const Stream input(odr_createmem(ODR_DECODE), odr_destroy);
        const Stream output(odr_createmem(ODR_ENCODE), odr_destroy);
        odr_setbuf(input.get(), request, size, 0);
        Z_APDU* asked = nullptr;
        if (z_APDU(input.get(), &asked, 0, nullptr) == 0) return false;
        Z_APDU* response = session_.answer(*asked, output.get());
        if (z_APDU(output.get(), &response, 0, nullptr) == 0) return false;
        char* bytes = odr_getbuf(output.get(), &size, nullptr);
        const auto send = [&] {
            const int result = cs_put(link_.get(), bytes, size);
            return result == 1 ? std::nullopt : std::optional(result);
        };
        return repeat(send, POLLOUT, stop) == 0 && session_.is_open();
    }

    Link link_;
    Z3950Session session_;
    std::atomic<bool> has_ended_ = false;
    std::jthread thread_;
};

void accept_clients(const Link& listener, const Access& access, Readers& readers,
                    const std::stop_token& stop) {
    constexpr size_t most_connections = 256;
    std::list<Connection> connections;
    while (!stop.stop_requested()) {
        const bool has_client =
            is_ready(listener, POLLIN) && cs_listen(listener.get(), nullptr, nullptr) == 0;
        connections.remove_if([](const Connection& each) { return each.has_ended(); });
        Link link(has_client ? cs_accept(listener.get()) : nullptr);
        try {
            if (link && connections.size() < most_connections)
                connections.emplace_back(std::move(link), access, readers);
        } catch (const std::system_error& error) {
            print_diagnostic(fmt::format("cannot take a Z39.50 client: {}", error.what()));
        }
    }
}

}  // namespace

std::shared_ptr<void> serve_z3950(const std::string& address, uint16_t& port, const Access& access,
                                  Readers& readers) {
    yaz_log_init_level(YLOG_FATAL);
    const bool is_ipv6 = address.find(':') != std::string::npos;
    const std::string place = fmt::format("{}:{}", is_ipv6 ? '[' + address + ']' : address, port);
    void* resolved = nullptr;
    Link listener(cs_create_host(("tcp:" + place).c_str(), 0, &resolved));
    sockaddr_in6 bound{};
    socklen_t size = sizeof bound;
    if (!listener || cs_bind(listener.get(), resolved, CS_SERVER) != 0 ||
        ::getsockname(cs_fileno(listener), reinterpret_cast<sockaddr*>(&bound), &size) != 0)
        throw SystemError("listen on", place);
    // Both families keep the port in the same place.
    port = ntohs(bound.sin6_port);
    return std::make_shared<std::jthread>(
        [link = std::move(listener), &access, &readers](const std::stop_token& stop) {
            accept_clients(link, access, readers, stop);
        });
}

}  // namespace windrow::apps
