#include "formats/family.h"

#include <unistd.h>

#include <array>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/common/program.h"
#include "formats/core/archives/seven_zip.h"
#include "formats/core/archives/volumes.h"
#include "formats/disks/disk.h"
#include "formats/disks/virtual_disk.h"
#include "model/parse_settings.h"

namespace windrow {
namespace {

Trouble no_file_system() {
    return {Status::unsupported, "no file system that can be read was found in it"};
}

void parse_raw(const Input& input, Sink& sink) {
    if (const std::vector<std::string> paths = split_set(input, ".001"); !paths.empty()) {
        const LinkedVolumes volumes(paths, *input.settings);
        if (read_disk({"raw", volumes.links().front(), nullptr, paths}, sink)) return;
    }
    const File file = file_of(input);
    if (!read_disk({"raw", Program::file_path, &file}, sink)) throw no_file_system();
}

void parse_ewf(const Input& input, Sink& sink) {
    std::string buffer;
    const std::string_view segment = input.content.read(9, 2, buffer);
    if (segment.size() == 2 && load<uint16_t>(segment.data()) > 1) throw later_volume();
    // libewf wants its extension even on a single file.
    const std::vector<std::string> paths = split_set(input, ".E01");
    const File file = file_of(input);
    const TemporaryFolder folder(input.settings->scratch);
    std::optional<LinkedVolumes> volumes;
    const std::string path =
        paths.empty() ? folder / "volume.E01" : volumes.emplace(paths, *input.settings).links()[0];
    if (paths.empty() && ::symlink(Program::file_path, path.c_str()) != 0) throw SystemError("create", path);
    if (!read_disk({"ewf", path, &file, paths}, sink)) throw no_file_system();
}

void read_flattened(const RawImage& image, Sink& sink) {
    const bool is_read = image.file.size() > 0 && read_disk({"raw", Program::file_path, &image.file}, sink);
    if (!image.is_whole)
        throw Trouble(is_read ? Status::partial : Status::corrupt, "it is damaged, or only a part of a disk");
    if (!is_read) throw no_file_system();
}

void parse_vmdk(const Input& input, Sink& sink) {
    read_flattened(flatten_vmdk(input, sink), sink);
}

void read_virtual_disk(const Input& input, Sink& sink, const std::string& format) {
    read_flattened(flatten_with_7z(input, sink, format), sink);
}

void parse_locked(const Input& /*input*/, Sink& /*sink*/) {
    throw Trouble(Status::encrypted, "encrypted disks are not opened");
}

// clang-format off
constexpr auto formats = std::to_array<Format>({
    {"application/x-raw-disk-image", parse_raw},
    {"application/x-ewf", parse_ewf},
    {"application/x-vmdk", parse_vmdk},
    {"application/x-vhd", [](const Input& input, Sink& sink) { read_virtual_disk(input, sink, "vhd"); }},
    {"application/x-vhdx", [](const Input& input, Sink& sink) { read_virtual_disk(input, sink, "vhdx"); }},
    {"application/x-qemu-disk", [](const Input& input, Sink& sink) { read_virtual_disk(input, sink, "qcow"); }},
    {"application/x-virtualbox-vdi", [](const Input& input, Sink& sink) { read_virtual_disk(input, sink, "vdi"); }},
    {"application/x-apple-diskimage", [](const Input& input, Sink& sink) { read_with_7z(input, sink, {}); }},
    {"application/x-apfs", [](const Input& input, Sink& sink) { read_with_7z(input, sink, "apfs"); }},
    {"application/x-encrypted-disk", parse_locked},
});
// clang-format on

}  // namespace
}  // namespace windrow

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    *formats = windrow::formats;
}
