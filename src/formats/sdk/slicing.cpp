#include "formats/sdk/slicing.h"

#include <utility>

namespace windrow::formats {
namespace {

struct Kept {
    std::string identity;
    std::any opened;
};

Kept& kept() {
    // Never destroyed, since at exit the module that made it may be gone first.
    static Kept& only = *new Kept;
    return only;
}

}  // namespace

std::any take_kept(std::string_view identity) {
    drop_kept_unless(identity);
    return std::exchange(kept(), {}).opened;
}

void keep(std::string_view identity, std::any opened) {
    if (!identity.empty()) kept() = {std::string(identity), std::move(opened)};
}

void drop_kept_unless(std::string_view identity) {
    if (kept().identity != identity) kept() = {};
}

}  // namespace windrow::formats
