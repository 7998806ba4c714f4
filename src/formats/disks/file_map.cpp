#include "formats/disks/file_map.h"

#include <openssl/evp.h>

#include <array>

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/common/numbers.h"
#include "formats/common/program.h"

namespace windrow {
namespace {

/// Beside the time to read a larger file, that to start icat is small.
constexpr uint64_t largest_file = uint64_t{32} << 20;
/// These take about 400M.
constexpr size_t most_files = 2'000'000;

uint64_t number_after(std::string_view line, std::string_view label) {
    const size_t at = line.find(label);
    return at == std::string_view::npos ? 0 : number_in<uint64_t>(line.substr(at + label.size()));
}

std::string md5_of(std::string_view bytes) {
    std::array<unsigned char, 16> digest{};
    if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_md5(), nullptr) != 1) return {};
    return to_hex(bytes_of(digest));
}

/// fiwalk cannot be told an image's format, and would open the files that a VMDK names.
bool could_pass_for_vmdk(const ReadDisk& read_disk) {
    std::string head(4096, '\0');
    read_disk(0, head);
    return head.starts_with("KDMV") || head.starts_with("COWD") ||
           to_lower(head).find("descriptorfile") != std::string::npos;
}

}  // namespace

FileMap::FileMap(const DiskImage& image) : read_disk_(open_disk(image)) {
    try {
        if (!could_pass_for_vmdk(read_disk_)) walk(image);
    } catch (const MissingProgram&) {
        // icat gives the same bytes.
    }
}

/// Its XML has a line for each element.
void FileMap::walk(const DiskImage& image) {
    constexpr std::string_view md5_tag = "<hashdigest type='md5'>";
    Program program({{"fiwalk", "-x", "-I", "-G1", image.path}, image.file});
    uint64_t volume = 0;
    uint64_t inode = 0;
    bool is_named_stream = false;
    Layout layout;
    for (std::optional<std::string> whole; layouts_.size() < most_files && (whole = program.read_line());) {
        const std::string_view line = trim(*whole);
        if (line.starts_with("<partition_offset>")) {
            volume = number_after(line, ">");
        } else if (line.starts_with("<filename>")) {
            layout = {};
            is_named_stream = line.find(':') != std::string_view::npos;
        } else if (line.starts_with("<filesize>")) {
            layout.size = number_after(line, ">");
        } else if (line.starts_with("<inode>")) {
            inode = number_after(line, ">");
        } else if (line.starts_with("<byte_run ") && line.find(" fill=") == std::string_view::npos) {
            if (layout.size <= largest_file)
                layout.runs.push_back({number_after(line, " file_offset='"),
                                       number_after(line, " img_offset='"), number_after(line, " len='")});
        } else if (line.starts_with(md5_tag) && !is_named_stream && layout.size <= largest_file) {
            layout.md5 = line.substr(md5_tag.size(), 32);
            layouts_.try_emplace({volume, inode}, std::exchange(layout, {}));
        }
    }
}

std::optional<std::string> FileMap::read(uint64_t volume, uint64_t inode, uint64_t size) const {
    const auto found = layouts_.find({volume, inode});
    if (found == layouts_.end() || found->second.size != size) return std::nullopt;
    std::string bytes(size, '\0');
    for (const Run& run : found->second.runs) {
        if (run.in_file < size && run.in_image < uint64_t{1} << 62)
            read_disk_(run.in_image, {&bytes[run.in_file], std::min(run.size, size - run.in_file)});
    }
    if (md5_of(bytes) != found->second.md5) return std::nullopt;
    return bytes;
}

}  // namespace windrow
