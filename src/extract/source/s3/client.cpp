#include "extract/source/s3/client.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cmath>
#include <mutex>
#include <random>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "base/parts.h"
#include "base/stop.h"
#include "extract/source/s3/account.h"
#include "extract/source/s3/credentials.h"
#include "model/url.h"

namespace windrow::extract::s3 {
namespace {

using Fault = HttpReply::Fault;
using Seconds = std::chrono::duration<double>;

/// libcurl signs a URL as it is given, so it must already be in the form that S3 signs.
std::string escaped(std::string_view text, std::string_view kept = {}) {
    std::string out;
    for (const char c : text) {
        const bool is_plain =
            is_alphanumeric(c) || std::string_view("-._~").find(c) != std::string_view::npos;
        if (is_plain || kept.find(c) != std::string_view::npos) {
            out += c;
        } else {
            out += fmt::format("%{:02X}", static_cast<unsigned char>(c));
        }
    }
    return out;
}

bool is_host_label(std::string_view name) {
    return !name.empty() && std::ranges::all_of(name, [](char c) {
        return is_digit(c) || (c >= 'a' && c <= 'z') || c == '-';
    });
}

bool says_expired(const Reply& reply) {
    const std::string code = reply.xml.text("Code");
    return code == "ExpiredToken" || code == "TokenRefreshRequired";
}

bool is_transient(const Reply& reply) {
    const HttpReply& http = reply.http;
    if (http.fault != Fault::none) return http.fault != Fault::lasting;
    const std::string code = reply.xml.text("Code");
    // The last is a reply that began well and then failed.
    return http.is_throttled() || http.status == 408 || http.status == 500 || http.status == 502 ||
           http.status == 504 || code == "RequestTimeout" || code == "SlowDown" || code == "IncompleteBody" ||
           code == "BadDigest" || http.status / 100 == 2;
}

/// Exponential, with full jitter and at most 20 s, as in Amazon's own clients.
Seconds pause_after(uint64_t attempts, HttpReply& reply) {
    constexpr double longest = 20;
    thread_local std::minstd_rand random(std::random_device{}());
    const double ceiling =
        std::ldexp(reply.is_throttled() ? 0.1 : 0.025, static_cast<int>(std::min<uint64_t>(attempts, 16)));
    const auto asked = static_cast<double>(std::strtoul(reply.headers["retry-after"].c_str(), nullptr, 10));
    return Seconds(std::min(asked, longest) +
                   std::uniform_real_distribution(0.0, std::min(ceiling, longest))(random));
}

std::unique_ptr<Transport> load_transport() {
    require_part("s3", "an s3:// URL");
    void* module = ::dlopen(part_path("s3").c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* make = module == nullptr ? nullptr : ::dlsym(module, "windrow_make_transport");
    if (make == nullptr) throw Error(fmt::format("cannot load what S3 needs: {}", ::dlerror()));
    return std::unique_ptr<Transport>(reinterpret_cast<decltype(&windrow_make_transport)>(make)());
}

class Client {
  public:
    struct Call {
        Request request;
        std::promise<Reply> result;
        uint64_t attempts = 0;
        bool has_changed_credentials = false;
        /// Those of the latest attempt.
        std::string region;
        std::shared_ptr<const Credentials> credentials;
    };

    void start(const std::shared_ptr<Call>& call) {
        pass_errors_on(*call, [&] { attempt(call); });
    }

  private:
    /// The transport's thread must not unwind, so an error goes to whoever awaits the call.
    template <class Step>
    static void pass_errors_on(Call& call, Step step) {
        try {
            step();
        } catch (const std::exception&) {
            call.result.set_exception(std::current_exception());
        }
    }

    void attempt(const std::shared_ptr<Call>& call, Seconds pause = {}) {
        ++call->attempts;
        call->region = region_of(bucket_of(call->request.url));
        call->credentials = credentials_.current();
        HttpRequest request = prepare(*call);
        request.not_before =
            std::chrono::steady_clock::now() + std::chrono::ceil<std::chrono::milliseconds>(pause);
        transport_->start(std::move(request), [this, call](HttpReply reply) {
            pass_errors_on(*call, [&] { conclude(call, std::move(reply)); });
        });
    }

    std::string region_of(std::string_view bucket) {
        const std::lock_guard lock(mutex_);
        return regions_.try_emplace(std::string(bucket), account_.region).first->second;
    }

    std::string address_of(std::string_view bucket, const std::string& region) const {
        if (!account_.endpoint.empty()) return fmt::format("{}/{}", account_.endpoint, bucket);
        const std::string host =
            fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
        return is_host_label(bucket) ? fmt::format("https://{}.{}", bucket, host)
                                     : fmt::format("https://{}/{}", host, bucket);
    }

    HttpRequest prepare(const Call& call) const {
        constexpr uint64_t longest_xml = uint64_t{16} << 20;
        const Request& request = call.request;
        const Credentials& credentials = *call.credentials;
        HttpRequest http{.method = request.method,
                         .body = request.body,
                         .longest_reply = std::max(request.size, longest_xml),
                         .key = credentials.key,
                         .secret = credentials.secret,
                         .region = call.region,
                         .ca_bundle = account_.ca_bundle};
        http.url = address_of(bucket_of(request.url), http.region) + '/' + escaped(key_of(request.url), "/");
        char separator = '?';
        for (const auto& [name, value] : request.query)
            http.url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, escaped(value));
        // The server checks what it stores against this.
        http.headers = {"x-amz-content-sha256: " + request.sha256};
        // A bucket with Object Lock takes no object or part without this.
        if (!request.md5.empty()) http.headers.push_back("Content-MD5: " + request.md5);
        if (!credentials.token.empty()) http.headers.push_back("x-amz-security-token: " + credentials.token);
        if (account_.pays_for_requests) http.headers.emplace_back("x-amz-request-payer: requester");
        if (request.size > 0)
            http.headers.push_back(
                fmt::format("Range: bytes={}-{}", request.offset, request.offset + request.size - 1));
        if (request.body) http.headers.emplace_back("Content-Type: application/octet-stream");
        return http;
    }

    /// A server's own words may quote the request, so they are left out if they hold a secret.
    std::string describe_refusal(const Reply& reply, const Credentials& credentials) const {
        constexpr size_t longest = 300;
        std::string words = reply.xml.text("Code");
        if (words.empty()) return fmt::format("the server answered with HTTP status {}", reply.http.status);
        const std::string message = reply.xml.text("Message");
        const auto quotes = [&](const std::string& secret) {
            return !secret.empty() && message.find(secret) != std::string::npos;
        };
        if (!quotes(credentials.secret) && !quotes(credentials.token))
            words += ": " + message.substr(0, longest);
        if (reply.http.status == 403 && credentials.key.empty()) {
            words += " (there are no credentials in AWS_ACCESS_KEY_ID or the profile)";
        } else if (says_expired(reply)) {
            words +=
                " (to last through a job, temporary credentials must come from a credential_process, or "
                "from a credentials file that is kept fresh)";
        } else if (reply.is_denied() && !account_.pays_for_requests) {
            // Amazon's reply does not tell this cause from others.
            words += " (if the bucket is Requester Pays, AWS_REQUEST_PAYER=requester accepts its charges)";
        }
        return words;
    }

    Reply interpret(const Call& call, HttpReply http) const {
        const Request& request = call.request;
        Reply reply{std::move(http)};
        const bool is_success = reply.http.status / 100 == 2;
        if (!is_success || !request.root.empty()) reply.xml = Xml(reply.http.body);
        if (reply.http.fault != Fault::none) {
            reply.failure = reply.http.cause;
        } else if (!is_success || reply.xml.root() == "Error") {
            reply.failure = describe_refusal(reply, *call.credentials);
        } else if (reply.xml.root() != request.root) {
            reply.failure = "the server's reply is not S3's";
        }
        return reply;
    }

    void conclude(const std::shared_ptr<Call>& call, HttpReply http) {
        // An endpoint that has never answered is most likely mistyped.
        constexpr uint64_t attempts_at_first = 3;
        Reply reply = interpret(*call, std::move(http));
        has_succeeded_ |= reply.failure.empty();
        const bool has_new_credentials =
            reply.refuses_credentials() && credentials_.renew(*call->credentials);
        // The first change of credentials does not count against the attempts.
        if (has_new_credentials && !std::exchange(call->has_changed_credentials, true)) {
            --call->attempts;
            return attempt(call);
        }
        // Whatever keeps a credentials file fresh may be a little late.
        const bool may_be_renewed =
            has_new_credentials || (says_expired(reply) && call->credentials->can_change);
        const bool seems_absent =
            !has_succeeded_ && (reply.http.fault == Fault::unreachable || reply.http.status == 200);
        if (!reply.failure.empty() &&
            call->attempts < std::min(account_.attempts, seems_absent ? attempts_at_first : UINT64_MAX)) {
            std::string region = reply.http.headers["x-amz-bucket-region"];
            if (reply.xml.text("Code") == "AuthorizationHeaderMalformed") region = reply.xml.text("Region");
            if (is_host_label(region) && region != call->region) {
                std::unique_lock lock(mutex_);
                regions_[std::string(bucket_of(call->request.url))] = region;
                lock.unlock();
                return attempt(call);
            }
            if (may_be_renewed || is_transient(reply))
                return attempt(call, pause_after(call->attempts, reply.http));
        }
        call->result.set_value(std::move(reply));
    }

    const Account account_ = read_account();
    CredentialCache credentials_;
    std::mutex mutex_;
    std::map<std::string, std::string> regions_;
    bool has_succeeded_ = false;
    /// Last, so that its thread ends first.
    std::unique_ptr<Transport> transport_ = load_transport();
};

}  // namespace

bool Reply::refuses_credentials() const {
    const std::string code = xml.text("Code");
    // MinIO forgets temporary credentials when they expire, and a key that has been rotated is unknown too.
    return says_expired(*this) || code == "InvalidAccessKeyId" || code.starts_with("InvalidToken");
}

std::future<Reply> send(Request request) {
    static Client client;
    const auto call = std::make_shared<Client::Call>(Client::Call{std::move(request)});
    std::future<Reply> reply = call->result.get_future();
    client.start(call);
    return reply;
}

Reply await(std::future<Reply> reply) {
    while (reply.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) throw_if_stopped();
    return reply.get();
}

Reply require(Reply reply, const std::string& action) {
    if (!reply.failure.empty()) throw Error(fmt::format("cannot {}: {}", action, reply.failure));
    return reply;
}

}  // namespace windrow::extract::s3
