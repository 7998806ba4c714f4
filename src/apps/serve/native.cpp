#include <fmt/core.h>

#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "apps/serve/child.h"
#include "apps/serve/items.h"
#include "base/ascii.h"
#include "base/time.h"
#include "base/utf8.h"
#include "extract/identify/extensions.h"

namespace windrow::apps {
namespace {

/// Each is a process, which may unpack a large archive, so only a few may run.
class Download {
  public:
    /// When all turns are taken, it takes that of one whose client has wanted nothing for `idle_seconds`.
    static std::shared_ptr<Download> start(const std::vector<std::string>& words, double idle_seconds) {
        constexpr size_t turns = 8;
        constexpr double patience_in_seconds = 10;
        static std::mutex mutex;
        static std::vector<std::weak_ptr<Download>> running;
        for (const Stopwatch waiting; waiting.seconds() < patience_in_seconds;) {
            std::unique_lock lock(mutex);
            std::erase_if(running, [](const std::weak_ptr<Download>& each) { return each.expired(); });
            for (auto each = running.begin(); running.size() == turns && each != running.end();) {
                const std::shared_ptr<Download> other = each->lock();
                each = !other || other->end_if_idle(idle_seconds) ? running.erase(each) : each + 1;
            }
            if (running.size() < turns) {
                auto download = std::make_shared<Download>(words);
                running.push_back(download);
                return download;
            }
            lock.unlock();
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        throw HttpError(Http::unavailable, "too many downloads are under way; try again");
    }

    explicit Download(const std::vector<std::string>& words) : child_(std::in_place, words) {}

    void wait_for_output() {
        const std::scoped_lock lock(mutex_);
        if (child_) child_->wait_for_output();
        idle_ = {};
    }

    /// 0 at the end, and once it has lost its turn.
    size_t read(std::span<char> buffer) {
        const std::scoped_lock lock(mutex_);
        const size_t size = child_ ? child_->read(buffer) : 0;
        idle_ = {};
        return size;
    }

  private:
    bool end_if_idle(double seconds) {
        const std::unique_lock lock(mutex_, std::try_to_lock);
        if (!lock || idle_.seconds() < seconds) return false;
        child_.reset();
        return true;
    }

    std::mutex mutex_;
    std::optional<ChildProcess> child_;
    Stopwatch idle_;
};

/// For a header, as RFC 8187 has it.
std::string encode_file_name(std::string_view name) {
    constexpr size_t longest = 200;
    const std::string shown = printable_line(name);
    std::string encoded = "UTF-8''";
    for (char c : shown.substr(character_start(shown, std::max(shown.size(), longest) - longest))) {
        if (c == '\\') c = '_';
        const bool is_plain = is_alphanumeric(c) || c == '.' || c == '-' || c == '_';
        encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return encoded;
}

}  // namespace

Response get_native(const Readers& readers, const Item& item, const std::string& passwords) {
    std::vector<std::string> words = {sibling_program("windrow"), "show", readers.folder(), item.id.hex(),
                                      "--native"};
    if (!passwords.empty()) words.push_back("--passwords=" + passwords);
    const std::shared_ptr<Download> download = Download::start(words, readers.seconds_for_a_request());
    try {
        // It checks the hash before it writes a byte.
        download->wait_for_output();
    } catch (const Error& error) {
        throw HttpError(Http::conflict, error.what());
    }
    std::string name(item.name());
    if (const std::string ending = '.' + extract::real_extension(item);
        !to_lower(name).ends_with(ending) &&
        (item.type == "message/rfc822" || name.find('.') == std::string::npos))
        name += ending;
    return {.type = "application/octet-stream",
            .headers = {{"Content-Disposition", "attachment; filename*=" + encode_file_name(name)}},
            .stream = [download](std::span<char> buffer) { return download->read(buffer); },
            .stream_size = item.size};
}

}  // namespace windrow::apps
