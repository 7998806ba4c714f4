#include "extract/fetch/staged_export.h"

namespace windrow::extract {

StagedExport::StagedExport(std::string_view folder, const FindVolumes& find, const std::string& scratch)
    : folder_(folder), copies_(scratch) {
    Opener opener(scratch);
    for (const auto& [source, stored] : find(folder)) {
        if (stored.place == source) continue;
        const std::string path = path_of(source);
        make_folders(parent_folder(path));
        stage_file(opener.open(stored), path);
    }
}

}  // namespace windrow::extract
