#include "formats/builtin/archives/volumes.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/error.h"
#include "model/parse_settings.h"

namespace windrow::formats {

Trouble later_volume(Sink& sink) {
    sink.value(Field::flag, flags::later_volume);
    return {Status::unsupported, "it is a later volume of a split set, which is read from its first volume"};
}

std::vector<std::string> split_set(const Input& input, std::string_view first_extension) {
    if (!to_lower(input.source).ends_with(to_lower(first_extension))) return {};
    std::vector<std::string> paths = volumes_after(input.source);
    if (!paths.empty()) paths.emplace(paths.begin(), input.source);
    return paths;
}

LinkedVolumes::LinkedVolumes(const std::vector<std::string>& paths, const ParseSettings& settings)
    : folder_(settings.scratch) {
    for (const std::string& path : paths) {
        // A program would call a set damaged if it may not open a volume.
        File::open(path, O_RDONLY | O_NONBLOCK);
        links_.push_back(folder_ / ("volume" + path.substr(path.rfind('.'))));
        if (::symlink(canonical_path(path).c_str(), links_.back().c_str()) != 0)
            throw SystemError("create", links_.back());
    }
}

}  // namespace windrow::formats
