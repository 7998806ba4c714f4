#include "formats/pdf/colour_profiles.h"

#include <dlfcn.h>

#include <cstdint>

namespace {

bool skips_profiles = false;

}  // namespace

windrow::formats::WithoutColourProfiles::WithoutColourProfiles() {
    skips_profiles = true;
}

windrow::formats::WithoutColourProfiles::~WithoutColourProfiles() {
    skips_profiles = false;
}

// Poppler has no setting for this. It calls Little CMS through the dynamic linker, which looks here first.
// NOLINTNEXTLINE(readability-identifier-naming): that library's name.
extern "C" [[gnu::visibility("default")]] void* cmsOpenProfileFromMem(const void* bytes, uint32_t size) {
    static const auto open =
        reinterpret_cast<decltype(&cmsOpenProfileFromMem)>(::dlsym(RTLD_NEXT, "cmsOpenProfileFromMem"));
    return skips_profiles ? nullptr : open(bytes, size);
}
