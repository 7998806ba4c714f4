#include "extract/source/s3/transport.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/ascii.h"

namespace windrow::extract::s3 {
namespace {

using Clock = std::chrono::steady_clock;
using Fault = HttpReply::Fault;

constexpr long most_in_flight = 64;
constexpr long silent_seconds = 30;

Fault fault_of(CURLcode code) {
    switch (code) {
        case CURLE_OK: return Fault::none;
        case CURLE_COULDNT_RESOLVE_PROXY:
        case CURLE_COULDNT_RESOLVE_HOST:
        case CURLE_COULDNT_CONNECT:
        case CURLE_SSL_CONNECT_ERROR: return Fault::unreachable;
        case CURLE_PEER_FAILED_VERIFICATION:
        case CURLE_SSL_CACERT_BADFILE:
        case CURLE_URL_MALFORMAT:
        case CURLE_WRITE_ERROR: return Fault::lasting;
        default: return Fault::interrupted;
    }
}

class Transfer {
  public:
    Transfer(HttpRequest request, std::function<void(HttpReply)> done)
        : request_(std::move(request)), done_(std::move(done)) {}

    CURL* prepare() {
        handle_.reset(curl_easy_init());
        for (const std::string& header : request_.headers)
            headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
        // A key may hold "/../". libcurl 8.14 refuses to sign a request that has CURLOPT_PATH_AS_IS.
        curl_url_set(url_.get(), CURLUPART_URL, request_.url.c_str(), CURLU_PATH_AS_IS | CURLU_GUESS_SCHEME);
        set(CURLOPT_CURLU, url_.get());
        set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
        set(CURLOPT_HTTPHEADER, headers_.get());
        set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_CONNECTTIMEOUT, silent_seconds);
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        set(CURLOPT_LOW_SPEED_TIME, silent_seconds);
        set(CURLOPT_ERRORBUFFER, cause_.data());
        set(CURLOPT_WRITEFUNCTION, take_body);
        set(CURLOPT_WRITEDATA, this);
        if (!request_.ca_bundle.empty()) set(CURLOPT_CAINFO, request_.ca_bundle.c_str());
        if (!request_.key.empty()) {
            set(CURLOPT_AWS_SIGV4, ("aws:amz:" + request_.region + ":s3").c_str());
            set(CURLOPT_USERNAME, request_.key.c_str());
            set(CURLOPT_PASSWORD, request_.secret.c_str());
        }
        if (request_.body) {
            set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body->size()));
            set(CURLOPT_POSTFIELDS, request_.body->data());
        }
        return handle_.get();
    }

    /// Returns whether the server asked for less.
    bool finish(CURLcode code) {
        reply_.fault = fault_of(code);
        reply_.cause = cause_[0] != '\0' ? cause_.data() : curl_easy_strerror(code);
        curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &reply_.status);
        for (curl_header* header = nullptr;
             (header = curl_easy_nextheader(handle_.get(), CURLH_HEADER, -1, header)) != nullptr;) {
            reply_.headers[to_lower(header->name)] = header->value;
        }
        const bool is_throttled = reply_.is_throttled();
        done_(std::move(reply_));
        return is_throttled;
    }

  private:
    template <class Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(handle_.get(), option, value);
    }

    static size_t take_body(char* bytes, size_t /*one*/, size_t size, void* transfer) {
        Transfer& self = *static_cast<Transfer*>(transfer);
        if (self.reply_.body.size() + size > self.request_.longest_reply) return 0;
        self.reply_.body.append(bytes, size);
        return size;
    }

    HttpRequest request_;
    std::function<void(HttpReply)> done_;
    HttpReply reply_;
    std::array<char, CURL_ERROR_SIZE> cause_{};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
    std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{nullptr, curl_easy_cleanup};
};

class CurlTransport : public Transport {
  public:
    CurlTransport() {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        multi_ = curl_multi_init();
        curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, most_in_flight);
        // The thread inherits this mask, so it takes no signal that the program later waits for.
        sigset_t stop_signals;
        sigset_t usual;
        ::sigemptyset(&stop_signals);
        for (const int signal : {SIGINT, SIGTERM}) ::sigaddset(&stop_signals, signal);
        ::pthread_sigmask(SIG_BLOCK, &stop_signals, &usual);
        thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
        ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    }

    ~CurlTransport() override {
        thread_.request_stop();
        curl_multi_wakeup(multi_);
        thread_.join();
        running_.clear();
        curl_multi_cleanup(multi_);
    }

    void start(HttpRequest request, std::function<void(HttpReply)> done) override {
        const Clock::time_point due = std::max(request.not_before, Clock::now());
        const std::lock_guard lock(mutex_);
        waiting_.emplace(due, std::make_unique<Transfer>(std::move(request), std::move(done)));
        curl_multi_wakeup(multi_);
    }

  private:
    void run(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            curl_multi_poll(multi_, nullptr, 0, admit(), nullptr);
            int count = 0;
            curl_multi_perform(multi_, &count);
            while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
                const CURLcode code = message->data.result;
                const auto ended = running_.extract(message->easy_handle);
                curl_multi_remove_handle(multi_, ended.key());
                // Like TCP, it backs off quickly and comes back slowly.
                window_ = std::clamp(ended.mapped()->finish(code) ? window_ * 0.8 : window_ + 4 / window_,
                                     2.0, double{most_in_flight});
            }
        }
    }

    /// Starts what is due and fits, and returns the milliseconds until more may be.
    int admit() {
        constexpr int idle = 1000;
        const std::lock_guard lock(mutex_);
        while (!waiting_.empty() && static_cast<double>(running_.size()) < window_) {
            const auto early =
                std::chrono::ceil<std::chrono::milliseconds>(waiting_.begin()->first - Clock::now());
            if (early.count() > 0) return static_cast<int>(early.count());
            std::unique_ptr<Transfer> transfer = std::move(waiting_.extract(waiting_.begin()).mapped());
            CURL* handle = transfer->prepare();
            running_.emplace(handle, std::move(transfer));
            curl_multi_add_handle(multi_, handle);
        }
        return idle;
    }

    CURLM* multi_ = nullptr;
    std::mutex mutex_;
    std::multimap<Clock::time_point, std::unique_ptr<Transfer>> waiting_;
    std::map<CURL*, std::unique_ptr<Transfer>> running_;
    double window_ = most_in_flight;
    std::jthread thread_;
};

}  // namespace
}  // namespace windrow::extract::s3

windrow::extract::s3::Transport* windrow_make_transport() {
    return new windrow::extract::s3::CurlTransport();
}
