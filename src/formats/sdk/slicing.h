#pragma once

#include <any>
#include <memory>

#include "model/sink.h"

// What the sliceable formats share.
namespace windrow::formats {

/// Whether the parse gives the item's own text, count of children and trouble.
inline bool wants_outline(const Input& input) {
    return input.scope == Scope::whole || input.scope == Scope::outline;
}

/// Whether the parse is a slice other than the first, to which all goes that cannot be cut.
inline bool is_later_slice(const Input& input) {
    return input.scope == Scope::slice && input.slice.begin > 0;
}

/// Whether a slice must report this trouble, which the outline may not have met.
inline bool is_passing(const Trouble& trouble) {
    return trouble.outcome().status == Status::unreadable;
}

/// What a parser has opened for one slice, such as a directory, waits here for the next. It holds one thing.
std::any take_kept(std::string_view identity);
void keep(std::string_view identity, std::any opened);
/// Frees it for other work, unless it is of this content.
void drop_kept_unless(std::string_view identity);

/// Calls `use` with what `open` makes, or made for an earlier part of the same content. It is not kept if
/// `use` throws, so no parse meets the state in which another failed.
template <class Opened, class Open, class Use>
void with_kept(const Input& input, Open open, Use use) {
    std::shared_ptr<Opened> opened;
    if (std::any kept = take_kept(input.identity); kept.type() == typeid(opened))
        opened = std::any_cast<std::shared_ptr<Opened>>(kept);
    if (!opened) opened = open();
    use(*opened);
    if (input.scope != Scope::whole) keep(input.identity, std::move(opened));
}

}  // namespace windrow::formats
