#include "pipeline/schedule/chat_parts.h"

#include <algorithm>

#include "model/chat_export.h"
#include "model/fresh_signature.h"
#include "model/url.h"
#include "pipeline/config/source_patterns.h"

namespace windrow::pipeline {

bool has_changed_chat_part(const JobRequest& request, const index::Index& index, const std::string& path,
                           const index::VersionState& current) {
    const std::optional<AdjacentParts> parts = adjacent_parts(path);
    if (!parts || is_url(path) || chat_export_folder(index.item(current.item()).type, path).empty())
        return false;
    return std::ranges::any_of(std::array{parts->previous, parts->next}, [&](const std::string& part) {
        if (part.empty()) return false;
        const index::SourceHistory history = index::read_history(index, part);
        const index::VersionState* indexed = history.current();
        const std::optional<FileSignature> now = fresh_signature(part);
        if (!now) return indexed != nullptr && request.settings.prune;
        if (indexed == nullptr) return request.covers(part) && !is_excluded(request, part, false);
        return indexed->version.signature != *now;
    });
}

}  // namespace windrow::pipeline
