#include "formats/sdk/format_module.h"

#include <unistd.h>

#include <array>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/builtin/archives/seven_zip.h"
#include "formats/builtin/archives/volumes.h"
#include "formats/disks/cut_segment.h"
#include "formats/disks/disk.h"
#include "formats/disks/virtual_disk.h"
#include "formats/disks/volume.h"
#include "formats/sdk/forwarding_sink.h"
#include "formats/sdk/program.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

Trouble no_file_system() {
    return {Status::unsupported, "no file system that can be read was found in it"};
}

/// Leaves out the tables of NTFS, which 7z lists as files.
class WithoutSystemFiles : public ForwardingSink {
  public:
    using ForwardingSink::ForwardingSink;

    void declare_children(uint64_t count) override { sink_.declare_children(declared_ = count); }
    void begin_child(const Child& child) override {
        is_wanted_ = !child.name.starts_with("[SYSTEM]/");
        is_wanted_ ? sink_.begin_child(child) : declare_children(declared_ - 1);
    }
    void child_bytes(std::string_view bytes) override {
        if (is_wanted_) sink_.child_bytes(bytes);
    }
    void end_child(const Outcome& outcome) override {
        if (is_wanted_) sink_.end_child(outcome);
    }

  private:
    uint64_t declared_ = 0;
    bool is_wanted_ = false;
};

void parse_raw(const Input& input, Sink& sink) {
    if (const std::vector<std::string> paths = split_set(input, ".001"); !paths.empty()) {
        const LinkedVolumes volumes(paths, *input.settings);
        if (read_disk({"raw", volumes.links().front(), nullptr, paths}, input, sink)) return;
    }
    std::string buffer;
    if (volume_in(input.content.read(0, Volume::head_size, buffer)).value_or(Volume()).has_large_clusters) {
        WithoutSystemFiles files(sink);
        return read_with_7z(input, files, "ntfs");
    }
    const ProgramFile image(input);
    if (!read_disk({"raw", Program::file_path, &image.file()}, input, sink)) throw no_file_system();
}

void parse_ewf(const Input& input, Sink& sink) {
    std::string buffer;
    const std::string_view segment = input.content.read(9, 2, buffer);
    if (segment.size() == 2 && load<uint16_t>(segment.data()) > 1) throw later_volume(sink);
    std::vector<std::string> paths = split_set(input, ".E01");
    const ProgramFile image(input);
    const File& file = image.file();
    const TemporaryFolder folder(input.settings->scratch);
    if (paths.empty()) {
        if (mend_cut_segment(file, folder / "mended.E01", sink)) paths = {folder / "mended.E01"};
    } else if (const std::string copy = folder / base_name(paths.back());
               mend_cut_segment(File::open_to_read(paths.back()), copy, sink)) {
        paths.back() = copy;
    }
    // libewf wants its extension even on a single file.
    std::optional<LinkedVolumes> volumes;
    const std::string path =
        paths.empty() ? folder / "volume.E01" : volumes.emplace(paths, *input.settings).links()[0];
    if (paths.empty() && ::symlink(Program::file_path, path.c_str()) != 0) throw SystemError("create", path);
    if (!read_disk({"ewf", path, &file, paths}, input, sink)) throw no_file_system();
}

void read_flattened(const RawImage& image, const Input& input, Sink& sink) {
    Outcome damage;
    if (!image.is_whole || !image.gaps.empty())
        damage = {Status::partial, "it is damaged, or only a part of a disk"};
    if (!read_disk({"raw", Program::file_path, &image.bytes.file(), {}, damage, image.gaps}, input, sink))
        throw no_file_system();
}

void parse_vmdk(const Input& input, Sink& sink) {
    read_flattened(flatten_vmdk(input, sink), input, sink);
}

void read_virtual_disk(const Input& input, Sink& sink, const std::string& format) {
    read_flattened(flatten_with_7z(input, sink, format), input, sink);
}

void parse_qcow(const Input& input, Sink& sink) {
    const bool is_zstd = is_qcow_with_zstd(input.content);
    read_flattened(is_zstd ? flatten_qcow_with_zstd(input) : flatten_with_7z(input, sink, "qcow"), input,
                   sink);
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
    {"application/x-qemu-disk", parse_qcow},
    {"application/x-virtualbox-vdi", [](const Input& input, Sink& sink) { read_virtual_disk(input, sink, "vdi"); }},
    {"application/x-apple-diskimage", [](const Input& input, Sink& sink) { read_with_7z(input, sink, {}); }},
    {"application/x-apfs", [](const Input& input, Sink& sink) { read_with_7z(input, sink, "apfs"); }},
    {"application/x-encrypted-disk", parse_locked},
});
// clang-format on

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::formats;
}
