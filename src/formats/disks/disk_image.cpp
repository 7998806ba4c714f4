#include "formats/disks/disk_image.h"

#include <dlfcn.h>
#include <libewf.h>

namespace windrow::formats {
namespace {

/// Such as "libewf.so.2". Empty if libewf is linked statically.
std::string_view libewf_file_name() {
    Dl_info found{};
    if (::dladdr(reinterpret_cast<const void*>(&libewf_get_version), &found) == 0) return {};
    const std::string_view path = found.dli_fname;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name.starts_with("libewf") ? name : std::string_view();
}

}  // namespace

Program DiskImage::start_as_given(std::vector<std::string> arguments) const {
    // Debian 13's libewf has private functions with the same names as libbfio's and libvmdk's. Unless it is
    // loaded first it calls theirs, and The Sleuth Kit's programs crash.
    return Program({.arguments = std::move(arguments),
                    .file = file,
                    .preload = format == "ewf" ? libewf_file_name() : std::string_view()});
}

bool succeeded(Program& program) {
    try {
        return program.wait() == 0;
    } catch (const Trouble&) {
        return false;
    }
}

}  // namespace windrow::formats
