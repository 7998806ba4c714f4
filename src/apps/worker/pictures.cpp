#include "apps/worker/pictures.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>

#include "base/serial.h"
#include "extract/fetch/native.h"
#include "extract/pages/page_renderer.h"
#include "index/read/item_tree.h"
#include "index/read/whole_text.h"
#include "index/remote/open_folder.h"
#include "pipeline/config/request.h"

namespace windrow::apps {
namespace {

/// Keeps the layouts of the latest documents, so that turning a page fetches and converts nothing.
class Studio {
  public:
    explicit Studio(const pipeline::PictureRequest& request)
        : index_(request.index),
          settings_(prepare(request.settings, scratch_.path())),
          renderer_(settings_, {.format = ImageFormat::screen}) {}

    pipeline::Picture answer(const pipeline::PictureOrder& order) {
        try {
            const Document& document = find(order);
            pipeline::Picture picture{document.layout.pages, document.layout.outcome.reason};
            if (order.page > 0 && order.page <= picture.pages)
                picture.jpeg = renderer_.draw_one(document.path, order.page - 1);
            return picture;
        } catch (const Error& error) {
            return {.problem = error.what()};
        }
    }

  private:
    struct Document {
        std::string path;
        extract::Layout layout;
    };

    static extract::ExtractSettings prepare(const pipeline::Settings& settings, const std::string& scratch) {
        extract::ExtractSettings extract = pipeline::prepare_extraction(settings, scratch);
        extract.formats.ocr.enabled = false;
        return extract;
    }

    const Document& find(const pipeline::PictureOrder& order) {
        constexpr size_t most_kept = 16;
        const std::string path = scratch_ / (order.item.hex() + order.sha256.hex());
        if (const auto kept = std::ranges::find(documents_, path, &Document::path); kept != documents_.end())
            return *kept;
        if (documents_.size() == most_kept) {
            remove_tree(documents_.front().path);
            documents_.pop_front();
        }
        return documents_.emplace_back(Document{path, lay_out(order, path)});
    }

    extract::Layout lay_out(const pipeline::PictureOrder& order, const std::string& path) {
        const index::Index index(index::open_folder(index_));
        const RowRef row = index.require(order.item);
        const std::vector<Item> lineage = index::lineage_of(index, row);
        if (lineage.back().digests.sha256 != order.sha256)
            throw Error("the item has just changed; try again");

        const std::string native_path = scratch_ / "native";
        File written = File::create(native_path);
        uint64_t size = 0;
        const auto append = [&](std::string_view bytes) {
            written.write_at(std::exchange(size, size + bytes.size()), bytes);
        };
        extract::fetch_native(lineage, settings_, append, &index);
        written.close();

        const File file = File::open_to_read(native_path);
        const Content native(file, size);
        const auto text = [&](const auto& take) { index::for_each_text_piece(index, row, take); };
        return renderer_.lay_out(lineage.back(), &native, text, {}, path);
    }

    std::string index_;
    TemporaryFolder scratch_;
    extract::ExtractSettings settings_;
    extract::PageRenderer renderer_;
    std::deque<Document> documents_;
};

bool has_input_soon() {
    // An idle worker gives back LibreOffice's memory, and removes the documents that it has kept.
    constexpr int idle_milliseconds = 10 * 60 * 1000;
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    return ::poll(&input, 1, idle_milliseconds) > 0;
}

}  // namespace

void draw_pictures(const pipeline::PictureRequest& request) {
    // A server that has gone must not make it leave private bytes behind.
    std::signal(SIGPIPE, SIG_IGN);
    Studio studio(request);
    while (has_input_soon()) {
        const std::optional<std::string> order = pipeline::receive_message(STDIN_FILENO);
        if (!order) return;
        pipeline::send_message(STDOUT_FILENO, pack(studio.answer(unpack<pipeline::PictureOrder>(*order))));
    }
}

}  // namespace windrow::apps
