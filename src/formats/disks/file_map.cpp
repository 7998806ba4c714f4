#include "formats/disks/file_map.h"

#include <openssl/evp.h>

#include <array>

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/sdk/numbers.h"
#include "formats/sdk/program.h"

namespace windrow::formats {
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
bool could_pass_for_vmdk(const DiskBytes& disk) {
    std::string head(4096, '\0');
    disk.read(0, head);
    return head.starts_with("KDMV") || head.starts_with("COWD") ||
           to_lower(head).find("descriptorfile") != std::string::npos;
}

}  // namespace

FileMap::FileMap(const DiskImage& image, const DiskBytes& disk, const Gaps& gaps) : disk_(disk) {
    try {
        if (could_pass_for_vmdk(disk)) return;
        // The first pass takes files of any size and hashes none. The second hashes those under 1G.
        if (!gaps.empty()) walk(image.start_as_given({"fiwalk", "-x", "-I", "-G0", "-z", image.path}), gaps);
        walk(image.start_as_given({"fiwalk", "-x", "-I", "-G1", image.path}), {});
    } catch (const MissingProgram&) {
        // icat gives the same bytes.
    }
}

/// Its XML has a line for each element.
void FileMap::walk(Program program, const Gaps& gaps) {
    constexpr std::string_view md5_tag = "<hashdigest type='md5'>";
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
            const Run run{number_after(line, " file_offset='"), number_after(line, " img_offset='"),
                          number_after(line, " len='")};
            layout.is_resident |= line.find(" type='resident'") != std::string_view::npos;
            if (layout.size <= largest_file) layout.runs.push_back(run);
            const uint64_t rest = layout.size - std::min(run.in_file, layout.size);
            const uint64_t size =
                std::min(rest, std::max(run.size, number_after(line, " uncompressed_len='")));
            if (gaps.overlap(run.in_image, run.in_image + size))
                with_gaps_.emplace(volume, inode, layout.size);
        } else if (line.starts_with(md5_tag) && !is_named_stream && layout.size <= largest_file) {
            layout.md5 = line.substr(md5_tag.size(), 32);
            const Key key{volume, inode, layout.size};
            layouts_.try_emplace(key, std::exchange(layout, {}));
        }
    }
}

std::optional<std::string> FileMap::read(const Key& key) const {
    const auto found = layouts_.find(key);
    if (found == layouts_.end()) return std::nullopt;
    const uint64_t size = found->second.size;
    std::string bytes(size, '\0');
    for (const Run& run : found->second.runs) {
        if (run.in_file < size && run.in_image < uint64_t{1} << 62)
            disk_.read(run.in_image, {&bytes[run.in_file], std::min(run.size, size - run.in_file)});
    }
    if (md5_of(bytes) != found->second.md5) return std::nullopt;
    return bytes;
}

std::optional<uint64_t> FileMap::end_of(const Key& key) const {
    const Layout& layout = layouts_.at(key);
    for (const Run& run : layout.runs) {
        if (run.in_file < layout.size && layout.size - run.in_file <= run.size && !layout.is_resident)
            return run.in_image + layout.size - run.in_file;
    }
    return std::nullopt;
}

}  // namespace windrow::formats
