#include "index/format/places.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "model/url.h"

namespace windrow::index {
namespace {

constexpr std::array inheritable = {&Root::custodian, &Root::timezone};
constexpr std::string_view spare_mark = "moved-";

/// So that the top of the file system joins with a path as any other folder does.
std::string_view as_prefix(std::string_view folder) {
    return folder == "/" ? std::string_view() : folder;
}

/// A prefix that no real path has, and no other move.
std::string spare_prefix(std::span<const Move> moves, size_t number) {
    return fmt::format("{}{}:{}", spare_mark, number + 1, as_prefix(moves[number].from));
}

/// A move takes `from` to `to`, what was at `to` to the spare prefix, and the spare prefix to `from`. It is
/// two swaps, so it can be undone, also if one of the folders lies in the other.
std::string through_spare(std::string path, std::string_view from, std::string_view to,
                          std::span<const Move> moves, size_t number) {
    if (is_within(path, from)) return rebased(path, from, to);
    if (!is_within(path, to) && !path.starts_with(spare_mark)) return path;
    const std::string spare = spare_prefix(moves, number);
    if (is_within(path, spare)) path = rebased(path, spare, from);
    return is_within(path, to) ? rebased(path, to, spare) : path;
}

}  // namespace

std::string rebased(std::string_view path, std::string_view from, std::string_view to) {
    if (path.size() == from.size()) return std::string(to);
    return std::string(as_prefix(to)).append(path.substr(as_prefix(from).size()));
}

std::string present_path(std::span<const Move> moves, std::string recorded) {
    for (size_t number = 0; number < moves.size(); ++number)
        recorded = through_spare(std::move(recorded), moves[number].from, moves[number].to, moves, number);
    return recorded;
}

std::string recorded_path(std::span<const Move> moves, std::string present) {
    for (size_t number = moves.size(); number-- > 0;)
        present = through_spare(std::move(present), moves[number].to, moves[number].from, moves, number);
    return present;
}

RootFinder::RootFinder(std::span<const Root> roots) {
    for (const Root& root : roots) by_path_[root.path] = &root;
}

std::vector<const Root*> RootFinder::holders_of(std::string_view path) const {
    std::vector<const Root*> holders;
    const auto note = [&](std::string_view place) {
        if (const auto found = by_path_.find(place); found != by_path_.end())
            holders.push_back(found->second);
        return false;
    };
    note(path);
    any_place_above(path, note);
    return holders;
}

const Root* RootFinder::outermost(std::string_view path) const {
    const Root* found = nullptr;
    for (const Root* root : holders_of(path)) {
        if (found == nullptr || !root->is_inferred) found = root;
    }
    return found;
}

std::string RootFinder::inherited(std::string_view path, std::string Root::*member) const {
    for (const Root* root : holders_of(path)) {
        if (!(root->*member).empty()) return root->*member;
    }
    return {};
}

void add_roots(std::vector<Root>& roots, std::span<const Root> given) {
    std::map<std::string, size_t> numbers;
    for (size_t number = 0; number < roots.size(); ++number) numbers[roots[number].path] = number;
    for (const Root& root : given) {
        const auto [own, is_new] = numbers.try_emplace(root.path, roots.size());
        if (is_new) roots.push_back(root);
        roots[own->second].is_inferred = false;
        const std::string below = join_path(root.path, {});
        for (const auto member : inheritable) {
            if ((root.*member).empty()) continue;
            for (auto inner = numbers.lower_bound(below);
                 inner != numbers.end() && inner->first.starts_with(below); ++inner)
                (roots[inner->second].*member).clear();
            roots[own->second].*member = root.*member;
        }
    }

    const RootFinder finder(roots);
    std::vector<Root> kept;
    std::ranges::copy_if(roots, std::back_inserter(kept), [&](const Root& root) {
        const Root* outer = finder.outermost(root.path);
        return outer == &root || std::ranges::any_of(inheritable, [&](const auto member) {
                   return finder.inherited(root.path, member) !=
                          finder.inherited(parent_folder(root.path), member);
               });
    });
    roots = std::move(kept);
}

void add_move(Places& places, const Move& move) {
    std::vector<Root> roots;
    const RootFinder finder(places.roots);
    // What leaves a root must take along all that it had from it.
    std::optional<Root> top;
    if (const Root* outer = finder.outermost(move.from)) {
        top = {move.to, rebased(move.from, outer->path, outer->name),
               finder.inherited(move.from, &Root::custodian), finder.inherited(move.from, &Root::timezone),
               outer->is_inferred};
    }
    for (const Root& root : places.roots) {
        if (top && root.path == move.from) {
            roots.push_back(*std::exchange(top, std::nullopt));
        } else if (is_within(root.path, move.from)) {
            roots.push_back(root);
            roots.back().path = rebased(root.path, move.from, move.to);
        } else if (!is_within(root.path, move.to)) {
            roots.push_back(root);
        }
    }
    if (top) roots.push_back(std::move(*top));
    add_roots(roots, {});
    places.roots = std::move(roots);
    places.moves.push_back(move);
}

}  // namespace windrow::index
