#include "review/production/rank_context.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/shared_files.h"
#include "index/remote/open_folder.h"
#include "pipeline/config/request.h"

namespace windrow::review {
namespace {

std::string visible(const std::string& path) {
    if (!await_file(path))
        throw Error(fmt::format("a rank cannot see {}: the delivery must be in a shared folder", path));
    return path;
}

}  // namespace

RankContext::RankContext(const ExportRequest& its_request, const VolumeOrder& its_order)
    : request(its_request),
      order(its_order),
      form(order.style),
      index(index::open_folder(request.index), order.manifest),
      work(request.folder),
      scratch(visible(work.scratch())),
      extract(pipeline::prepare_extraction(request.settings, scratch.path())) {
    extract.formats.ocr.enabled = false;
    visible(work.delivery());
}

std::string RankContext::path_for(std::string_view kind, uint64_t number, std::string_view extension) const {
    constexpr uint64_t files_in_a_folder = 1000;
    return fmt::format("{}/{:04}/{}.{}", kind, (number - order.first_number) / files_in_a_folder + 1,
                       order.series.format(number), extension);
}

std::string RankContext::shown_path(const std::string& path) const {
    if (form.paths == PathStyle::slash) return path;
    std::string shown = path;
    std::ranges::replace(shown, '/', '\\');
    return form.paths == PathStyle::volume ? fmt::format(".\\{}\\{}", base_name(request.folder), shown)
                                           : shown;
}

}  // namespace windrow::review
