#include "pipeline/config/deleted_settings.h"

#include <fmt/core.h>

#include "analysis/similarity/ssdeep.h"
#include "base/error.h"
#include "base/parts.h"
#include "base/spawn.h"
#include "pipeline/config/setting_lists.h"

namespace windrow::pipeline {
namespace {

void require_program(std::string_view key, const std::string& name, std::string_view package) {
    if (!find_program(name).empty()) return;
    throw UsageError(fmt::format("{} needs the program {}, which is not installed; Debian has it in `{}`",
                                 key, name, package));
}

}  // namespace

SettingList deleted_settings(Settings& settings) {
    DeletedData& deleted = settings.deleted;
    return {switch_setting("deleted.carve", deleted.carve), switch_setting("deleted.slack", deleted.slack),
            switch_setting("deleted.ssdeep", deleted.ssdeep)};
}

void check_deleted_settings(const Settings& settings) {
    if (settings.deleted.carve) {
        // Such a job promises that no text reaches a named file.
        if (!settings.schema().text)
            throw UsageError("deleted.carve writes files to scratch, so it needs index.text = true");
        require_part("disks", "deleted.carve");
        require_program("deleted.carve", "photorec", "testdisk");
        require_program("deleted.carve", "foremost", "foremost");
        require_program("deleted.carve", "blkls", "sleuthkit");
    }
    if (settings.deleted.slack) {
        require_part("disks", "deleted.slack");
        require_program("deleted.slack", "icat", "sleuthkit");
    }
    if (settings.deleted.ssdeep && !analysis::has_libfuzzy()) {
        throw UsageError(
            "deleted.ssdeep needs the library libfuzzy, which is not installed; Debian has it in "
            "`libfuzzy2`");
    }
}

}  // namespace windrow::pipeline
