#include "index/write/undo_record.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/file.h"
#include "index/format/record_file.h"

namespace windrow::index {

bool UndoRecord::has_scratch_of(const std::string& folder) const {
    return index == folder || (!is_within(scratch_root, index) && !path_exists(index));
}

std::optional<UndoRecord> read_undo_record(const std::string& index) {
    try {
        return read_record_file<UndoRecord>(FileKind::undo, join_path(index, layout::undo));
    } catch (const DamageError& error) {
        // Without it, an old scratch folder may stay, and more paths count as unfinished.
        print_diagnostic(fmt::format("{}, and is ignored", error.what()));
        return std::nullopt;
    }
}

void write_undo_record(const std::string& index, const UndoRecord& record) {
    write_record_file(FileKind::undo, join_path(index, layout::undo), record);
}

}  // namespace windrow::index
