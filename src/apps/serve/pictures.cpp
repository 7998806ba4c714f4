#include "apps/serve/pictures.h"

#include <algorithm>

#include "apps/serve/http.h"
#include "base/cores.h"
#include "base/parts.h"
#include "base/serial.h"
#include "base/spawn.h"
#include "extract/pages/routes.h"
#include "pipeline/config/settings_reader.h"

namespace windrow::apps {
namespace {

File make_request(const std::string& index, const std::string& passwords) {
    pipeline::PictureRequest request{index, pipeline::default_settings()};
    request.settings.passwords = passwords;
    pipeline::locate_passwords(request.settings);
    return memory_file("the request for pictures", pack(request));
}

}  // namespace

bool has_pages(const Item& item) {
    using enum extract::Route;
    constexpr std::array drawn = {pdf, xps, picture, html, web_archive, office};
    static const bool can_draw = has_part("pages");
    return can_draw && item.digests.sha256 && std::ranges::count(drawn, extract::route_of(item)) > 0;
}

Pictures::Pictures(const std::string& index, const std::string& passwords, double seconds_to_wait)
    : request_(make_request(index, passwords)),
      seconds_to_wait_(seconds_to_wait),
      workers_(std::clamp<size_t>(usable_cores() / 2, 2, 8)) {}

pipeline::Picture Pictures::get(const Item& item, uint64_t page) {
    if (!has_pages(item)) return {.problem = "this item has no pages to draw"};
    // An item always goes to the same worker, which has kept its layout.
    Worker& worker = workers_[item.id.value[0] % workers_.size()];
    const std::unique_lock lock(worker.mutex, std::chrono::duration<double>(seconds_to_wait_));
    if (!lock) throw HttpError(Http::unavailable, "too many pages are being drawn; try again");

    const std::string order = pack(pipeline::PictureOrder{item.id, item.digests.sha256, page});
    // An old worker may have ended for lack of work, so only a new one's end is a failure.
    for (bool is_new = false; !is_new;) {
        is_new = !worker.process;
        if (is_new)
            worker.process.emplace(std::vector<std::string>{sibling_program("windrow-worker"), "pictures",
                                                            path_for_others(request_)},
                                   ChildProcess::Input::pipe);
        if (pipeline::send_message(worker.process->input(), order)) {
            if (const std::optional<std::string> answer = pipeline::receive_message(worker.process->output()))
                return unpack<pipeline::Picture>(*answer);
        }
        worker.process.reset();
    }
    return {.problem = "the program that draws pages has failed"};
}

}  // namespace windrow::apps
