#include "extract/source/staged_volumes.h"

#include <algorithm>
#include <utility>

#include "base/stop.h"
#include "extract/source/s3/objects.h"
#include "model/split_set.h"

namespace windrow::extract {

std::map<std::string, ByteRange> find_objects(std::string_view prefix) {
    std::map<std::string, ByteRange> found;
    for (const s3::Object& object : s3::list_starting_with(prefix))
        found[object.url] = {object.url, object.signature.size};
    return found;
}

void stage_file(const Content& content, const std::string& path) {
    File copy = File::create(path);
    uint64_t offset = 0;
    content.for_each_chunk([&](std::string_view bytes) {
        throw_if_stopped();
        copy.write_at(std::exchange(offset, offset + bytes.size()), bytes);
    });
    copy.close();
}

StagedVolumes::StagedVolumes(const std::string& source, const FindVolumes& find, const std::string& scratch) {
    const std::string_view prefix = prefix_of_set(source);
    if (prefix.empty()) return;
    const std::map<std::string, ByteRange> found = find(prefix);
    std::vector<std::string> paths =
        later_volumes(source, [&](const std::string& path) { return found.contains(path); });
    if (paths.empty() || !found.contains(source)) return;
    paths.push_back(source);

    // A key may be longer than a file's name can be. The end of it tells how the set is numbered.
    constexpr size_t longest_kept = 32;
    const size_t cut = prefix.size() - std::min(prefix.size() - prefix.rfind('/') - 1, longest_kept);
    const auto staged = [&](const std::string& path) { return *folder_ / ("set" + path.substr(cut)); };
    folder_.emplace(scratch);
    Opener opener(scratch);
    for (const std::string& path : paths) stage_file(opener.open(found.at(path)), staged(path));
    path_ = staged(source);
}

}  // namespace windrow::extract
