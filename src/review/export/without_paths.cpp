#include "review/export/without_paths.h"

#include "model/url.h"

namespace windrow::review {

std::string without_paths(std::string_view reason) {
    std::string kept;
    for (size_t at = 0; at < reason.size();) {
        const std::string_view rest = reason.substr(at);
        const bool starts_word =
            at == 0 || std::string_view(" '\"`(=[").find(reason[at - 1]) != std::string_view::npos;
        if (starts_word && (rest.starts_with('/') || rest.starts_with("../") || is_url(rest))) {
            // A folder's name may have spaces and punctuation, so the path is taken to reach the last slash.
            at += rest.rfind('/') + 1;
            if (at == reason.size()) break;
        }
        kept += reason[at++];
    }
    return kept;
}

}  // namespace windrow::review
