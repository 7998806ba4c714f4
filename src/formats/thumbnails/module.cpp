#include "formats/sdk/format_module.h"

#include <array>

#include "formats/thumbnails/pictures.h"
#include "model/thumbnail_request.h"

namespace windrow::formats {
namespace {

void make_thumbnails(const Input& input, Sink& sink) {
    const std::string_view type = input.type.substr(thumbnails_prefix.size());
    Pictures pictures(sink, input.slice.end);
    try {
        if (type == "application/pdf") {
            add_pdf_pages(input, pictures);
        } else if (std::string buffer; type.starts_with("image/")) {
            pictures.add(input.content.read(0, input.content.size(), buffer));
        } else if (const std::string preview = find_preview(input.content); !preview.empty()) {
            pictures.add(preview);
        }
    } catch (const Trouble&) {
        // The item's own parse has told of any damage.
    }
}

constexpr auto thumbnail_formats = std::to_array<Format>({{"x-thumbnails/*", make_thumbnails}});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::thumbnail_formats;
}
