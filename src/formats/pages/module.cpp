#include "formats/sdk/format_module.h"

#include <array>

#include "formats/pages/confinement.h"
#include "formats/pages/requests.h"
#include "model/page_requests.h"

namespace windrow::formats {
namespace {

void confine_once() {
    // MuPDF gets nothing that names a file, so it is safe without Landlock too.
    [[maybe_unused]] static const bool has_landlock = confine_renderer(system_paths(), {});
}

/// Such a parser can start no LibreOffice, so a rank keeps another for that.
template <Parse parse>
void confined(const Input& input, Sink& sink) {
    confine_once();
    parse(input, sink);
}

constexpr auto page_formats = std::to_array<Format>({
    {pages::layout_type, confined<lay_out_pages>},
    {pages::drawing_type, confined<draw_pages>},
    {pages::office_type, convert_with_office},
});

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::page_formats;
}
