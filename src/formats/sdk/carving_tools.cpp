#include "formats/sdk/carving_tools.h"

#include "base/ascii.h"
#include "base/parsing.h"
#include "base/spawn.h"
#include "formats/sdk/program.h"

namespace windrow::formats {
namespace {

/// PhotoRec keeps its session in the current folder, and takes settings from the home folder.
void run_in(const TemporaryFolder& folder, std::vector<std::string> arguments) {
    const std::string name = arguments[0];
    if ((arguments[0] = find_program(name)).empty()) throw MissingProgram(name);
    arguments.insert(arguments.begin(), {"env", "-C", folder.path(), "HOME=" + folder.path(), "TERM=vt100"});
    if (Program({.arguments = arguments}).wait() != 0) throw Trouble(Status::partial, name + " failed");
}

/// Both programs sort their files into folders, and name each by its offset in `unit` bytes.
CarvedFiles list_carved(const std::string& parent, std::string_view prefix, uint64_t unit) {
    CarvedFiles files;
    for (const std::string& folder : list_folder(parent)) {
        if (folder == "audit.txt") continue;
        for (const std::string& name : list_folder(join_path(parent, folder))) {
            if (std::string_view number = name; take_prefix(number, prefix) && is_digit(number[0]))
                files.emplace(number_in<uint64_t>(number) * unit, join_path(join_path(parent, folder), name));
        }
    }
    return files;
}

}  // namespace

CarvedFiles run_photorec(const std::string& data, const TemporaryFolder& output, PlainText text) {
    constexpr uint64_t sector_size = 512;
    make_folders(output / "found");
    const std::string types = text == PlainText::left ? "fileopt,txt,disable," : "";
    run_in(output, {"photorec", "/d", "found/part", "/cmd", canonical_path(data),
                    "partition_none," + types + "blocksize,512,search"});
    // Its exit status is 0 even if it could not write.
    const std::string report = output / "found/part.1/report.xml";
    if (!path_exists(report) || !trim(read_file(report)).ends_with("</dfxml>"))
        throw Trouble(Status::partial, "photorec did not finish");
    return list_carved(output / "found", "f", sector_size);
}

CarvedFiles run_foremost(const std::string& data, const TemporaryFolder& output) {
    run_in(output,
           {"foremost", "-Q", "-b", "1", "-c", "/dev/null", "-o", "found", "-i", canonical_path(data)});
    return list_carved(output / "found", "", 1);
}

}  // namespace windrow::formats
