#include "extract/pages/libreoffice.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/parts.h"
#include "base/spawn.h"
#include "extract/pages/page_renderer.h"

namespace windrow::extract {

std::string find_libreoffice() {
    std::vector<std::string> folders;
    for (const char* name : {"soffice", "libreoffice"}) {
        if (const std::string program = find_program(name); !program.empty())
            folders.push_back(parent_folder(canonical_path(program)));
    }
    folders.insert(folders.end(), {"/usr/lib/libreoffice/program", "/usr/lib64/libreoffice/program"});
    for (const std::string& folder : folders) {
        const auto has = [&](const char* library) { return path_exists(join_path(folder, library)); };
        if (std::ranges::all_of(std::array{"libswlo.so", "libsclo.so", "libsdlo.so"}, has)) return folder;
    }
    throw UsageError(
        "page images need LibreOffice with Writer, Calc, Impress and Draw; install it, and put its `soffice` "
        "on the PATH");
}

void require_page_renderer() {
    require_part("pages", "an export of page images");
    find_libreoffice();
}

}  // namespace windrow::extract
