#include "index/read/collection_paths.h"

#include <map>
#include <set>

#include "analysis/words/folding.h"
#include "base/utf8.h"
#include "index/read/merged_entries.h"
#include "model/url.h"

namespace windrow::index {
namespace {

KeyRange sources_within(std::string_view folder) {
    return KeyRange::starting_with(analysis::make_key(analysis::Space::source, join_path(folder, {})));
}

}  // namespace

CollectionPaths::CollectionPaths(std::vector<Root> roots) : roots_(std::move(roots)) {
    std::map<std::string, std::vector<Root*>> namesakes;
    for (Root& root : roots_) {
        if (finder_.outermost(root.path) == &root)
            namesakes[analysis::fold_case(escape_stray_bytes(root.name))].push_back(&root);
    }
    for (const auto& [name, group] : namesakes) {
        if (group.size() == 1) continue;
        std::multiset<std::string_view> custodians;
        for (const Root* root : group) custodians.insert(root->custodian);
        size_t number = 0;
        for (Root* root : group) {
            ++number;
            const bool is_telling = !root->custodian.empty() && custodians.count(root->custodian) == 1;
            root->name = join_path(is_telling ? root->custodian : std::to_string(number), root->name);
        }
    }
}

std::string CollectionPaths::start_of(std::string_view source) const {
    const Root* root = finder_.outermost(source);
    if (root == nullptr) return {};
    const std::string path = rebased(source, root->path, root->name);
    const size_t end = path.rfind('/') + 1;
    // A root without a name is the top of the file system.
    const size_t start = path.starts_with('/') ? 1 : 0;
    return escape_stray_bytes(std::string_view(path).substr(start, end - start));
}

std::string CollectionPaths::folder_of(const Item& item) const {
    std::string folder = path_of(item);
    folder.resize(folder.size() - item.name().size());
    if (folder.ends_with('/')) folder.pop_back();
    if (item.parent && folder.ends_with('!')) folder.pop_back();
    return folder;
}

std::vector<Root> roots_of(const Index& index) {
    if (index.places().has_roots) return index.places().roots;
    std::vector<Root> roots;
    KeyRange rest = KeyRange::starting_with(analysis::make_key(analysis::Space::source));
    while (true) {
        const MergedEntries next(index, rest);
        if (next.done()) return roots;
        const std::string source = next.key().substr(1);
        const size_t end_of_top = source.find('/', is_url(source) ? s3_scheme.size() : 1);
        if (end_of_top == std::string::npos) {
            rest.first = KeyRange::exactly(next.key()).end;
            continue;
        }
        rest.first = sources_within(source.substr(0, end_of_top)).end;
        std::string folder = source.substr(0, source.rfind('/'));
        while (folder.size() > end_of_top &&
               !MergedEntries(index, {sources_within(folder).end, rest.first}).done())
            folder.resize(folder.rfind('/'));
        roots.push_back({.path = folder, .name = std::string(base_name(folder)), .is_inferred = true});
    }
}

}  // namespace windrow::index
