#pragma once

#include <optional>
#include <vector>

#include "formats/archives/rar_archive.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/sdk/program.h"

namespace windrow::formats {

/// Decompresses one member, or a solid run of them, by making it a plain archive for libarchive or unar.
class RarDecoder {
  public:
    using Run = std::vector<const RarMember*>;
    using Use = std::function<void(std::string_view)>;

    /// libarchive refuses solid and old RAR 4 and the largest windows of RAR 5, and errs where RAR 4's
    /// window wraps around.
    static bool suits_libarchive(const RarArchive& archive, const Run& run);

    /// With settings, which say where its input may be put, it runs unar.
    RarDecoder(RarArchive& archive, Run run, const ParseSettings* for_unar);

    /// Calls `use` with the bytes of the run's next member. Throws Trouble.
    void unpack(const RarMember& member, const Use& use);

  private:
    std::string_view next_piece();
    uint64_t size_without_padding(const RarMember& member);

    RarArchive& archive_;
    Run run_;
    uint8_t window_log_;
    /// How many headers have been made, and what is left of the bytes after the last.
    size_t headers_ = 0;
    Slice left_{0, 0};
    std::string piece_;
    std::optional<ArchiveReader> reader_;
    std::optional<ProgramFile> input_;
    std::optional<Program> program_;
};

}  // namespace windrow::formats
