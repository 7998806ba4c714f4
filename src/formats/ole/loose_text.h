#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

// Text from records whose layout is unpublished or not as it should be.
namespace windrow::formats::ole {

/// The runs of UTF-8 and UTF-16 text among `bytes`, a line each.
std::string readable_strings(std::string_view bytes);
/// The same for text in a code page.
std::string narrow_strings(std::string_view bytes, unsigned code_page);

/// Office opens files whose lesser tables have flaws, so these are no cause for a status.
template <class Work>
void ignoring_damage(Work work) try {
    work();
} catch (const DamageError&) {
    return;
}

/// What `read` makes of a lesser record, or its readable strings if it is damaged.
template <class Read>
std::string text_or_strings(std::string_view record, Read read) try {
    return read();
} catch (const DamageError&) {
    return readable_strings(record);
}

}  // namespace windrow::formats::ole
