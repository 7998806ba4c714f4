#include "extract/staged_volumes.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "base/stop.h"
#include "model/url.h"
#include "s3/objects.h"

namespace windrow {
namespace {

bool is_number(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

/// Without its extension and any ".part1". Empty unless it could be a first volume.
std::string stem_of_first(const std::string& source) {
    const std::string name = to_lower(base_name(source));
    std::string_view stem = name;
    const auto cut = [&] {
        const std::string_view before = std::exchange(stem, stem.substr(0, stem.rfind('.')));
        return before.substr(stem.size());
    };
    const std::string_view extension = cut();
    const std::string_view without_extension = stem;
    if (extension == ".rar" || extension == ".exe") {
        const std::string_view part = cut();
        if (!part.starts_with(".part") || !is_number(part.substr(5))) {
            stem = without_extension;
        } else if (part.find_first_not_of('0', 5) != part.size() - 1 || !part.ends_with('1')) {
            return {};
        }
    } else if (extension != ".001" && extension != ".z01" && extension != ".e01") {
        return {};
    }
    return source.substr(0, source.size() - name.size() + stem.size());
}

/// Takes what follows the stem and its dot, such as "002", "r00", "eaa" or "part2.rar".
bool is_volume_ending(const std::string& ending) {
    if (ending.starts_with("part"))
        return ending.ends_with(".rar") && is_number(ending.substr(4, ending.size() - 8));
    return ending.size() >= 3 && (is_number(ending.substr(1)) || (ending.size() == 3 && ending[0] == 'e' &&
                                                                  ending != "exe" && ending != "eml"));
}

}  // namespace

std::map<std::string, ByteRange> find_objects(const std::string& stem) {
    const std::string key(key_of(stem));
    std::map<std::string, ByteRange> found;
    for (std::vector<s3::KeySpan> spans = {{stem.substr(0, stem.rfind('/')), key + '.', key + '/'}};
         !spans.empty();) {
        const s3::Page page = s3::list_page(spans.back());
        spans.pop_back();
        spans.insert(spans.end(), page.rest.begin(), page.rest.end());
        for (const s3::Object& object : page.objects) found[object.url] = {object.url, object.stamp.size};
    }
    return found;
}

StagedVolumes::StagedVolumes(const std::string& source, const FindVolumes& find, const std::string& scratch) {
    const std::string stem = stem_of_first(source);
    if (stem.empty()) return;
    const bool ends_with_zip = to_lower(source).ends_with(".z01");
    std::map<std::string, ByteRange> volumes = find(stem);
    std::erase_if(volumes, [&](const auto& each) {
        const std::string ending = to_lower(each.first.substr(stem.size() + 1));
        return ending.find('/') != std::string::npos ||
               !(each.first == source || is_volume_ending(ending) || (ends_with_zip && ending == "zip"));
    });
    if (volumes.size() < 2) return;

    // A key may be longer than a file's name can be.
    const auto staged = [&](const std::string& path) {
        return *folder_ / ("set" + path.substr(stem.size()));
    };
    folder_.emplace(scratch);
    Opener opener(scratch);
    for (const auto& [path, extent] : volumes) {
        const File copy = File::create(staged(path));
        uint64_t offset = 0;
        opener.open(extent).for_each_chunk([&](std::string_view bytes) {
            throw_if_stopped();
            copy.write_at(std::exchange(offset, offset + bytes.size()), bytes);
        });
    }
    path_ = staged(source);
}

}  // namespace windrow
